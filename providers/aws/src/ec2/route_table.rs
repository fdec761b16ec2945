//! Route tables. One goes after its subnets, so no live subnet ever falls back to the main table.

use std::collections::{HashMap, HashSet};

use aws_sdk_ec2::types::{self, RouteTableAssociation};

use super::{FILTER_VALUES, NETWORK, filter, is_one_of, new_resource, route, subnet};
use crate::handler::prelude::*;

/// Handles the kind `route-table`.
pub struct RouteTable;

static TYPE: ResourceType = ResourceType::common(Kind::new("route-table", NETWORK, Class::Plumbing), "ec2:route-table")
    .gone_codes(&["InvalidRouteTableID.NotFound"]);

/// A route table's associations with subnets and gateways.
#[derive(PartialEq)]
struct Associations(Vec<RouteTableAssociation>);

#[async_trait]
impl Handler for RouteTable {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        describe!(client, describe_route_tables().max_results(100), route_tables, to_resource)
    }

    fn relate(&self, scope: &mut ScopeListing) {
        scope.link_back(&TYPE, Uses, |Associations(all)| all.iter().filter_map(|a| a.subnet_id.clone()).collect());
        scope.link_back(&TYPE, Needs, |Associations(all)| all.iter().filter_map(|a| a.gateway_id.clone()).collect());
        // A subnet that is associated with no table uses its VPC's main one.
        let tables: HashSet<_> = scope.of(&TYPE).map(|table| table.id.clone()).collect();
        let main: HashMap<_, _> = scope
            .of(&TYPE)
            .filter_map(|table| Some((table.linked(BuiltInto).next()?.clone(), table.id.clone())))
            .collect();
        for subnet in scope.of_mut(&subnet::TYPE).filter(|subnet| !subnet.linked(Uses).any(|id| tables.contains(id))) {
            let table = subnet.linked(In).find_map(|vpc| main.get(vpc));
            table.into_iter().for_each(|table| subnet.add_link(Uses, table));
        }
    }

    async fn delete(&self, client: &DeleteClient<'_>, table: &Resource) -> Result<Outcome> {
        let associations = table.handle().map_or(&[][..], |Associations(all)| all);
        for association in associations.iter().filter(|association| association.gateway_id.is_some()) {
            disassociate(client, association).await?;
        }
        match send!(client, ec2.delete_route_table().route_table_id(&*table.id)) {
            Err(fault) if fault.has_code(TYPE.in_use_codes) && drop_dead_associations(client, associations).await? => {
                send!(client, ec2.delete_route_table().route_table_id(&*table.id)).map(done)
            }
            result => result.map(done),
        }
    }
}

/// Returns whether the association still existed.
async fn disassociate(client: &RegionClient, association: &RouteTableAssociation) -> Result<bool> {
    let Some(id) = association.route_table_association_id() else { return Ok(false) };
    Ok(or_missing(send!(client, ec2.disassociate_route_table().association_id(id)))?.is_some())
}

/// An association can outlast its subnet. Returns whether any was removed.
async fn drop_dead_associations(client: &RegionClient, associations: &[RouteTableAssociation]) -> Result<bool> {
    let subnets: Vec<_> = associations.iter().filter_map(|association| association.subnet_id.clone()).collect();
    let mut alive = Vec::new();
    for named in subnets.chunks(FILTER_VALUES).filter_map(|ids| filter("subnet-id", ids.to_vec())) {
        alive.extend(pages!(client, ec2.describe_subnets().filters(named.clone()), |page| page.subnets)?);
    }
    let mut dropped = false;
    for association in associations.iter().filter(|association| association.subnet_id.is_some()) {
        if !alive.iter().any(|subnet| subnet.subnet_id == association.subnet_id) {
            dropped |= disassociate(client, association).await?;
        }
    }
    Ok(dropped)
}

fn to_resource(table: types::RouteTable) -> Vec<Resource> {
    let mut found = route::of(&table);
    let mut associations = table.associations.unwrap_or_default();
    associations
        .retain(|a| !is_one_of(a.association_state().and_then(|state| state.state()), &["disassociated", "failed"]));
    let main = associations.iter().any(|association| association.main == Some(true));
    // Routes to instances are left out: a cluster writes those into other people's tables, for its own pods.
    let targets = table.routes.into_iter().flatten().flat_map(|route| {
        let gateways = [route.gateway_id, route.nat_gateway_id, route.egress_only_internet_gateway_id];
        let attachment =
            route.transit_gateway_id.map(|gateway| super::transit_attachment::key(&gateway, table.vpc_id.as_deref()));
        gateways.into_iter().chain([route.carrier_gateway_id, route.vpc_peering_connection_id, attachment]).flatten()
    });
    let resource = new_resource(&TYPE, table.route_table_id, table.tags)
        .link(In, table.vpc_id.as_ref())
        .link(BuiltInto, table.vpc_id.as_ref().filter(|_| main))
        .link(Needs, targets.filter(|target| target != "local"));
    found.push(resource.with_handle(Associations(associations)));
    found
}
