//! Compares the role's privileges with those that the user has on each vCenter's root folder.

use tagsweep_api::{Kind, Lack, Need, PermissionCheck, Rights};

use crate::api::xml::value;
use crate::api::{Client, Fault, Request, Result};
use crate::kinds;
use crate::permissions::role;
use crate::vcenter::VCenter;

const METHOD: &str = "FetchUserPrivilegeOnEntities";
const LIMITS: [&str; 1] = ["vCenter was asked about its root folder. That does not tell whether the role propagates, \
                            nor what is granted or withheld further down."];

pub async fn check(vcenters: &[VCenter], rights: Rights) -> Result<PermissionCheck> {
    let wanted: Vec<String> = serde_json::from_value(role(rights)["privileges"].take()).expect("it is a list of names");
    let mut lacks = Vec::new();
    for vcenter in vcenters {
        let granted = granted(&vcenter.client).await?;
        for privilege in wanted.iter().filter(|privilege| !granted.contains(privilege)) {
            let name = if vcenters.len() > 1 { format!("{privilege} on {}", vcenter.name) } else { privilege.clone() };
            lacks.extend(needs_of(privilege).into_iter().map(|need| Lack::missing(&name, need)));
        }
    }
    Ok(PermissionCheck::new(wanted.len() * vcenters.len(), lacks, &LIMITS))
}

/// This method takes the user's name, where `HasPrivilegeOnEntity` would take the key of a session.
async fn granted(client: &Client) -> Result<Vec<String>> {
    let manager = client.managers.authorization.as_ref().ok_or(Fault::incomplete(METHOD, "authorizationManager"))?;
    let arguments = [client.managers.root_folder.as_element("entities"), value("userName", client.user())];
    let reply = client.call(&Request::core(METHOD, manager, arguments)).await?;
    let of_root = reply.at("returnval").ok_or(Fault::incomplete(METHOD, "result"))?;
    Ok(of_root.all("privileges").map(|privilege| privilege.text.clone()).collect())
}

fn needs_of(privilege: &str) -> Vec<Need> {
    let delete = |kind: &Kind| Need::Delete(kind.name);
    match privilege {
        "Cns.Searchable" | "StorageProfile.View" => vec![Need::Read],
        "Datastore.FileManagement" => vec![delete(&kinds::VOLUME)],
        "Folder.Delete" => vec![delete(&kinds::FOLDER)],
        "Global.ManageCustomFields" | "Global.SetCustomField" | "InventoryService.Tagging.EditTag" => vec![Need::Tag],
        "Host.Inventory.EditCluster" => vec![Need::DeleteRare(kinds::GROUP.name), Need::DeleteRare(kinds::RULE.name)],
        "InventoryService.Tagging.DeleteCategory" => vec![delete(&kinds::CATEGORY)],
        "InventoryService.Tagging.DeleteTag" => vec![delete(&kinds::TAG)],
        "StorageProfile.Update" => vec![delete(&kinds::POLICY)],
        _ if privilege.starts_with("VirtualMachine.") => vec![delete(&kinds::MACHINE)],
        _ => vec![delete(&kinds::OTHER)],
    }
}
