//! Hosted zones and their records.

use super::Builder;
use crate::aws::Kind;
use crate::aws::partition::Partition;
use crate::aws::world::{EndedBy, Key};

impl Builder<'_> {
    pub(super) fn zone(&mut self, name: &str, private: bool, reference: &str) -> Key {
        let fields = [("PrivateZone", if private { "true" } else { "false" }), ("CallerReference", reference)];
        let zone = self.add_with(Kind::Zone, &format!("{name}."), &[], &fields);
        self.plain_record(zone, name, "NS", "ns-1.awsdns-00.com.\nns-2.awsdns-00.net.");
        self.plain_record(zone, name, "SOA", "ns-1.awsdns-00.com. hostmaster.example.com. 1 7200 900 1209600 86400");
        zone
    }

    /// The nearest public zone at or above `domain`, or a new one that is nobody's.
    pub(super) fn public_zone(&mut self, domain: &str) -> Key {
        let place = self.world.place(&self.account, Partition::of(&self.region).route53_region);
        let (world, dotted) = (&*self.world, format!(".{domain}."));
        let nearest = (world.list(place, Kind::Zone, 0))
            .filter(|&zone| world[zone].field("PrivateZone") == "false")
            .filter(|&zone| dotted.ends_with(&format!(".{}", world[zone].name)))
            .max_by_key(|&zone| world[zone].name.len());
        nearest.unwrap_or_else(|| self.foreign().zone(domain, false, domain))
    }

    /// A record with one value for each line of `values`.
    pub(super) fn plain_record(&mut self, zone: Key, name: &str, record_type: &str, values: &str) -> Key {
        self.record(zone, name, &[], &[("Type", record_type), ("TTL", "300"), ("Value", values)])
    }

    /// An alias for a load balancer, which is weighted if it has a set identifier.
    pub(super) fn alias(&mut self, zone: Key, name: &str, record_type: &str, balancer: Key, set: &str) -> Key {
        let prefix = if self.world[balancer].kind == Kind::ClassicLoadBalancer { "dualstack." } else { "" };
        let target = format!("{prefix}{}.", self.world[balancer].field("DNSName"));
        let fields = [
            ("Type", record_type),
            ("DNSName", &target),
            ("HostedZoneId", "Z26RNL4JYFTOTI"),
            ("EvaluateTargetHealth", "false"),
            ("SetIdentifier", set),
            ("Weight", if set.is_empty() { "" } else { "50" }),
        ];
        self.record(zone, name, &[balancer], &fields)
    }

    /// Overwrites a record of the same name, as a second cluster with the same domain does.
    pub(super) fn record(&mut self, zone: Key, name: &str, links: &[Key], fields: &[(&'static str, &str)]) -> Key {
        let name = format!("{}.", name.trim_end_matches('.').to_lowercase().replace('*', "\\052"));
        let key = self.part(zone, Kind::Record, &name, links, fields);
        let slot = (zone, self.world[key].record_order());
        if let Some(&old) = self.world.records.get(&slot) {
            self.world.end(old, EndedBy::Setup);
        }
        self.world.records.insert(slot, key);
        key
    }
}
