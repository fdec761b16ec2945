//! Storage policies.

use jiff::Timestamp;

use crate::api::xml::{ObjectRef, group, value};
use crate::api::{Client, Fault, Request, Result, Service};

/// A storage policy, as it was read.
pub struct Policy {
    pub id: String,
    pub name: String,
    pub created: Option<Timestamp>,
}

pub async fn list(client: &Client) -> Result<Vec<Policy>> {
    let manager = manager(client).await?;
    let wanted = [group("resourceType", [value("resourceType", "STORAGE")]), value("profileCategory", "REQUIREMENT")];
    let ids = client.call(&Request::soap(Service::Policies, "PbmQueryProfile", &manager, wanted)).await?.children;
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let ids = ids.iter().map(|id| group("profileIds", [value("uniqueId", id.text_at("uniqueId"))]));
    let contents = client.call(&Request::soap(Service::Policies, "PbmRetrieveContent", &manager, ids)).await?;
    let policies = contents.all("returnval").map(|policy| Policy {
        id: policy.text_at("profileId/uniqueId").into(),
        name: policy.text_at("name").into(),
        created: policy.text_at("creationTime").parse().ok().filter(|date: &Timestamp| date.as_second() > 0),
    });
    Ok(policies.collect())
}

/// A refusal comes inside a successful reply.
pub async fn delete(client: &Client, id: &str) -> Result {
    let arguments = [group("profileId", [value("uniqueId", id)])];
    let request = Request::soap(Service::Policies, "PbmDelete", &manager(client).await?, arguments);
    let refusal = match client.call(&request).await {
        Ok(response) => response.at("returnval/fault").map(|fault| Fault::of_localized(request.action, fault)),
        Err(fault) => Some(fault),
    };
    match refusal {
        // No one fault says that somebody else has deleted it first.
        Some(fault) if list(client).await?.iter().any(|policy| policy.id == id) => Err(fault),
        _ => Ok(()),
    }
}

async fn manager(client: &Client) -> Result<ObjectRef> {
    let instance = ObjectRef::new("PbmServiceInstance", "ServiceInstance");
    let request = Request::soap(Service::Policies, "PbmRetrieveServiceContent", &instance, []);
    let content = client.call(&request).await?;
    let manager = content.at("returnval/profileManager").ok_or_else(|| Fault::incomplete(request.action, "manager"))?;
    Ok(manager.as_ref_to_object())
}
