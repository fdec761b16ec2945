//! The IAM policy that covers every call that the provider makes.

use serde_json::{Value, json};

/// One service's actions, without its prefix and with spaces between them.
struct Actions {
    service: &'static str,
    /// What listing needs.
    read: &'static str,
    /// What destroying needs besides.
    destroy: &'static str,
}

const ACTIONS: [Actions; 20] = [
    Actions {
        service: "autoscaling",
        read: "DescribeAutoScalingGroups",
        destroy: "CreateOrUpdateTags DeleteAutoScalingGroup DeleteTags UpdateAutoScalingGroup",
    },
    Actions {
        service: "cloudfront",
        read: "GetDistribution ListDistributions ListTagsForResource",
        destroy: "DeleteDistribution TagResource UntagResource UpdateDistribution",
    },
    Actions { service: "cloudtrail", read: "LookupEvents", destroy: "" },
    Actions {
        service: "ec2",
        read: "DescribeAddresses DescribeCarrierGateways DescribeDhcpOptions DescribeEgressOnlyInternetGateways \
               DescribeFlowLogs DescribeHosts DescribeImages DescribeInstanceAttribute DescribeInstances \
               DescribeInternetGateways DescribeKeyPairs DescribeLaunchTemplates DescribeNatGateways \
               DescribeNetworkAcls DescribeNetworkInterfaces DescribePlacementGroups DescribeRegions \
               DescribeRouteTables DescribeSecurityGroups DescribeSnapshots DescribeSpotInstanceRequests \
               DescribeSubnets DescribeTransitGatewayVpcAttachments DescribeVolumes \
               DescribeVpcEndpointConnections DescribeVpcEndpointServiceConfigurations DescribeVpcEndpoints \
               DescribeVpcPeeringConnections DescribeVpcs DescribeVpnGateways",
        destroy: "CancelSpotInstanceRequests CreateTags DeleteCarrierGateway DeleteDhcpOptions \
                  DeleteEgressOnlyInternetGateway DeleteFlowLogs DeleteInternetGateway DeleteKeyPair \
                  DeleteLaunchTemplate DeleteNatGateway DeleteNetworkAcl DeleteNetworkInterface DeletePlacementGroup \
                  DeleteRoute DeleteRouteTable DeleteSecurityGroup DeleteSnapshot DeleteSubnet DeleteTags \
                  DeleteTransitGatewayVpcAttachment DeleteVolume DeleteVpc DeleteVpcEndpointServiceConfigurations \
                  DeleteVpcEndpoints DeleteVpcPeeringConnection DeregisterImage DetachInternetGateway \
                  DisableImageDeregistrationProtection DisassociateRouteTable ModifyInstanceAttribute \
                  RejectVpcEndpointConnections ReleaseAddress ReleaseHosts RevokeSecurityGroupEgress \
                  RevokeSecurityGroupIngress TerminateInstances",
    },
    Actions { service: "eks", read: "DescribeCluster", destroy: "" },
    Actions {
        service: "elasticfilesystem",
        read: "DescribeAccessPoints DescribeFileSystems DescribeMountTargets",
        destroy: "DeleteAccessPoint DeleteFileSystem DeleteMountTarget TagResource UntagResource",
    },
    Actions {
        service: "elasticloadbalancing",
        read: "DescribeLoadBalancerAttributes DescribeLoadBalancers DescribeTags DescribeTargetGroups",
        destroy: "AddTags DeleteLoadBalancer DeleteTargetGroup ModifyLoadBalancerAttributes RemoveTags",
    },
    Actions {
        service: "events",
        read: "DescribeRule ListEventBuses ListRules ListTagsForResource",
        destroy: "DeleteRule ListTargetsByRule RemoveTargets TagResource UntagResource",
    },
    Actions {
        service: "iam",
        read: "GetAccountAuthorizationDetails GetInstanceProfile GetOpenIDConnectProvider GetPolicy GetRole \
               GetUser ListEntitiesForPolicy ListInstanceProfiles ListOpenIDConnectProviders ListPolicies \
               ListRoles ListUsers",
        destroy: "DeactivateMFADevice DeleteAccessKey DeleteInstanceProfile DeleteLoginProfile \
                  DeleteOpenIDConnectProvider DeletePolicy DeletePolicyVersion DeleteRole DeleteRolePolicy \
                  DeleteSSHPublicKey DeleteServiceSpecificCredential DeleteSigningCertificate DeleteUser \
                  DeleteUserPolicy DetachRolePolicy DetachUserPolicy ListAccessKeys ListAttachedRolePolicies \
                  ListAttachedUserPolicies ListGroupsForUser ListMFADevices ListPolicyVersions ListRolePolicies \
                  ListSSHPublicKeys ListServiceSpecificCredentials ListSigningCertificates ListUserPolicies \
                  RemoveRoleFromInstanceProfile RemoveUserFromGroup TagInstanceProfile TagOpenIDConnectProvider \
                  TagPolicy TagRole TagUser UntagInstanceProfile UntagOpenIDConnectProvider UntagPolicy UntagRole \
                  UntagUser",
    },
    Actions {
        service: "kms",
        read: "DescribeKey ListKeys ListResourceTags",
        destroy: "ListAliases ScheduleKeyDeletion TagResource UntagResource",
    },
    Actions {
        service: "logs",
        read: "DescribeLogGroups ListTagsForResource",
        destroy: "DeleteLogGroup PutLogGroupDeletionProtection TagResource UntagResource",
    },
    Actions { service: "pricing", read: "GetProducts", destroy: "" },
    Actions {
        service: "rds",
        read: "DescribeDBClusters DescribeDBInstances DescribeDBSubnetGroups ListTagsForResource",
        destroy: "AddTagsToResource DeleteDBCluster DeleteDBInstance DeleteDBSubnetGroup DescribeDBClusterSnapshots \
                  DescribeDBSnapshots ModifyDBCluster ModifyDBInstance RemoveTagsFromResource",
    },
    Actions {
        service: "route53",
        read: "ListHostedZones ListHostedZonesByVPC ListResourceRecordSets ListTagsForResource ListTagsForResources",
        destroy: "ChangeResourceRecordSets ChangeTagsForResource DeleteHostedZone",
    },
    Actions {
        service: "s3",
        read: "GetBucketLocation GetBucketTagging ListAllMyBuckets",
        destroy: "AbortMultipartUpload DeleteBucket DeleteObject DeleteObjectVersion ListBucketMultipartUploads \
                  ListBucketVersions PutBucketTagging",
    },
    Actions {
        service: "secretsmanager",
        read: "DescribeSecret ListSecrets",
        destroy: "DeleteSecret TagResource UntagResource",
    },
    Actions {
        service: "sqs",
        read: "GetQueueUrl ListQueueTags ListQueues",
        destroy: "DeleteQueue TagQueue UntagQueue",
    },
    Actions {
        service: "ssm",
        read: "DescribeParameters ListTagsForResource",
        destroy: "AddTagsToResource DeleteParameter RemoveTagsFromResource",
    },
    Actions { service: "sts", read: "GetCallerIdentity", destroy: "" },
    Actions { service: "tag", read: "GetResources GetTagKeys", destroy: "" },
];

/// A policy document. With `read_only` it is enough for `list`, `recover`, a dry run and a reaper's report.
pub fn policy(read_only: bool) -> Value {
    let mut statements = vec![statement("Look", |actions| actions.read)];
    if !read_only {
        statements.push(statement("Destroy", |actions| actions.destroy));
    }
    json!({"Version": "2012-10-17", "Statement": statements})
}

/// Allows what `names` picks from each service's actions.
fn statement(sid: &str, names: fn(&Actions) -> &'static str) -> Value {
    let mut allowed = Vec::new();
    for actions in &ACTIONS {
        allowed.extend(names(actions).split_whitespace().map(|name| format!("{}:{name}", actions.service)));
    }
    json!({"Sid": sid, "Effect": "Allow", "Action": allowed, "Resource": "*"})
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_full_policy_fits_in_a_managed_policy() {
        // IAM does not count white space.
        assert!(super::policy(false).to_string().len() <= 6144);
    }
}
