"""Fills moto with a cluster (`install INFRA_ID` prints its metadata.json), or prints what it holds (`inventory`)."""

import json
import sys

import boto3

REGION = "us-east-1"
DOCUMENT = json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "*"}]})
ec2, elb, elbv2, iam, route53, s3 = (boto3.client(name, REGION) for name in "ec2 elb elbv2 iam route53 s3".split())


def install(infra_id):
    key, domain = f"kubernetes.io/cluster/{infra_id}", f"{infra_id[:-6]}.example.com"
    tags = [{"Key": key, "Value": "owned"}]

    def make(call, result, **parameters):
        reply = getattr(ec2, call)(**parameters)
        resource = reply[result][f"{result}Id"] if result in reply else reply[f"{result}Id"]
        ec2.create_tags(Resources=[resource], Tags=tags)
        return resource

    vpc = make("create_vpc", "Vpc", CidrBlock="10.0.0.0/16")
    gateway = make("create_internet_gateway", "InternetGateway")
    ec2.attach_internet_gateway(InternetGatewayId=gateway, VpcId=vpc)
    public, private = (make("create_subnet", "Subnet", VpcId=vpc, CidrBlock=f"10.0.{n}.0/24") for n in (0, 1))
    nat = make("create_nat_gateway", "NatGateway", SubnetId=public, AllocationId=make("allocate_address", "Allocation"))
    for subnet, target in ((public, {"GatewayId": gateway}), (private, {"NatGatewayId": nat})):
        table = make("create_route_table", "RouteTable", VpcId=vpc)
        ec2.associate_route_table(RouteTableId=table, SubnetId=subnet)
        ec2.create_route(RouteTableId=table, DestinationCidrBlock="0.0.0.0/0", **target)
    service = {"ServiceName": f"com.amazonaws.{REGION}.s3", "VpcEndpointType": "Gateway"}
    make("create_vpc_endpoint", "VpcEndpoint", VpcId=vpc, RouteTableIds=[table], **service)
    groups = [make("create_security_group", "Group", GroupName=name, Description=name, VpcId=vpc) for name in "ab"]
    for group, peer in zip(groups, reversed(groups), strict=True):
        rule = {"IpProtocol": "tcp", "FromPort": 1, "ToPort": 9, "UserIdGroupPairs": [{"GroupId": peer}]}
        ec2.authorize_security_group_ingress(GroupId=group, IpPermissions=[rule])
        ec2.authorize_security_group_egress(GroupId=group, IpPermissions=[rule])

    iam.create_role(RoleName=f"{infra_id}-role", AssumeRolePolicyDocument=DOCUMENT, Tags=tags)
    iam.put_role_policy(RoleName=f"{infra_id}-role", PolicyName="policy", PolicyDocument=DOCUMENT)
    iam.create_instance_profile(InstanceProfileName=f"{infra_id}-master-profile", Tags=tags)
    iam.add_role_to_instance_profile(InstanceProfileName=f"{infra_id}-master-profile", RoleName=f"{infra_id}-role")
    iam.create_user(UserName=f"{infra_id}-ingress", Tags=tags)
    iam.create_access_key(UserName=f"{infra_id}-ingress")
    ec2.run_instances(
        ImageId=ec2.describe_images(Owners=["amazon"])["Images"][0]["ImageId"],
        MinCount=3,
        MaxCount=3,
        SubnetId=private,
        SecurityGroupIds=groups[:1],
        IamInstanceProfile={"Name": f"{infra_id}-master-profile"},
        TagSpecifications=[{"ResourceType": kind, "Tags": tags} for kind in ("instance", "volume")],
    )
    make("create_volume", "Volume", Size=1, AvailabilityZone=f"{REGION}a")

    bucket = f"{infra_id}-image-registry"
    s3.create_bucket(Bucket=bucket)
    s3.put_bucket_tagging(Bucket=bucket, Tagging={"TagSet": tags})
    s3.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": "Enabled"})
    for name in ("a b+c", "a b+c", "100%25", "blob"):
        s3.put_object(Bucket=bucket, Key=name, Body=b"x")
    s3.delete_object(Bucket=bucket, Key="blob")

    [api] = elbv2.create_load_balancer(Name=f"{infra_id}-ext", Type="network", Subnets=[public], Tags=tags)[
        "LoadBalancers"
    ]
    [targets] = elbv2.create_target_group(Name=infra_id, Protocol="TCP", Port=1, VpcId=vpc, Tags=tags)["TargetGroups"]
    forward = [{"Type": "forward", "TargetGroupArn": targets["TargetGroupArn"]}]
    elbv2.create_listener(LoadBalancerArn=api["LoadBalancerArn"], Protocol="TCP", Port=1, DefaultActions=forward)
    listener = {"Protocol": "TCP", "LoadBalancerPort": 443, "InstancePort": 30443}
    router = elb.create_load_balancer(
        LoadBalancerName=f"a{infra_id[-5:]}", Listeners=[listener], Subnets=[public], SecurityGroups=groups, Tags=tags
    )

    if not route53.list_hosted_zones()["HostedZones"]:
        route53.create_hosted_zone(Name="example.com", CallerReference="base")
    link = {"VPC": {"VPCRegion": REGION, "VPCId": vpc}, "HostedZoneConfig": {"PrivateZone": True}}
    zone = route53.create_hosted_zone(Name=domain, CallerReference=infra_id, **link)["HostedZone"]["Id"]
    route53.change_tags_for_resource(ResourceType="hostedzone", ResourceId=zone.split("/")[-1], AddTags=tags)
    for target_zone in (zone, route53.list_hosted_zones()["HostedZones"][0]["Id"]):
        for name, host in (("api", api["DNSName"]), ("*.apps", router["DNSName"])):
            alias = {"DNSName": host, "HostedZoneId": "Z1", "EvaluateTargetHealth": False}
            record = {"Name": f"{name}.{domain}", "Type": "A", "AliasTarget": alias}
            changes = {"Changes": [{"Action": "CREATE", "ResourceRecordSet": record}]}
            route53.change_resource_record_sets(HostedZoneId=target_zone, ChangeBatch=changes)
    print(json.dumps({"aws": {"region": REGION, "identifier": [{key: "owned"}]}}))


def inventory():
    zones = route53.list_hosted_zones()["HostedZones"]
    things = [
        *(instance for group in ec2.describe_instances()["Reservations"] for instance in group["Instances"]),
        *elb.describe_load_balancers()["LoadBalancerDescriptions"],
        *elbv2.describe_load_balancers()["LoadBalancers"],
        *elbv2.describe_target_groups()["TargetGroups"],
        *iam.list_roles()["Roles"],
        *iam.list_users()["Users"],
        *iam.list_instance_profiles()["InstanceProfiles"],
        *s3.list_buckets()["Buckets"],
        *zones,
    ]
    for zone in zones:
        things += route53.list_resource_record_sets(HostedZoneId=zone["Id"])["ResourceRecordSets"]
    kinds = "vpcs subnets internet_gateways nat_gateways addresses route_tables vpc_endpoints security_groups volumes"
    for kind in [*kinds.split(), "network_interfaces"]:
        things += getattr(ec2, f"describe_{kind}")()[kind.title().replace("_", "")]
    for thing in things:
        if "terminated" not in str(thing.get("State")) and "deleted" not in str(thing.get("State")):
            # A zone's count of records changes with the cluster's own.
            print({name: value for name, value in thing.items() if name != "ResourceRecordSetCount"})


if __name__ == "__main__":
    {"install": install, "inventory": inventory}[sys.argv[1]](*sys.argv[2:])
