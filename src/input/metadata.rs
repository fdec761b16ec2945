//! The installer's `metadata.json`.

use std::path::Path;

use tagsweep_api::{Access, Endpoint};

use super::file::{self, MEBIBYTE};
use super::json::Json;
use crate::failure::{self, Failure};
use crate::identity::{Identity, TagMap, is_placeholder};
use crate::ownership::Target;

pub const FILE_NAME: &str = "metadata.json";

const OTHER_PLATFORMS: [&str; 12] = [
    "azure",
    "gcp",
    "vsphere",
    "openstack",
    "ibmcloud",
    "baremetal",
    "ovirt",
    "powervc",
    "powervs",
    "nutanix",
    "libvirt",
    "alibabacloud",
];

#[derive(Debug)]
pub struct Metadata {
    pub(crate) target: Target,
    pub(crate) access: Access,
}

impl Metadata {
    /// `path` is the file, its directory, or `-`.
    pub fn read(path: &Path) -> failure::Result<Metadata> {
        let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
        let bytes = file::read(&path, MEBIBYTE).map_err(|failure| match path.exists() || path == Path::new("-") {
            true => failure,
            false => {
                failure.remedy("If the file is lost, use `tagsweep destroy --cluster NAME` or `tagsweep recover NAME`.")
            }
        })?;
        Metadata::parse(&bytes).map_err(|why| Failure::bad_input(format!("{}: {why}", file::name(&path))))
    }

    pub fn parse(bytes: &[u8]) -> Result<Metadata, String> {
        let root = Json::parse(&file::decode(bytes).map_err(|why| format!("it {why}"))?)?;
        let Some(aws) = root.field("aws")? else {
            let platform = OTHER_PLATFORMS.iter().find(|name| root.field(name).is_ok_and(|section| section.is_some()));
            return Err(platform.map_or("the field aws is missing".into(), |name| {
                format!("the platform {name} is not supported yet; only aws is")
            }));
        };
        let region = checked(aws, "aws.region", super::region)?.ok_or("the field aws.region is missing or empty")?;
        let maps = aws.list("aws.identifier")?.ok_or("the field aws.identifier is missing")?;
        let maps = maps
            .iter()
            .enumerate()
            .map(|(n, map)| tags(map).map_err(|why| format!("entry {} of aws.identifier {why}", n + 1)));
        let filled_in = |text: &str| match is_placeholder(text) {
            true => Err("is a variable or placeholder that was never filled in".into()),
            false => Ok(text.to_owned()),
        };
        let stated = checked(&root, "infraID", filled_in)?;
        let identity = Identity::new(maps.collect::<Result<_, _>>()?, stated.as_deref());

        let mut target =
            Target::new(identity.map_err(|why| format!("aws.identifier {why}"))?, vec![region.as_str().into()]);
        target.name = root.text("clusterName")?.map(str::to_owned);
        target.domain = checked(aws, "aws.clusterDomain", super::domain)?;
        let mut access = Access::in_region(region);
        access.zone_role = checked(aws, "aws.hostedZoneRole", super::role)?;
        access.endpoints =
            aws.list("aws.serviceEndpoints")?.into_iter().flatten().map(endpoint).collect::<Result<_, _>>()?;
        Ok(Metadata { target, access })
    }
}

fn checked(parent: &Json, path: &str, check: fn(&str) -> Result<String, String>) -> Result<Option<String>, String> {
    parent.text(path)?.map(|text| check(text).map_err(|why| format!("{path}, \"{text:.80}\", {why}"))).transpose()
}

fn tags(map: &Json) -> Result<TagMap, String> {
    let Json::Object(pairs) = map else { return Err("must be an object of tags, such as {\"KEY\": \"owned\"}".into()) };
    let mut tags = TagMap::new();
    for (key, value) in pairs {
        let Json::Text(value) = value else { return Err(format!("must give {key:.128} a string as its value")) };
        if tags.insert(key.clone(), value.clone()).is_some_and(|other| other != *value) {
            return Err(format!("gives {key:.128} twice, with different values"));
        }
    }
    Ok(tags)
}

fn endpoint(entry: &Json) -> Result<Endpoint, String> {
    let field = |path| entry.text(path)?.ok_or_else(|| format!("the field {path} is missing"));
    let (service, url) = (field("aws.serviceEndpoints.name")?, field("aws.serviceEndpoints.url")?);
    // The installer takes a URL without a scheme.
    let url = if url.contains("://") { url.to_owned() } else { format!("https://{url}") };
    let usable = url::Url::parse(&url).is_ok_and(|parsed| {
        ["http", "https"].contains(&parsed.scheme())
            && parsed.username().is_empty()
            && parsed.password().is_none()
            && parsed.query().is_none()
    });
    if !usable || is_placeholder(&url) {
        return Err(format!(
            "aws.serviceEndpoints.url for {service:.80} must be an http or https URL, with no user or query"
        ));
    }
    Ok(Endpoint { service: service.to_owned(), url })
}
