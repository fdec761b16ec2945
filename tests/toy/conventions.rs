//! How clusters label and name things in the toy cloud. A label has only lower case, digits and dashes.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use tagsweep_api::conventions::{
    ExactName, Field, FieldSource, InputConventions, Maker, NameConventions, NounConventions, Nouns, OWNED, OwnTag,
    Reaping, Recovered, Section, StructureConventions, Tag, TagConventions, TagMap,
};
use tagsweep_api::json::Object;
use tagsweep_api::{Access, Kind, Resource};

use crate::provider::{FOLDER, Ip, KINDS, NETWORK};

/// How a cluster's label begins. The infra ID follows.
const CLUSTER: &str = "toy-cluster-";
/// A time in UTC, as a label can hold it.
const TIME: &str = "%Y-%m-%d-%H-%M-%S";
const TOYCTL: Maker = Maker::tool("toyctl", "toyctl");

/// The toy's conventions.
pub struct ToyConventions;

impl TagConventions for ToyConventions {
    fn marks(&self, infra_id: &str) -> Vec<Tag> {
        vec![Tag::new(format!("{CLUSTER}{infra_id}"), OWNED)]
    }

    fn cluster_of_key<'a>(&self, key: &'a str) -> Option<&'a str> {
        key.strip_prefix(CLUSTER).filter(|id| !id.is_empty())
    }

    fn key_prefixes(&self) -> Vec<String> {
        vec![CLUSTER.into()]
    }

    fn own_key(&self, tag: OwnTag) -> String {
        format!("tagsweep-{}", tag.name())
    }

    fn expiry_key(&self) -> &'static str {
        "expires"
    }

    fn write_time(&self, time: Timestamp) -> String {
        time.strftime(TIME).to_string()
    }

    fn read_time(&self, value: &str) -> Option<Timestamp> {
        TimeZone::UTC.to_timestamp(DateTime::strptime(TIME, value).ok()?).ok()
    }

    /// `AT-CREATED-EXPIRED-MAKER`, with each time in seconds since 1970, or empty.
    fn write_reaping(&self, reaping: &Reaping) -> String {
        let seconds = |time: Option<Timestamp>| time.map(|time| time.as_second().to_string()).unwrap_or_default();
        let times = [Some(reaping.at), reaping.created, reaping.expired].map(seconds);
        format!("{}-{}", times.join("-"), reaping.maker.name())
    }

    fn read_reaping(&self, value: &str, makers: &[Maker]) -> Option<Reaping> {
        let time = |seconds: &str| Timestamp::from_second(seconds.parse().ok()?).ok();
        let [at, created, expired, made_by] = value.splitn(4, '-').collect::<Vec<_>>()[..] else { return None };
        let maker = *makers.iter().find(|maker| maker.name() == made_by)?;
        Some(Reaping::new(time(at)?, maker, time(created), time(expired)))
    }
}

impl NameConventions for ToyConventions {
    fn makers(&self) -> &'static [Maker] {
        &[TOYCTL, Maker::OPENSHIFT, Maker::UNKNOWN]
    }

    fn maker_of(&self, _infra_id: &str, own: &[Arc<Resource>], _global: &mut dyn Iterator<Item = &Resource>) -> Maker {
        let is_named = |maker: &Maker| own.iter().any(|resource| resource.tag("made-by") == Some(maker.name()));
        self.makers().iter().copied().find(is_named).unwrap_or(Maker::UNKNOWN)
    }

    /// A network cannot have labels.
    fn proving_names(&self, infra_id: &str) -> Vec<ExactName> {
        vec![ExactName { kind: &NETWORK, name: format!("{infra_id}-net") }]
    }
}

impl StructureConventions for ToyConventions {
    fn kinds(&self) -> Vec<&'static Kind> {
        KINDS.into()
    }

    fn is_container(&self, resource: &Resource) -> bool {
        *resource.kind == FOLDER
    }

    fn addresses(&self, resource: &Resource) -> Vec<String> {
        Vec::from_iter(resource.handle::<Ip>().map(|ip| ip.0.clone()))
    }
}

impl InputConventions for ToyConventions {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn check_region(&self, text: &str) -> Result<String, String> {
        one_word(text).ok_or_else(|| "is not a region's name, such as north".into())
    }

    fn check_account(&self, text: &str) -> Result<String, String> {
        one_word(text).ok_or_else(|| "is not a project's name, such as sandbox".into())
    }

    /// The section has no identifier: the infra ID is the whole identity.
    fn read_section(&self, toy: &Object, infra_id: Option<&str>) -> Result<Section, String> {
        toy.checked("project", |text| self.check_account(text))?.ok_or("the field toy.project is missing")?;
        let region = toy.checked("region", |text| self.check_region(text))?.ok_or("the field toy.region is missing")?;
        let marks = self.marks(infra_id.ok_or("the field infraID is missing")?);
        let identifier = marks.into_iter().map(|mark| TagMap::from([(mark.key, mark.value)])).collect();
        Ok(Section::new(Access::in_region(region), identifier, None))
    }

    fn write_section(&self, cluster: Recovered<'_>) -> Value {
        json!({"project": cluster.account, "region": cluster.region})
    }

    fn section_fields(&self) -> &'static [Field] {
        &[
            Field { name: "project", source: FieldSource::Account },
            Field { name: "region", source: FieldSource::Region },
        ]
    }
}

impl NounConventions for ToyConventions {
    fn nouns(&self) -> Nouns {
        let mut nouns = Nouns::default();
        nouns.cloud = "Toy Cloud";
        nouns.account = "project";
        nouns.tag = "label";
        nouns.tagged = "labelled";
        nouns.machine = "server";
        nouns.container = "folder";
        nouns
    }
}

fn one_word(text: &str) -> Option<String> {
    (!text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase())).then(|| text.to_owned())
}
