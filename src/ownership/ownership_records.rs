//! A DNS controller's ownership record goes with the record that it is about.

use super::decider::Decider;
use super::record::Record;
use crate::model::{Evidence, Reason, Verdict};

/// Adds each ownership record whose records all go, or that has none left and names the cluster as their owner.
pub fn add(decider: &mut Decider<'_>, records: &[Record<'_>]) {
    let identity = &decider.target.identity;
    let rules = identity.conventions.dns_rules();
    let going: Vec<_> = records.iter().filter(|record| decider.found.deletes(&record.resource.id)).collect();
    for ownership_record in records.iter().filter(|record| rules.is_ownership_record(record.resource)) {
        let is_its_subject = |record: &&Record<'_>| {
            record.zone.id == ownership_record.zone.id && rules.is_about(ownership_record.resource, record.resource)
        };
        let names_cluster =
            identity.whole_cluster().is_some_and(|id| rules.names_as_owner(id, ownership_record.resource));
        if !names_cluster && !going.iter().any(is_its_subject) {
            continue;
        }
        let subjects: Vec<_> = records.iter().filter(is_its_subject).map(|record| record.resource).collect();
        if subjects.iter().all(|subject| decider.found.deletes(&subject.id)) {
            let reason =
                subjects.first().map_or(Reason::NamesClusterAsOwner, |&first| Reason::Describes(first.clone()));
            decider.add_with_parts(ownership_record.resource, Verdict::Part, reason);
            decider
                .found
                .proofs
                .extend(subjects.iter().map(|subject| ownership_record.proved_by(&subject.id, Evidence::Subject)));
        }
    }
}
