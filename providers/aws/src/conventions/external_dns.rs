//! The TXT records in which external-dns notes which records it has made.

use tagsweep_api::{Detail, Host, Resource};

/// What may stand before the name of the record that is meant. OpenShift's operator sets the second.
const PREFIXES: [&str; 2] = ["", "external-dns-"];

/// Whether it is a TXT record that holds nothing but what external-dns writes.
pub fn is_ownership_record(record: &Resource) -> bool {
    let (record_type, values) = parts(record);
    record_type == "TXT" && !values.is_empty() && values.iter().all(|value| has_field(value, "heritage=external-dns"))
}

pub fn has_owner(ownership_record: &Resource, owner: &str) -> bool {
    parts(ownership_record).1.iter().all(|value| has_field(value, &format!("external-dns/owner={owner}")))
}

/// Older releases give both the same name, and newer ones put the record's type before it.
pub fn is_about(ownership_record: &Resource, record: &Resource) -> bool {
    let types: &[&str] = match parts(record) {
        ("A", targets) if is_alias(targets) => &["", "a-", "cname-"],
        ("AAAA", targets) if is_alias(targets) => &["", "aaaa-", "cname-"],
        ("A", _) => &["", "a-"],
        ("AAAA", _) => &["", "aaaa-"],
        ("CNAME", _) => &["", "cname-"],
        _ => &[],
    };
    let Some(before) = ownership_record.name.strip_suffix(&record.name) else { return false };
    PREFIXES.iter().filter_map(|prefix| before.strip_prefix(prefix)).any(|rest| types.contains(&rest))
}

/// The names that the record which this one is about may have. It serves kops, which sets none of the `PREFIXES`.
pub fn names_described_by(ownership_record: &Resource) -> impl Iterator<Item = &str> {
    ["", "a-", "aaaa-", "cname-"].into_iter().filter_map(|prefix| ownership_record.name.strip_prefix(prefix))
}

/// external-dns takes an alias for a CNAME.
fn is_alias(targets: &[Host]) -> bool {
    targets.iter().any(|target| target.name.parse::<std::net::IpAddr>().is_err())
}

fn has_field(value: &Host, field: &str) -> bool {
    value.name.trim_matches('"').split(',').any(|found| found == field)
}

/// A record's type, and its values in lower case.
fn parts(record: &Resource) -> (&str, &[Host]) {
    match &record.detail {
        Detail::Record { record_type, targets } => (record_type, targets),
        _ => ("", &[]),
    }
}

#[cfg(test)]
mod tests {
    use tagsweep_api::{Class, Kind};

    use super::*;

    const TEXT: &str = "\"heritage=external-dns,external-dns/owner=default\"";

    fn record(name: &str, record_type: &str, values: &[&str]) -> Resource {
        static KIND: Kind = Kind::new("record", "DNS", Class::Dns);
        let targets = values.iter().map(|value| crate::elb::host(value)).collect();
        Resource {
            detail: Detail::Record { record_type: record_type.into(), targets },
            ..Resource::new(&KIND, name).named(name)
        }
    }

    #[test]
    fn a_record_with_any_other_text_is_no_ownership_record() {
        assert!(is_ownership_record(&record("app.x.io", "TXT", &[TEXT])));
        assert!(!is_ownership_record(&record("app.x.io", "TXT", &[TEXT, "\"v=spf1 -all\""])));
        assert!(!is_ownership_record(&record("app.x.io", "TXT", &["\"no heritage=external-dns\""])));
    }

    #[test]
    fn an_ownership_record_is_about_the_record_of_its_name_and_type() {
        for (name, record_type, target, expected) in [
            ("app.x.io", "A", "192.0.2.1", true),
            ("a-app.x.io", "A", "192.0.2.1", true),
            ("cname-app.x.io", "A", "lb.example.com", true),
            ("external-dns-cname-app.x.io", "CNAME", "lb.example.com", true),
            ("cname-app.x.io", "A", "192.0.2.1", false),
            ("aaaa-app.x.io", "A", "192.0.2.1", false),
            ("my-app.x.io", "A", "192.0.2.1", false),
            ("app.x.io", "MX", "10 mail.x.io", false),
        ] {
            let described = record("app.x.io", record_type, &[target]);
            assert_eq!(is_about(&record(name, "TXT", &[TEXT]), &described), expected, "{name} {record_type}");
        }
    }
}
