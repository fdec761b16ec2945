//! Parameters in Systems Manager's Parameter Store. Their values are never read.

use aws_sdk_ssm::types::{ParameterMetadata, ParameterStringFilter, ResourceTypeForTagging, Tag};

use crate::arn::name_in;
use crate::handler::prelude::*;
use crate::handler::{built, tag_map};
use crate::lookup::{ArnPage, Lookup, QUICK_PAGE, SearchTerms};

/// Handles the kind `parameter`.
pub struct Parameter;

pub static TYPE: ResourceType = ResourceType::rare(Kind::new("parameter", "SSM", Class::Data), "ssm:parameter")
    .gone_codes(&["ParameterNotFound", "InvalidResourceId"]);

const PARAMETER: ResourceTypeForTagging = ResourceTypeForTagging::Parameter;

#[async_trait]
impl Handler for Parameter {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn delete(&self, client: &DeleteClient<'_>, parameter: &Resource) -> Result<Outcome> {
        send!(client, ssm.delete_parameter().name(&parameter.name)).map(done)
    }
}

#[async_trait]
impl Lookup for Parameter {
    /// Filters are ANDed, so one call can ask for only one of the cluster's tags.
    async fn search(&self, client: &RegionClient, terms: SearchTerms<'_>, token: Option<String>) -> Result<ArnPage> {
        let filters = terms.search.marks.first().map(|(key, value)| {
            vec![built(ParameterStringFilter::builder().key(format!("tag:{key}")).values(value).build())]
        });
        let page = send!(
            client,
            ssm.describe_parameters().set_parameter_filters(filters).max_results(QUICK_PAGE).set_next_token(token)
        )?;
        Ok(ArnPage {
            items: page.parameters().iter().map(|listed| arn_of(client, listed)).collect(),
            next: page.next_token,
        })
    }

    async fn list_all(&self, client: &RegionClient, _: &Search) -> Result<Vec<String>> {
        let listed = pages!(client, ssm.describe_parameters().max_results(50), |page| page.parameters)?;
        Ok(listed.iter().map(|listed| arn_of(client, listed)).collect())
    }

    /// An ARN drops the slash with which a name may begin. A name that has other slashes always begins with one.
    async fn read(&self, client: &RegionClient, arn: &str) -> Result<Option<Resource>> {
        let path = name_in(arn);
        if !path.contains('/') {
            match read_named(client, arn, path).await {
                Err(fault) if fault.has_code(TYPE.gone_codes) => {}
                read => return read.map(Some),
            }
        }
        read_named(client, arn, &format!("/{path}")).await.map(Some)
    }

    async fn change_tag(&self, client: &RegionClient, parameter: &Resource, change: TagChange<'_>) -> Result {
        let (name, tag) = (&*parameter.name, built(Tag::builder().key(change.key).value(change.value).build()));
        match change.action {
            TagAction::Add => {
                send!(client, ssm.add_tags_to_resource().resource_type(PARAMETER).resource_id(name).tags(tag)).map(drop)
            }
            TagAction::Remove => send!(
                client,
                ssm.remove_tags_from_resource().resource_type(PARAMETER).resource_id(name).tag_keys(change.key)
            )
            .map(drop),
        }
    }
}

async fn read_named(client: &RegionClient, arn: &str, name: &str) -> Result<Resource> {
    let tags = send!(client, ssm.list_tags_for_resource().resource_type(PARAMETER).resource_id(name))?.tag_list;
    let tags = tag_map(tags.into_iter().flatten().map(|tag| (tag.key, tag.value)));
    Ok(Resource::new(&TYPE.kind, arn).named(name).tagged(tags))
}

fn arn_of(client: &RegionClient, listed: &ParameterMetadata) -> String {
    client.arn("ssm", &format!("parameter/{}", listed.name().unwrap_or_default().trim_start_matches('/')))
}
