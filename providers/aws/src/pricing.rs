//! Estimates what instances, volumes and NAT gateways cost, from the on-demand prices in AWS's price list.

use std::collections::HashMap;
use std::sync::Arc;

use aws_sdk_pricing::types::{Filter, FilterType};
use serde_json::Value;
use tagsweep_api::{Problem, State};
use tokio::sync::Mutex;

use crate::ec2::instance::InstanceDetails;
use crate::ec2::nat_gateway;
use crate::ec2::volume::VolumeDetails;
use crate::handler::built;
use crate::handler::prelude::*;
use crate::partition::Partition;
use crate::session::Session;

/// One of the few regions that serve the price list, which covers all the commercial regions.
const REGION: &str = "us-east-1";
const HOURS_A_DAY: f64 = 24.0;
/// As in AWS's own calculator.
const HOURS_A_MONTH: f64 = 730.0;

/// Something that has a price in the list.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Product {
    /// An hour of this instance type, with Linux.
    Instance(String),
    /// A month of one GiB of this volume type.
    Storage(String),
    /// An hour of a NAT gateway.
    NatGateway,
}

/// A region, and a product in it.
type Offer = (Arc<str>, Product);

/// The answers so far, in US dollars. A failure is remembered too, so that a denial costs one call.
#[derive(Default)]
pub struct Prices(Mutex<HashMap<Offer, std::result::Result<f64, Problem>>>);

pub async fn daily_cost(session: &Arc<Session>, resources: &[Arc<Resource>]) -> std::result::Result<f64, Problem> {
    if session.partition.name != Partition::commercial().name {
        return Err(Problem::new(Cause::Unsupported, "tagsweep reads only the commercial regions' price list"));
    }
    let client = session.client(REGION).with_fewer_attempts();
    let (mut prices, mut total) = (session.prices.0.lock().await, 0.0);
    for resource in resources {
        let Some((region, (product, units_a_day))) = resource.region.clone().zip(use_of(resource)) else { continue };
        let offer = (region, product);
        if !prices.contains_key(&offer) {
            prices.insert(offer.clone(), price(&client, &offer).await);
        }
        total += prices[&offer].clone()? * units_a_day;
    }
    Ok(total)
}

/// The product that a resource uses, and how many of its units in a day.
fn use_of(resource: &Resource) -> Option<(Product, f64)> {
    if resource.state != State::Live {
        None
    } else if let Some(instance) = resource.handle::<InstanceDetails>() {
        Some((Product::Instance(instance.instance_type.clone()), HOURS_A_DAY))
    } else if let Some(volume) = resource.handle::<VolumeDetails>() {
        Some((Product::Storage(volume.volume_type.clone()), volume.gib as f64 * HOURS_A_DAY / HOURS_A_MONTH))
    } else {
        (*resource.kind == nat_gateway::TYPE.kind).then_some((Product::NatGateway, HOURS_A_DAY))
    }
}

async fn price(client: &RegionClient, (region, product): &Offer) -> std::result::Result<f64, Problem> {
    let (mut attributes, unit, title) = match product {
        Product::Instance(name) => {
            let linux = [("operatingSystem", "Linux"), ("preInstalledSw", "NA")];
            let on_demand = [("tenancy", "Shared"), ("capacitystatus", "Used")];
            ([&[("instanceType", name.as_str())][..], &linux, &on_demand].concat(), "Hrs", name.as_str())
        }
        Product::Storage(name) => (vec![("productFamily", "Storage"), ("volumeApiName", name)], "GB-Mo", name.as_str()),
        Product::NatGateway => (vec![("productFamily", "NAT Gateway")], "Hrs", "a NAT gateway"),
    };
    attributes.push(("regionCode", region));
    let filter = |&(field, value): &(&str, &str)| {
        built(Filter::builder().r#type(FilterType::TermMatch).field(field).value(value).build())
    };
    let filters: Vec<_> = attributes.iter().map(filter).collect();
    let listed =
        pages!(client, pricing.get_products().service_code("AmazonEC2").set_filters(Some(filters.clone())), |page| {
            page.price_list
        });
    let listed = listed.map_err(|fault| fault.listing_problem())?;
    let found = listed.iter().find_map(|entry| on_demand_price(entry, unit));
    found.ok_or_else(|| Problem::new(Cause::Other, format!("the price list has no price for {title} in {region}")))
}

/// An entry is a JSON text. Some have the price 0, such as that for reserved capacity, and are passed over.
fn on_demand_price(entry: &str, unit: &str) -> Option<f64> {
    let entry: Value = serde_json::from_str(entry).ok()?;
    let terms = entry["terms"]["OnDemand"].as_object()?.values();
    let dimensions = terms.filter_map(|term| term["priceDimensions"].as_object()).flat_map(|all| all.values());
    let in_unit =
        dimensions.filter(|dimension| dimension["unit"].as_str().is_some_and(|its| its.eq_ignore_ascii_case(unit)));
    in_unit.filter_map(|dimension| dimension["pricePerUnit"]["USD"].as_str()?.parse().ok()).find(|price| *price > 0.0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::on_demand_price;

    #[test]
    fn only_an_on_demand_price_in_the_right_unit_counts() {
        for (term, unit, dollars, expected) in [
            ("OnDemand", "Hrs", "0.1920000000", Some(0.192)),
            ("OnDemand", "GB", "0.0450000000", None),
            ("OnDemand", "Hrs", "0.0000000000", None),
            ("Reserved", "Hrs", "0.1200000000", None),
        ] {
            let dimension = json!({"unit": unit, "pricePerUnit": {"USD": dollars}});
            let entry = json!({"terms": {term: {"SKU.TERM": {"priceDimensions": {"SKU.TERM.RATE": dimension}}}}});
            assert_eq!(on_demand_price(&entry.to_string(), "Hrs"), expected, "{entry}");
        }
    }
}
