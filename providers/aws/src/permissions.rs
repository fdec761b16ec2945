//! The IAM policy that covers every call that the provider makes.

use serde_json::{Value, json};

/// For each service: what looking needs, and what destroying needs besides.
const ACTIONS: [(&str, &str, &str); 10] = [
    (
        "autoscaling",
        "DescribeAutoScalingGroups",
        "CreateOrUpdateTags DeleteAutoScalingGroup DeleteTags UpdateAutoScalingGroup",
    ),
    ("cloudfront", "ListDistributions", ""),
    (
        "ec2",
        "DescribeAddresses DescribeCarrierGateways DescribeDhcpOptions DescribeEgressOnlyInternetGateways \
         DescribeFlowLogs DescribeHosts DescribeImages DescribeInstanceAttribute DescribeInstances \
         DescribeInternetGateways DescribeKeyPairs DescribeLaunchTemplates DescribeNatGateways DescribeNetworkAcls \
         DescribeNetworkInterfaces DescribePlacementGroups DescribeRegions DescribeRouteTables DescribeSecurityGroups \
         DescribeSnapshots DescribeSpotInstanceRequests DescribeSubnets DescribeTransitGatewayVpcAttachments \
         DescribeVolumes DescribeVpcEndpointConnections DescribeVpcEndpointServiceConfigurations DescribeVpcEndpoints \
         DescribeVpcPeeringConnections DescribeVpcs DescribeVpnGateways",
        "CancelSpotInstanceRequests CreateTags DeleteCarrierGateway DeleteDhcpOptions DeleteEgressOnlyInternetGateway \
         DeleteFlowLogs DeleteInternetGateway DeleteKeyPair DeleteLaunchTemplate DeleteNatGateway DeleteNetworkAcl \
         DeleteNetworkInterface DeletePlacementGroup DeleteRoute DeleteRouteTable DeleteSecurityGroup DeleteSnapshot \
         DeleteSubnet DeleteTags DeleteTransitGatewayVpcAttachment DeleteVolume DeleteVpc \
         DeleteVpcEndpointServiceConfigurations DeleteVpcEndpoints DeleteVpcPeeringConnection DeregisterImage \
         DetachInternetGateway DisableImageDeregistrationProtection DisassociateRouteTable \
         ModifyInstanceAttribute RejectVpcEndpointConnections ReleaseAddress ReleaseHosts RevokeSecurityGroupEgress \
         RevokeSecurityGroupIngress TerminateInstances",
    ),
    (
        "elasticfilesystem",
        "DescribeAccessPoints DescribeFileSystems DescribeMountTargets",
        "DeleteAccessPoint DeleteFileSystem DeleteMountTarget TagResource UntagResource",
    ),
    (
        "elasticloadbalancing",
        "DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeTags DescribeTargetGroups",
        "AddTags DeleteLoadBalancer DeleteTargetGroup ModifyLoadBalancerAttributes RemoveTags",
    ),
    (
        "iam",
        "GetAccountAuthorizationDetails GetInstanceProfile GetOpenIDConnectProvider GetPolicy GetRole GetUser \
         ListEntitiesForPolicy ListInstanceProfiles ListOpenIDConnectProviders ListPolicies ListRoles ListUsers",
        "DeactivateMFADevice DeleteAccessKey DeleteInstanceProfile DeleteLoginProfile DeleteOpenIDConnectProvider \
         DeletePolicy DeletePolicyVersion DeleteRole DeleteRolePolicy DeleteSSHPublicKey \
         DeleteServiceSpecificCredential DeleteSigningCertificate DeleteUser DeleteUserPolicy DetachRolePolicy \
         DetachUserPolicy ListAccessKeys ListAttachedRolePolicies ListAttachedUserPolicies ListGroupsForUser \
         ListMFADevices ListPolicyVersions ListRolePolicies ListSSHPublicKeys ListServiceSpecificCredentials \
         ListSigningCertificates ListUserPolicies RemoveRoleFromInstanceProfile RemoveUserFromGroup \
         TagInstanceProfile TagOpenIDConnectProvider TagPolicy TagRole TagUser UntagInstanceProfile \
         UntagOpenIDConnectProvider UntagPolicy UntagRole UntagUser",
    ),
    (
        "route53",
        "ListHostedZones ListResourceRecordSets ListTagsForResource ListTagsForResources",
        "ChangeResourceRecordSets ChangeTagsForResource DeleteHostedZone",
    ),
    (
        "s3",
        "GetBucketLocation GetBucketTagging ListAllMyBuckets",
        "AbortMultipartUpload DeleteBucket DeleteObject DeleteObjectVersion ListBucketMultipartUploads \
         ListBucketVersions PutBucketTagging",
    ),
    ("sts", "GetCallerIdentity", ""),
    ("tag", "GetResources", ""),
];

/// A policy document. With `read_only` it is enough for `list`, `recover`, a dry run and a reaper's report.
pub fn policy(read_only: bool) -> Value {
    let statement = |sid: &str, destroying: bool| {
        let actions = ACTIONS.iter().flat_map(|(service, look, destroy)| {
            let names = if destroying { destroy } else { look };
            names.split_whitespace().map(move |name| format!("{service}:{name}"))
        });
        json!({"Sid": sid, "Effect": "Allow", "Action": actions.collect::<Vec<_>>(), "Resource": "*"})
    };
    let mut statements = vec![statement("Look", false)];
    statements.extend((!read_only).then(|| statement("Destroy", true)));
    json!({"Version": "2012-10-17", "Statement": statements})
}
