//! The price list, with round prices that are the same for every type and region.

use serde_json::json;

use super::json_reply;
use crate::aws::wire::{Outcome, Request, unknown_action};

pub(super) fn handle(request: &Request) -> Outcome {
    if request.action != "GetProducts" {
        return Err(unknown_action(&request.action));
    }
    let body = request.json();
    let family = body["Filters"].as_array().into_iter().flatten().find(|filter| filter["Field"] == "productFamily");
    let prices: &[(&str, &str)] = match family.and_then(|filter| filter["Value"].as_str()) {
        Some("Storage") => &[("GB-Mo", "0.073")],
        Some("NAT Gateway") => &[("GB", "0.04"), ("Hrs", "0.05")],
        Some(_) => &[],
        None => &[("Hrs", "0.2")],
    };
    let entry = |(unit, dollars): &(&str, &str)| {
        let dimensions = json!({"SKU.TERM.RATE": {"unit": unit, "pricePerUnit": {"USD": dollars}}});
        json!({"terms": {"OnDemand": {"SKU.TERM": {"priceDimensions": dimensions}}}}).to_string()
    };
    json_reply(json!({"FormatVersion": "aws_v1", "PriceList": prices.iter().map(entry).collect::<Vec<_>>()}))
}
