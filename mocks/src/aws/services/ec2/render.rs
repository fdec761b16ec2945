//! EC2: how each kind looks in a Describe reply.

use super::{Row, rules};
use crate::aws::wire::{Xml, xml};
use crate::aws::world::{Key, Resource, State};
use crate::aws::{Kind, World};

pub(super) fn instance_state(instance: &Resource) -> (u8, &'static str) {
    match instance.is.state {
        State::Live => (16, "running"),
        State::Deleting => (32, "shutting-down"),
        State::Dead(_) => (48, "terminated"),
        State::Stopped => (80, "stopped"),
    }
}

pub(super) fn item(world: &World, key: Key, row: &Row) -> Xml {
    let view = View { world, key, it: &world[key] };
    let tags = view.it.tags.iter().map(|(key, value)| xml!["key" => key, "value" => value]);
    let common = xml![row.id_element => view.it.id].fields(&view.it.fields).items("tagSet", tags);
    match row.kind {
        Kind::Instance => xml!["reservationId" => view.it.derived_id("r"), "ownerId" => view.account()]
            .items("instancesSet", [view.instance(common)]),
        Kind::Interface => view.interface(common),
        kind if kind <= Kind::Snapshot => view.compute(common),
        _ => view.network(common.text("ownerId", view.account())),
    }
}

/// One resource that is being written into a reply.
#[derive(Clone, Copy)]
struct View<'w> {
    world: &'w World,
    key: Key,
    it: &'w Resource,
}

impl<'w> View<'w> {
    fn at(self, key: Key) -> Self {
        Self { key, it: &self.world[key], ..self }
    }

    fn account(self) -> &'w str {
        &self.world.location(self.key).account
    }

    fn used(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.world.used(self.key, kind).map(move |key| self.at(key))
    }

    fn users(self, kind: Kind) -> impl Iterator<Item = Self> {
        self.world.users(self.key, kind).map(move |key| self.at(key))
    }

    /// The first linked resource of a kind. AWS goes on naming it after its end.
    fn linked(self, kind: Kind) -> Option<&'w Resource> {
        self.it.links.iter().map(|&to| &self.world[to]).find(|to| to.kind == kind)
    }

    fn id(self, kind: Kind) -> Option<&'w str> {
        self.linked(kind).map(|to| to.id.as_str())
    }

    fn ids(self, kind: Kind) -> impl Iterator<Item = Xml> {
        self.world.used_ids(self.key, kind).map(Xml::escaped)
    }

    fn placed(self, xml: Xml) -> Xml {
        xml.maybe("vpcId", self.id(Kind::Vpc)).maybe("subnetId", self.id(Kind::Subnet))
    }

    fn groups(self, xml: Xml) -> Xml {
        let groups = self.used(Kind::SecurityGroup);
        xml.items("groupSet", groups.map(|group| xml!["groupId" => group.it.id, "groupName" => group.it.name]))
    }

    fn attached(self, xml: Xml) -> Xml {
        xml.text("status", "attached")
            .text("attachTime", self.it.created)
            .text("deleteOnTermination", self.it.is.goes_with_holder && !self.it.is.managed)
    }

    fn instance(self, common: Xml) -> Xml {
        let (code, name) = instance_state(self.it);
        let group = self.linked(Kind::PlacementGroup);
        let placement = xml![]
            .maybe("availabilityZone", self.linked(Kind::Subnet).map(|subnet| subnet.field("availabilityZone")))
            .text("groupName", group.map_or("", |group| &group.name))
            .maybe("groupId", group.map(|group| &group.id))
            .maybe("hostId", self.id(Kind::Host));
        let common = (common.node("instanceState", xml!["code" => code, "name" => name]))
            .node("placement", placement)
            .node("cpuOptions", xml!["coreCount" => 2, "threadsPerCore" => 2])
            .maybe("keyName", self.linked(Kind::KeyPair).map(|pair| &pair.name))
            .maybe("spotInstanceRequestId", self.id(Kind::SpotRequest));
        if !self.it.exists() {
            return common;
        }
        let devices = self.used(Kind::Volume).map(|volume| {
            xml!["deviceName" => self.world.device_name(self.key, volume.key)]
                .node("ebs", volume.attached(xml!["volumeId" => volume.it.id]))
        });
        let interfaces = (self.used(Kind::Interface)).map(|interface| {
            interface.interface(xml!["networkInterfaceId" => interface.it.id].fields(&interface.it.fields))
        });
        let primary = self.used(Kind::Interface).next();
        self.groups(self.placed(common))
            .maybe("privateIpAddress", primary.and_then(|primary| primary.it.optional("privateIpAddress")))
            .maybe("ipAddress", primary.and_then(Self::public_address))
            .maybe("ipv6Address", primary.and_then(|primary| primary.it.optional("ipv6Address")))
            .maybe_node("iamInstanceProfile", self.id(Kind::InstanceProfile).map(|arn| xml!["arn" => arn]))
            .items("blockDeviceMapping", devices)
            .items("networkInterfaceSet", interfaces)
    }

    fn interface(self, common: Xml) -> Xml {
        let instance = self.users(Kind::Instance).next();
        let attachment = match instance {
            Some(instance) => {
                let index = instance.used(Kind::Interface).position(|other| other.key == self.key);
                Some(
                    xml!["instanceId" => instance.it.id, "instanceOwnerId" => self.account()]
                        .maybe("deviceIndex", index),
                )
            }
            None => self.it.is.managed.then(|| xml!["instanceOwnerId" => "amazon-aws", "deviceIndex" => 1]),
        };
        let attachment = attachment.map(|it| self.attached(it.text("attachmentId", self.it.derived_id("eni-attach"))));
        let association = || match self.used(Kind::Address).next() {
            Some(address) => Some(address.association().text("ipOwnerId", self.account())),
            None => self.public_address().map(|address| xml!["publicIp" => address, "ipOwnerId" => "amazon"]),
        };
        let private = self.it.optional("privateIpAddress").map(|address| {
            xml!["privateIpAddress" => address, "primary" => true].maybe_node("association", association())
        });
        let ipv6 = self.it.optional("ipv6Address").map(|address| xml!["ipv6Address" => address]);
        self.groups(self.placed(common))
            .items("privateIpAddressesSet", private)
            .items("ipv6AddressesSet", ipv6)
            .text("ownerId", self.account())
            .text("requesterManaged", self.it.is.managed)
            .text("status", if attachment.is_some() { "in-use" } else { "available" })
            .maybe_node("attachment", attachment)
            .maybe_node("association", association())
    }

    /// An interface's Elastic IP, or else the address that AWS lends it unless its instance is stopped.
    fn public_address(self) -> Option<&'w str> {
        if let Some(address) = self.used(Kind::Address).next() {
            return Some(address.it.field("publicIp"));
        }
        let is_stopped = self.users(Kind::Instance).any(|instance| instance.it.is.state == State::Stopped);
        (self.it.is.public && !is_stopped).then(|| self.it.optional("publicIp").unwrap_or("198.51.100.7"))
    }

    fn encryption(self, xml: Xml) -> Xml {
        let key = self.id(Kind::Key);
        xml.text("encrypted", key.is_some()).maybe("kmsKeyId", key)
    }

    fn association(self) -> Xml {
        xml!["allocationId" => self.it.id, "publicIp" => self.it.field("publicIp")]
            .text("associationId", self.it.derived_id("eipassoc"))
    }

    fn compute(self, common: Xml) -> Xml {
        let it = self.it;
        let instances = || self.users(Kind::Instance);
        match it.kind {
            Kind::SpotRequest => (common.text("createTime", it.created))
                .text("state", it.phase("active", "cancelled", "cancelled"))
                .maybe("instanceId", instances().last().map(|instance| &instance.it.id)),
            Kind::LaunchTemplate => common.text("launchTemplateName", &it.name).text("createTime", it.created),
            Kind::KeyPair => common.text("keyName", &it.name).text("createTime", it.created),
            Kind::PlacementGroup => common.text("groupName", &it.name).text("state", "available"),
            Kind::Host => (common.text("allocationTime", it.created))
                .text("state", it.phase("available", "released", "released"))
                .items("instances", instances().map(|instance| xml!["instanceId" => instance.it.id])),
            Kind::Volume => {
                let attachments = instances().map(|instance| {
                    let device = self.world.device_name(instance.key, self.key);
                    self.attached(xml!["volumeId" => it.id, "instanceId" => instance.it.id, "device" => device])
                });
                let alive = if instances().next().is_some() { "in-use" } else { "available" };
                (self.encryption(common).text("createTime", it.created).text("size", 120))
                    .text("volumeType", "gp3")
                    .text("status", it.phase(alive, "deleting", "deleted"))
                    .items("attachmentSet", attachments)
            }
            Kind::Image => {
                let devices = (self.used(Kind::Snapshot)).map(|snapshot| {
                    xml!["deviceName" => "/dev/xvda"].node("ebs", xml!["snapshotId" => snapshot.it.id])
                });
                (common.text("name", &it.name).text("creationDate", format!("{:.3}", it.created)))
                    .text("imageState", "available")
                    .text("imageOwnerId", self.account())
                    .text(
                        "deregistrationProtection",
                        if it.is_protected() { "enabled-without-cooldown" } else { "disabled" },
                    )
                    .items("blockDeviceMapping", devices)
            }
            _ => (self.encryption(common).text("status", "completed"))
                .text("startTime", it.created)
                .text("ownerId", self.account()),
        }
    }

    fn network(self, common: Xml) -> Xml {
        let it = self.it;
        let state = it.phase("available", "deleting", "deleted");
        let attachments =
            |state: &'static str| self.used(Kind::Vpc).map(move |vpc| xml!["vpcId" => vpc.it.id, "state" => state]);
        match it.kind {
            Kind::EndpointService => {
                let is_gateway = self.used(Kind::LoadBalancer).any(|balancer| balancer.it.field("Type") == "gateway");
                let element = if is_gateway { "gatewayLoadBalancerArnSet" } else { "networkLoadBalancerArnSet" };
                common.text("serviceState", "Available").items(element, self.ids(Kind::LoadBalancer))
            }
            Kind::Endpoint => (self.groups(common).maybe("vpcId", self.id(Kind::Vpc)))
                .text("state", state)
                .text("creationTimestamp", it.created)
                .items("routeTableIdSet", self.ids(Kind::RouteTable))
                .items("subnetIdSet", self.ids(Kind::Subnet))
                .items("networkInterfaceIdSet", self.ids(Kind::Interface)),
            Kind::NatGateway => {
                let addresses = it.links.iter().flat_map(|&to| {
                    let addresses = self.at(to).used(Kind::Address);
                    addresses.map(move |address| address.association().text("networkInterfaceId", &self.world[to].id))
                });
                self.placed(common)
                    .text("state", state)
                    .text("createTime", it.created)
                    .items("natGatewayAddressSet", addresses)
            }
            Kind::Address => {
                let interface = self.users(Kind::Interface).next();
                let instance = interface.and_then(|interface| interface.users(Kind::Instance).next());
                (common.text("domain", "vpc").text("networkBorderGroup", &self.world.location(self.key).region))
                    .maybe("associationId", interface.map(|_| it.derived_id("eipassoc")))
                    .maybe("networkInterfaceId", interface.map(|interface| &interface.it.id))
                    .maybe("instanceId", instance.map(|instance| &instance.it.id))
            }
            Kind::SecurityGroup => (self.placed(common).text("groupName", &it.name))
                .items("ipPermissions", rules::permissions(self.world, self.key, "ingress"))
                .items("ipPermissionsEgress", rules::permissions(self.world, self.key, "egress")),
            Kind::RouteTable => self.route_table(self.placed(common)),
            Kind::NetworkAcl => {
                let associations = self.users(Kind::Subnet).map(|subnet| {
                    xml!["networkAclId" => it.id, "subnetId" => subnet.it.id]
                        .text("networkAclAssociationId", subnet.it.derived_id("aclassoc"))
                });
                self.placed(common).text("default", it.parent.is_some()).items("associationSet", associations)
            }
            Kind::InternetGateway => common.items("attachmentSet", attachments("available")),
            Kind::EgressOnlyGateway => common.items("attachmentSet", attachments("attached")),
            Kind::VpnGateway => common.text("state", state).items("attachments", attachments("attached")),
            Kind::Peering => {
                let sides = ["requesterVpcInfo", "accepterVpcInfo"].into_iter().zip(&it.links);
                let common = sides.fold(common, |xml, (side, &vpc)| {
                    xml.node(side, xml!["vpcId" => self.world[vpc].id, "ownerId" => self.at(vpc).account()])
                });
                common.node("status", xml!["code" => it.phase("active", "deleting", "deleted")])
            }
            Kind::TransitAttachment => (common.maybe("vpcId", self.id(Kind::Vpc)).text("state", state))
                .text("vpcOwnerId", self.account())
                .text("creationTime", it.created)
                .items("subnetIds", self.ids(Kind::Subnet)),
            Kind::FlowLog => common.maybe("resourceId", self.id(Kind::Vpc)).text("creationTime", it.created),
            Kind::Vpc => (common.text("state", state).text("isDefault", false))
                .text("dhcpOptionsId", self.id(Kind::DhcpOptions).unwrap_or("default")),
            Kind::DhcpOptions => common,
            _ => self.placed(common).text("state", state),
        }
    }

    fn route_table(self, common: Xml) -> Xml {
        let local = xml!["destinationCidrBlock" => "10.0.0.0/16", "gatewayId" => "local", "state" => "active"];
        let routes = self.world.children(self.key, Kind::Route).map(|route| {
            let (route, target) = (&self.world[route], &self.world[self.world[route].links[0]]);
            let target_element = match target.kind {
                Kind::NatGateway => "natGatewayId",
                Kind::EgressOnlyGateway => "egressOnlyInternetGatewayId",
                Kind::CarrierGateway => "carrierGatewayId",
                Kind::Peering => "vpcPeeringConnectionId",
                _ => "gatewayId",
            };
            let destination =
                if route.name.contains(':') { "destinationIpv6CidrBlock" } else { "destinationCidrBlock" };
            xml![destination => route.name, target_element => target.id, "origin" => "CreateRoute"]
                .text("state", target.phase("active", "active", "blackhole"))
        });
        let to_endpoints = (self.users(Kind::Endpoint))
            .map(|it| xml!["destinationPrefixListId" => "pl-63a5400a", "gatewayId" => it.it.id, "state" => "active"]);
        let association = |by: &Resource, main: bool| {
            xml!["routeTableAssociationId" => by.derived_id("rtbassoc"), "routeTableId" => self.it.id, "main" => main]
                .maybe("subnetId", (!main).then_some(&by.id))
                .node("associationState", xml!["state" => "associated"])
        };
        let main = self.it.parent.map(|vpc| association(&self.world[vpc], true));
        let associations = self.users(Kind::Subnet).map(|subnet| association(subnet.it, false)).chain(main);
        common
            .items("routeSet", [local].into_iter().chain(routes).chain(to_endpoints))
            .items("associationSet", associations)
    }
}
