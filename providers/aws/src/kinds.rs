//! The list of kinds. A new kind is one file, and one line here.

use tagsweep_api::Kind;

use crate::handler::Handler;
use crate::lookup::{Lookup, Lookups};
use crate::{
    autoscaling, cloudfront, ec2, efs, elb, eventbridge, iam, kms, logs, rds, route53, s3, secrets_manager, sqs, ssm,
    tag_index,
};

/// The kinds that are listed together.
pub type Handlers = &'static [&'static dyn Handler];

/// The kinds of `Scope::Region`.
pub static REGIONAL: Handlers = &[
    &ec2::instance::Instance,
    &autoscaling::group::Group,
    &ec2::spot_request::SpotRequest,
    &ec2::launch_template::LaunchTemplate,
    &ec2::key_pair::KeyPair,
    &ec2::placement_group::PlacementGroup,
    &ec2::host::Host,
    &ec2::volume::Volume,
    &ec2::image::Image,
    &ec2::snapshot::Snapshot,
    &s3::bucket::Bucket,
    &efs::file_system::FileSystem,
    &efs::mount_target::MountTarget,
    &efs::access_point::AccessPoint,
    &elb::classic::Classic,
    &elb::balancer::Balancer,
    &elb::target_group::TargetGroup,
    &ec2::endpoint_service::EndpointService,
    &ec2::endpoint_connection::EndpointConnection,
    &ec2::endpoint::Endpoint,
    &ec2::nat_gateway::NatGateway,
    &ec2::address::Address,
    &ec2::interface::Interface,
    &ec2::security_group::SecurityGroup,
    &ec2::rule::Rule,
    &ec2::subnet::Subnet,
    &ec2::route_table::RouteTable,
    &ec2::route::Route,
    &ec2::network_acl::NetworkAcl,
    &ec2::internet_gateway::InternetGateway,
    &ec2::egress_gateway::EgressGateway,
    &ec2::carrier_gateway::CarrierGateway,
    &ec2::vpn_gateway::VpnGateway,
    &ec2::peering::Peering,
    &ec2::transit_attachment::TransitAttachment,
    &ec2::flow_log::FlowLog,
    &ec2::vpc::Vpc,
    &ec2::dhcp_options::DhcpOptions,
];

/// The kinds of `Scope::Region` that are listed only when something points to them.
static DATABASES: Handlers = &[&rds::instance::Instance, &rds::cluster::Cluster];

/// The kinds of `Scope::Region` that are read one by one.
pub static REGIONAL_LOOKUPS: Lookups = &[
    &rds::subnet_group::SubnetGroup,
    &kms::Key,
    &sqs::Queue,
    &eventbridge::EventRule,
    &secrets_manager::Secret,
    &ssm::Parameter,
    &logs::LogGroup,
];

/// What shows that a cluster lives in a region.
pub static PRESENCE: Handlers = &[&ec2::instance::Instance, &ec2::vpc::Vpc];

/// The kinds of `Scope::Zones`.
pub static DNS: Handlers = &[&route53::zone::Zone, &route53::record::Record];

/// The kinds of `Scope::Identity`.
pub static IDENTITY: Handlers = &[
    &iam::profile::Profile,
    &iam::role::Role,
    &iam::user::User,
    &iam::policy::Policy,
    &iam::oidc_provider::OidcProvider,
];

/// The kinds of `Scope::Identity` that are read one by one.
pub static GLOBAL_LOOKUPS: Lookups = &[&cloudfront::distribution::Distribution];

/// Every handler, once.
pub fn handlers() -> impl Iterator<Item = &'static dyn Handler> {
    let listed = [REGIONAL, DNS, IDENTITY].into_iter().flatten().copied();
    listed.chain(found_by_index()).chain([&tag_index::Other as &dyn Handler])
}

/// The kinds that are found through the tag index, as `other` is, and that `--keep other` keeps.
pub fn found_by_index() -> impl Iterator<Item = &'static dyn Handler> {
    DATABASES.iter().copied().chain(lookups().map(|lookup| lookup as &dyn Handler))
}

/// Those of them that are in a region.
pub fn regional_found_by_index() -> impl Iterator<Item = &'static dyn Handler> {
    DATABASES.iter().copied().chain(REGIONAL_LOOKUPS.iter().map(|lookup| *lookup as &dyn Handler))
}

fn lookups() -> impl Iterator<Item = &'static dyn Lookup> {
    REGIONAL_LOOKUPS.iter().chain(GLOBAL_LOOKUPS).copied()
}

/// The handler of a kind that is read one by one.
pub fn lookup(kind: &Kind) -> Option<&'static dyn Lookup> {
    lookups().find(|lookup| lookup.resource_type().kind == *kind)
}

/// The handler of a kind. An unknown kind gets one that refuses to delete.
pub fn handler(kind: &Kind) -> &'static dyn Handler {
    handlers().find(|handler| handler.resource_type().kind == *kind).unwrap_or(&tag_index::Other)
}

/// Every kind that the provider reports.
pub fn kinds() -> Vec<&'static Kind> {
    handlers().map(|handler| &handler.resource_type().kind).collect()
}
