//! The kinds of thing that the simulator models.

/// A type of AWS resource, or of a part of one.
///
/// The order matters. EC2's replies treat the kinds up to `Snapshot` as compute and the later ones as network, and the
/// kinds from `Role` to `IamPart` are IAM's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Instance,
    SpotRequest,
    AutoScalingGroup,
    LaunchTemplate,
    KeyPair,
    PlacementGroup,
    Host,
    Volume,
    Image,
    Snapshot,
    EndpointService,
    Endpoint,
    NatGateway,
    Address,
    Interface,
    SecurityGroup,
    Rule,
    Subnet,
    RouteTable,
    Route,
    NetworkAcl,
    InternetGateway,
    EgressOnlyGateway,
    CarrierGateway,
    VpnGateway,
    Peering,
    TransitAttachment,
    FlowLog,
    Vpc,
    DhcpOptions,
    ClassicLoadBalancer,
    LoadBalancer,
    Listener,
    TargetGroup,
    FileSystem,
    MountTarget,
    AccessPoint,
    Bucket,
    Role,
    User,
    Group,
    InstanceProfile,
    Policy,
    OidcProvider,
    /// An inline policy, a credential or a policy version.
    IamPart,
    Zone,
    Record,
    Queue,
    /// An EventBridge rule. On another bus than the default one, its name is `BUS/RULE`.
    EventRule,
    /// A target of an EventBridge rule.
    EventTarget,
    Secret,
    /// An SSM parameter.
    Parameter,
    LogGroup,
    /// A KMS key. Its name is its description.
    Key,
    /// An RDS instance.
    Database,
    DatabaseCluster,
    DatabaseSubnetGroup,
    /// A CloudFront distribution. Its name is its comment, and the buckets that it uses are its origins.
    Distribution,
    /// An EKS control plane.
    EksCluster,
    /// Something that only the tag index knows, such as a cache or a topic.
    Other,
}

impl Kind {
    /// The prefix of the kind's EC2 ids, and its resource type in ARNs.
    pub(crate) fn ec2_names(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Self::Instance => ("i", "instance"),
            Self::SpotRequest => ("sir", "spot-instances-request"),
            Self::LaunchTemplate => ("lt", "launch-template"),
            Self::KeyPair => ("key", "key-pair"),
            Self::PlacementGroup => ("pg", "placement-group"),
            Self::Host => ("h", "dedicated-host"),
            Self::Volume => ("vol", "volume"),
            Self::Image => ("ami", "image"),
            Self::Snapshot => ("snap", "snapshot"),
            Self::EndpointService => ("vpce-svc", "vpc-endpoint-service"),
            Self::Endpoint => ("vpce", "vpc-endpoint"),
            Self::NatGateway => ("nat", "natgateway"),
            Self::Address => ("eipalloc", "elastic-ip"),
            Self::Interface => ("eni", "network-interface"),
            Self::SecurityGroup => ("sg", "security-group"),
            Self::Rule => ("sgr", "security-group-rule"),
            Self::Subnet => ("subnet", "subnet"),
            Self::RouteTable => ("rtb", "route-table"),
            Self::NetworkAcl => ("acl", "network-acl"),
            Self::InternetGateway => ("igw", "internet-gateway"),
            Self::EgressOnlyGateway => ("eigw", "egress-only-internet-gateway"),
            Self::CarrierGateway => ("cagw", "carrier-gateway"),
            Self::VpnGateway => ("vgw", "vpn-gateway"),
            Self::Peering => ("pcx", "vpc-peering-connection"),
            Self::TransitAttachment => ("tgw-attach", "transit-gateway-attachment"),
            Self::FlowLog => ("fl", "vpc-flow-log"),
            Self::Vpc => ("vpc", "vpc"),
            Self::DhcpOptions => ("dopt", "dhcp-options"),
            _ => return None,
        })
    }

    pub(crate) fn is_iam(self) -> bool {
        (Self::Role..=Self::IamPart).contains(&self)
    }

    /// Whether calls address it by a name that is unique in its account and region.
    pub(crate) fn has_unique_name(self) -> bool {
        use Kind::*;
        matches!(self, AutoScalingGroup | LaunchTemplate | KeyPair | PlacementGroup | ClassicLoadBalancer)
            || matches!(self, Role | User | Group | InstanceProfile | Bucket)
            || matches!(self, Queue | EventRule | Secret | Parameter | LogGroup | EksCluster)
            || matches!(self, Database | DatabaseCluster | DatabaseSubnetGroup)
    }

    /// Whether its own service goes on listing it for a while after its end.
    pub(crate) fn is_listed_when_dead(self) -> bool {
        use Kind::*;
        matches!(self, Instance | SpotRequest | Host | NatGateway | Peering | TransitAttachment)
    }

    /// Whether it is only a detail of another resource.
    pub(crate) fn is_detail(self) -> bool {
        matches!(self, Self::Rule | Self::Route | Self::Listener | Self::IamPart | Self::EventTarget)
    }

    /// The kinds that keep this one from being deleted while they use it.
    pub(crate) fn blocked_by(self) -> &'static [Kind] {
        use Kind::*;
        match self {
            Volume | PlacementGroup | Host => &[Instance],
            Snapshot => &[Image],
            EndpointService => &[Endpoint],
            Endpoint => &[Route],
            Address | Subnet => &[Interface],
            Interface => &[Instance],
            SecurityGroup => &[Interface, Rule],
            RouteTable | NetworkAcl => &[Subnet],
            DhcpOptions => &[Vpc],
            LoadBalancer => &[EndpointService],
            TargetGroup => &[Listener],
            FileSystem => &[MountTarget],
            Role => &[InstanceProfile],
            Policy => &[Role, User, Group],
            DatabaseCluster => &[Database],
            DatabaseSubnetGroup => &[Database, DatabaseCluster],
            Vpc => &[
                Subnet,
                SecurityGroup,
                RouteTable,
                NetworkAcl,
                InternetGateway,
                EgressOnlyGateway,
                CarrierGateway,
                VpnGateway,
                Endpoint,
                Peering,
                TransitAttachment,
            ],
            _ => &[],
        }
    }
}
