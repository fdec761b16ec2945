//! Routes to a Gateway Load Balancer endpoint, the only ones that block their target.

use aws_sdk_ec2::types::RouteTable;

use super::NETWORK;
use crate::handler::prelude::*;

pub struct Route;

static SPEC: Spec = Spec::rare(Kind::new("route", NETWORK, Class::Other).untaggable(), "")
    .gone(&["InvalidRoute.NotFound", "InvalidRouteTableID.NotFound"]);

#[async_trait]
impl Handler for Route {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn delete(&self, cx: &Deleter<'_>, route: &Resource) -> Result<Outcome> {
        let (table, range) = route.id.split_once(' ').expect("`of` made the id");
        if range.contains(':') {
            send!(cx, ec2.delete_route().route_table_id(table).destination_ipv6_cidr_block(range)).map(done)
        } else {
            send!(cx, ec2.delete_route().route_table_id(table).destination_cidr_block(range)).map(done)
        }
    }
}

pub fn of(table: &RouteTable) -> Vec<Resource> {
    let routes = table.routes().iter().filter_map(|route| {
        let endpoint = route.gateway_id().filter(|id| id.starts_with("vpce-"))?;
        // A gateway endpoint's route has a prefix list instead, and goes with the endpoint.
        let range = route.destination_cidr_block().or(route.destination_ipv6_cidr_block())?;
        let made = Resource::new(&SPEC.kind, format!("{} {range}", table.route_table_id()?));
        Some(made.link(Inside, table.route_table_id()).link(PartOf, [endpoint]).link(Uses, [endpoint]))
    });
    routes.collect()
}
