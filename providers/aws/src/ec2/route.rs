//! Routes to a Gateway Load Balancer endpoint, the only ones that block their target.

use aws_sdk_ec2::types::RouteTable;

use super::NETWORK;
use crate::handler::prelude::*;

/// Handles the kind `route`.
pub struct Route;

static TYPE: ResourceType = ResourceType::rare(Kind::new("route", NETWORK, Class::Other).untaggable(), "")
    .gone_codes(&["InvalidRoute.NotFound", "InvalidRouteTableID.NotFound"]);

#[async_trait]
impl Handler for Route {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, route: &Resource) -> Result<Outcome> {
        let (table, range) = route.id.split_once(' ').expect("`of` made the id");
        if range.contains(':') {
            send!(client, ec2.delete_route().route_table_id(table).destination_ipv6_cidr_block(range)).map(done)
        } else {
            send!(client, ec2.delete_route().route_table_id(table).destination_cidr_block(range)).map(done)
        }
    }
}

/// The routes of a table that must be deleted by themselves.
pub fn of(table: &RouteTable) -> Vec<Resource> {
    let routes = table.routes().iter().filter_map(|route| {
        let endpoint = route.gateway_id().filter(|id| id.starts_with("vpce-"))?;
        // A gateway endpoint's route has a prefix list instead, and goes with the endpoint.
        let range = route.destination_cidr_block().or(route.destination_ipv6_cidr_block())?;
        let resource = Resource::new(&TYPE.kind, format!("{} {range}", table.route_table_id()?));
        Some(resource.link(Inside, table.route_table_id()).link(PartOf, [endpoint]).link(Uses, [endpoint]))
    });
    routes.collect()
}
