//! vCenters' names, and the `vsphere` part of `metadata.json`.

use serde_json::{Value, json};
use tagsweep_api::Access;
use tagsweep_api::conventions::{Field, FieldSource, InputConventions, Recovered, Section, TagConventions, TagMap};
use tagsweep_api::json::Object;

use super::VsphereConventions;
use crate::address::Address;
use crate::login::NamedVCenter;

/// Stands between the names of several vCenters, which together are one account.
pub const VCENTER_SEPARATOR: &str = ",";
const LONGEST_INFRA_ID: usize = 128;

impl InputConventions for VsphereConventions {
    fn name(&self) -> &'static str {
        "vsphere"
    }

    fn check_region(&self, _text: &str) -> Result<String, String> {
        Err("cannot be used, since a vCenter is always searched whole".into())
    }

    fn check_account(&self, text: &str) -> Result<String, String> {
        // A comma before an `@` is part of a password.
        let each = if text.contains('@') { vec![text] } else { text.split(VCENTER_SEPARATOR).collect() };
        let names: Result<Vec<_>, _> = each.into_iter().map(|one| Address::parse(one).map(|(it, _)| it.name)).collect();
        Ok(names?.join(VCENTER_SEPARATOR))
    }

    /// Almost any word could be a host's name.
    fn looks_like_account(&self, text: &str) -> bool {
        text.contains('.') && self.check_account(text).is_ok()
    }

    fn file_names_account(&self) -> bool {
        true
    }

    fn read_section(&self, section: &Object, infra_id: Option<&str>) -> Result<Section, String> {
        let infra_id = infra_id.ok_or("infraID is missing or empty, and nothing else names a cluster on vSphere")?;
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        if infra_id.len() > LONGEST_INFRA_ID || !infra_id.bytes().all(is_allowed) {
            return Err(format!("infraID, \"{infra_id:.80}\", is not an infra ID: letters, digits and dashes"));
        }
        NamedVCenter::in_section(section)?;
        let identifier = self.marks(infra_id).into_iter().map(|mark| TagMap::from([(mark.key, mark.value)])).collect();
        Ok(Section::new(Access::in_region(""), identifier, None))
    }

    fn write_section(&self, cluster: Recovered<'_>) -> Value {
        without_logins(cluster.account.split(VCENTER_SEPARATOR))
    }

    fn section_to_save(&self, section: &Object) -> Option<Value> {
        Some(without_logins(NamedVCenter::in_section(section).ok()?.iter().map(|named| named.address.name.as_str())))
    }

    fn section_fields(&self) -> &'static [Field] {
        &[
            Field { name: "VCenters", source: FieldSource::Account },
            Field {
                name: "password",
                source: FieldSource::NotRecovered(
                    "a destroy logs in with the GOVC_ variables, if GOVC_URL is that vCenter",
                ),
            },
        ]
    }
}

fn without_logins<'a>(vcenters: impl Iterator<Item = &'a str>) -> Value {
    json!({"VCenters": Vec::from_iter(vcenters.map(|name| json!({"vCenter": name, "username": "", "password": ""})))})
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_plan_has_every_vcenter_and_no_login() {
        let file = r#"{"VCenters": [{"vCenter": "me:hunter2@a"}, {"vCenter": "b", "password": "hunter2"}]}"#;
        let saved = VsphereConventions.section_to_save(&Object::parse(file).unwrap()).unwrap();
        assert_eq!(saved, without_logins(["a", "b"].into_iter()));
        assert!(
            VsphereConventions.read_section(&Object::parse(&saved.to_string()).unwrap(), Some("demo-569wj")).is_ok()
        );
    }

    #[test]
    fn an_account_is_one_vcenter_or_several() {
        assert_eq!(VsphereConventions.check_account("https://A/sdk, b:443").unwrap(), "a,b");
        assert_eq!(VsphereConventions.check_account("me:x,y@a").unwrap(), "a");
    }
}
