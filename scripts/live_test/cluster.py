"""Builds a tiny cluster, tagged as the installer tags one, and says how to check and remove each part."""

import json
from collections.abc import Callable
from typing import Any

from .console import Failed, check_stop, say
from .ledger import Made, code_of, is_not_found, wait_until

INSTANCE_TYPES = ["t3.nano", "t3.micro"]
IMAGE_NAME = "al2023-ami-2023*-x86_64"
TRUST = {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}


class Aws:
    """The SDK's clients for one region, and an instance that can be started there."""

    def __init__(self, session: Any) -> None:
        self.region: str = session.region_name
        self.ec2, self.iam, self.route53, self.s3 = (session.client(name) for name in ("ec2", "iam", "route53", "s3"))
        self.instance_type, self.zone = self.smallest_instance()
        images = self.ec2.describe_images(Owners=["amazon"], Filters=[{"Name": "name", "Values": [IMAGE_NAME]}])
        if not images["Images"]:
            raise Failed(f"{self.region} has no Amazon Linux image named {IMAGE_NAME}")
        self.image: str = max(images["Images"], key=lambda image: image["CreationDate"])["ImageId"]

    def smallest_instance(self) -> tuple[str, str]:
        zones = self.ec2.describe_availability_zones()["AvailabilityZones"]
        ordinary = {zone["ZoneName"] for zone in zones if zone["ZoneType"] == "availability-zone"}
        pages = self.ec2.get_paginator("describe_instance_type_offerings")
        for name in INSTANCE_TYPES:
            query = {"LocationType": "availability-zone", "Filters": [{"Name": "instance-type", "Values": [name]}]}
            if offered := ordinary.intersection(pages.paginate(**query).search("InstanceTypeOfferings[].Location")):
                return name, min(offered)
        raise Failed(f"{self.region} offers neither {' nor '.join(INSTANCE_TYPES)}")


class Cluster:
    """One cluster. `made` holds all of it that exists, however far `build` came."""

    def __init__(self, aws: Aws, infra_id: str) -> None:
        self.aws, self.infra_id, self.name = aws, infra_id, infra_id.rsplit("-", 1)[0]
        self.key, self.domain = f"kubernetes.io/cluster/{infra_id}", f"{self.name}.tagsweep.internal"
        self.tags = [{"Key": self.key, "Value": "owned"}]
        self.made: list[Made] = []

    def metadata(self) -> str:
        section = {"region": self.aws.region, "identifier": [{self.key: "owned"}], "clusterDomain": self.domain}
        return json.dumps({"clusterName": self.name, "infraID": self.infra_id, "aws": section})

    def states(self) -> dict[Made, object]:
        return {resource: resource.state() for resource in self.made}

    def build(self) -> None:
        say(f"\nBuilding {self.infra_id}")
        # The profile comes first, since EC2 takes some seconds to learn of it.
        profile = self.add_profile(self.add_role())
        vpc = self.add_in_ec2("VPC", "vpc", "Vpc", CidrBlock="10.0.0.0/24")
        zone = {"AvailabilityZone": self.aws.zone}
        subnet = self.add_in_ec2("subnet", "subnet", "Subnet", VpcId=vpc, CidrBlock="10.0.0.0/28", **zone)
        self.add_gateway(vpc)
        names = {"GroupName": f"{self.infra_id}-node", "Description": "tagsweep's live test"}
        group = self.add_in_ec2("security group", "security_group", "Group", VpcId=vpc, **names)
        self.add_in_ec2("volume", "volume", "Volume", Size=1, VolumeType="gp3", Encrypted=True, **zone)
        self.add_bucket()
        self.add_zone(vpc)
        self.add_instance(subnet, group, profile)

    def note(self, kind: str, identifier: str, describe: Callable[[], object], remove: Callable[[], object]) -> None:
        resource = Made(kind, identifier, describe, remove)
        self.made.append(resource)
        say(f"  made {resource}")
        # Until AWS shows it, the cleanup would take it for gone.
        wait_until(str(resource), lambda: resource.state() is not None)
        check_stop()

    def tagged(self, *kinds: str) -> list[dict[str, object]]:
        tags = [{"Key": "Name", "Value": self.infra_id}, *self.tags]
        return [{"ResourceType": kind.replace("_", "-"), "Tags": tags} for kind in kinds]

    def described(self, noun: str, field: str, identifier: str) -> object:
        """`noun` is the kind as in the SDK's calls, and `field` as in the name of its ID."""
        reply = getattr(self.aws.ec2, f"describe_{noun}s")(**{f"{field}Ids": [identifier]})
        for found in reply[f"{noun.title().replace('_', '')}s"]:
            if found.get("State") != "deleted":
                return tags_of(found), len(found.get("Attachments", []))
        return None

    def note_in_ec2(self, kind: str, noun: str, field: str, identifier: str) -> None:
        delete = getattr(self.aws.ec2, f"delete_{noun}")
        self.note(
            kind,
            identifier,
            lambda: self.described(noun, field, identifier),
            lambda: delete(**{f"{field}Id": identifier}),
        )

    def add_in_ec2(self, kind: str, noun: str, field: str, **parameters: object) -> str:
        reply = getattr(self.aws.ec2, f"create_{noun}")(TagSpecifications=self.tagged(noun), **parameters)
        identifier: str = reply.get(field, reply)[f"{field}Id"]
        self.note_in_ec2(kind, noun, field, identifier)
        return identifier

    def add_gateway(self, vpc: str) -> None:
        ec2 = self.aws.ec2
        gateway = self.add_in_ec2("internet gateway", "internet_gateway", "InternetGateway")

        def attachment() -> object:
            found = ec2.describe_internet_gateways(InternetGatewayIds=[gateway])["InternetGateways"]
            return [attached["VpcId"] for one in found for attached in one["Attachments"]] or None

        pair = {"InternetGatewayId": gateway, "VpcId": vpc}
        ec2.attach_internet_gateway(**pair)
        self.note("attachment of", gateway, attachment, lambda: ec2.detach_internet_gateway(**pair))

    def add_instance(self, subnet: str, group: str, profile: str) -> None:
        ec2, started = self.aws.ec2, []

        def start() -> bool:
            check_stop()
            try:
                reply = ec2.run_instances(
                    ImageId=self.aws.image,
                    InstanceType=self.aws.instance_type,
                    MinCount=1,
                    MaxCount=1,
                    SubnetId=subnet,
                    SecurityGroupIds=[group],
                    IamInstanceProfile={"Name": profile},
                    MetadataOptions={"HttpTokens": "required"},
                    TagSpecifications=self.tagged("instance", "volume"),
                )
            except Exception as error:
                if code_of(error) == "InvalidParameterValue" and "instance profile" in str(error).lower():
                    return False
                raise
            started.append(reply["Instances"][0]["InstanceId"])
            return True

        def current() -> Any:
            groups = ec2.describe_instances(InstanceIds=started)["Reservations"]
            return groups[0]["Instances"][0] if groups else {"State": {"Name": "terminated"}}

        def describe() -> object:
            found = current()
            return None if found["State"]["Name"] == "terminated" else (found["State"]["Name"], tags_of(found))

        def runs() -> bool:
            check_stop()
            found = current()
            return found["State"]["Name"] == "running" and bool(found["BlockDeviceMappings"])

        wait_until(f"EC2 to accept the instance profile {profile}", start)
        self.note("instance", started[0], describe, lambda: ec2.terminate_instances(InstanceIds=started))
        wait_until(f"{started[0]} to run", runs)
        for disk in current()["BlockDeviceMappings"]:
            self.note_in_ec2("root volume", "volume", "Volume", disk["Ebs"]["VolumeId"])
        for card in current()["NetworkInterfaces"]:
            self.note_in_ec2("network interface", "network_interface", "NetworkInterface", card["NetworkInterfaceId"])

    def add_role(self) -> str:
        iam, name = self.aws.iam, f"{self.infra_id}-worker-role"
        trust = json.dumps({"Version": "2012-10-17", "Statement": [TRUST]})
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=trust, Tags=self.tags)
        self.note(
            "IAM role",
            name,
            lambda: tags_of(iam.get_role(RoleName=name)["Role"]),
            lambda: iam.delete_role(RoleName=name),
        )
        return name

    def add_profile(self, role: str) -> str:
        iam, name = self.aws.iam, f"{self.infra_id}-worker-profile"

        def current() -> Any:
            return iam.get_instance_profile(InstanceProfileName=name)["InstanceProfile"]

        iam.create_instance_profile(InstanceProfileName=name, Tags=self.tags)
        self.note(
            "instance profile",
            name,
            lambda: tags_of(current()),
            lambda: iam.delete_instance_profile(InstanceProfileName=name),
        )
        pair = {"InstanceProfileName": name, "RoleName": role}
        iam.add_role_to_instance_profile(**pair)
        self.note(
            "role in",
            name,
            lambda: [held["RoleName"] for held in current()["Roles"]] or None,
            lambda: iam.remove_role_from_instance_profile(**pair),
        )
        return name

    def add_bucket(self) -> None:
        s3, name, region = self.aws.s3, f"{self.infra_id}-image-registry", self.aws.region

        def tags() -> object:
            try:
                return tags_of({"Tags": s3.get_bucket_tagging(Bucket=name)["TagSet"]})
            except Exception as error:
                if is_not_found(error) and code_of(error) != "NoSuchBucket":
                    return {}
                raise

        # S3 refuses to be told its default region.
        place = {} if region == "us-east-1" else {"CreateBucketConfiguration": {"LocationConstraint": region}}
        s3.create_bucket(Bucket=name, **place)
        self.note("bucket", name, tags, lambda: s3.delete_bucket(Bucket=name))
        s3.put_bucket_tagging(Bucket=name, Tagging={"TagSet": self.tags})
        blob = {"Bucket": name, "Key": "blob"}
        s3.put_object(Body=b"tagsweep", **blob)
        self.note("object in", name, lambda: s3.get_object(**blob)["Body"].read(), lambda: s3.delete_object(**blob))

    def add_zone(self, vpc: str) -> None:
        route53 = self.aws.route53
        reply = route53.create_hosted_zone(
            Name=self.domain,
            CallerReference=self.infra_id,
            VPC={"VPCRegion": self.aws.region, "VPCId": vpc},
            HostedZoneConfig={"PrivateZone": True},
        )
        zone = reply["HostedZone"]["Id"].split("/")[-1]
        subject = {"ResourceType": "hostedzone", "ResourceId": zone}

        def describe() -> object:
            networks = route53.get_hosted_zone(Id=zone).get("VPCs")
            return networks, tags_of(route53.list_tags_for_resource(**subject)["ResourceTagSet"])

        self.note("hosted zone", zone, describe, lambda: route53.delete_hosted_zone(Id=zone))
        route53.change_tags_for_resource(AddTags=self.tags, **subject)


def tags_of(resource: Any) -> dict[str, str]:
    """Only the cluster's tags, since an account's own automation may add others at any time."""
    return {tag["Key"]: tag["Value"] for tag in resource.get("Tags", []) if tag["Key"].startswith("kubernetes.io/")}
