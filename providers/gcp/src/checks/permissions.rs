//! Asks Resource Manager which of the custom role's permissions the caller has on the project.

use http::Method;
use serde::Deserialize;
use serde_json::json;
use tagsweep_api::{Lack, PermissionCheck, Rights};

use super::needs;
use crate::api::{Request, Result, Service};
use crate::permissions::custom_role;
use crate::project::Project;

/// Google refuses a call that asks about more.
const MOST_IN_A_CALL: usize = 100;
/// A project's owners and editors get these from each bucket's own policy, so the project's answer lacks them.
const OFTEN_ON_BUCKETS: [&str; 4] =
    ["storage.buckets.get", "storage.buckets.update", "storage.objects.delete", "storage.objects.list"];
const LIMITS: [&str; 1] = ["Google was asked about the project as a whole. That leaves out grants and conditions on \
                            single resources, and a shared VPC's host project."];

/// Those of the permissions asked about that the caller has.
#[derive(Deserialize)]
struct Granted {
    #[serde(default)]
    permissions: Vec<String>,
}

pub async fn check(project: &Project, rights: Rights) -> Result<PermissionCheck> {
    let (looking, wanted) = (permissions(Rights::ReadOnly), permissions(rights));
    let path = format!("projects/{}:testIamPermissions", project.id);
    let request = Request::new(Service::ResourceManager, Method::POST, "projects.testIamPermissions", path);

    let mut granted = Vec::new();
    for some in wanted.chunks(MOST_IN_A_CALL) {
        let question = request.clone().body(json!({"permissions": some}));
        granted.extend(project.client.call::<Granted>(&question).await?.permissions);
    }
    let lack = |permission: &String| {
        let need = needs::of(project, permission, looking.contains(permission));
        if OFTEN_ON_BUCKETS.contains(&permission.as_str()) {
            Lack::in_doubt(permission, need, "the project does not grant it, but a bucket's own policy may")
        } else {
            Lack::missing(permission, need)
        }
    };
    let lacks = wanted.iter().filter(|permission| !granted.contains(permission)).map(lack).collect();
    Ok(PermissionCheck::new(wanted.len(), lacks, &LIMITS))
}

fn permissions(rights: Rights) -> Vec<String> {
    serde_json::from_value(custom_role(rights)["includedPermissions"].take()).expect("it is a list of names")
}
