//! VM groups and VM-host rules, which are written in the configuration of a compute cluster.

use crate::api::xml::{Element, ObjectRef, group, value};
use crate::api::{Client, Fault, Object, Request, Result, Wanted};

pub const WANTED: Wanted = Wanted { object_type: "ClusterComputeResource", paths: &["configurationEx"] };

/// The groups and rules of one compute cluster.
pub struct ComputeCluster {
    pub object: ObjectRef,
    pub groups: Vec<Group>,
    pub rules: Vec<Rule>,
}

/// A group of virtual machines.
pub struct Group {
    pub name: String,
    pub machines: Vec<ObjectRef>,
}

/// A rule that refers to groups of virtual machines.
pub struct Rule {
    pub key: String,
    pub name: String,
    /// The group that it keeps on, or off, certain hosts. Empty for another sort of rule.
    pub pinned_group: String,
    /// Every group that it refers to.
    pub groups: Vec<String>,
}

impl ComputeCluster {
    pub fn of(object: &Object) -> Result<ComputeCluster> {
        let all = object.items("configurationEx")?;
        let groups = all.iter().filter(|it| it.name == "group" && it.schema_type == "ClusterVmGroup").map(|it| Group {
            name: it.text_at("name").into(),
            machines: it.all("vm").map(Element::as_ref_to_object).collect(),
        });
        let rules = all.iter().filter(|it| it.name == "rule").map(|it| {
            let groups = ["vmGroupName", "vmGroup", "dependsOnVmGroup"].into_iter().filter_map(|field| it.at(field));
            Rule {
                key: it.text_at("key").into(),
                name: it.text_at("name").into(),
                pinned_group: it.text_at("vmGroupName").into(),
                groups: groups.map(|group| group.text.clone()).collect(),
            }
        });
        Ok(ComputeCluster { object: object.reference(), groups: groups.collect(), rules: rules.collect() })
    }

    /// The machines in the group of this name.
    pub fn members_of(&self, group: &str) -> &[ObjectRef] {
        self.groups.iter().find(|found| found.name == group).map_or(&[], |found| &found.machines)
    }

    /// Only a new listing can tell whose a new member is.
    fn check_members(&self, group: &str, listed: &[ObjectRef]) -> Result {
        match self.members_of(group).iter().find(|machine| !listed.contains(machine)) {
            Some(new) => Err(Fault::in_use(format!("{} has joined the group since it was listed", new.id))),
            None => Ok(()),
        }
    }

    async fn read(client: &Client, object: &ObjectRef) -> Result<ComputeCluster> {
        ComputeCluster::of(&client.read_one(object, WANTED).await?)
    }
}

/// `listed` are the machines that the group held when it was found to be the cluster's.
pub async fn delete_group(client: &Client, object: &ObjectRef, name: &str, listed: &[ObjectRef]) -> Result {
    let is_there = |now: &ComputeCluster| {
        if let Some(rule) = now.rules.iter().find(|rule| rule.groups.iter().any(|group| group == name)) {
            return Err(Fault::in_use(format!("the rule {} refers to it", rule.name)));
        }
        now.check_members(name, listed)?;
        Ok(now.groups.iter().any(|group| group.name == name))
    };
    remove(client, object, removal("groupSpec", value("removeKey", name).typed("xsd:string")), is_there).await
}

/// The same for the rule that has a group's name. The name is compared too, since a key may be given out again.
pub async fn delete_rule(client: &Client, object: &ObjectRef, key: &str, name: &str, listed: &[ObjectRef]) -> Result {
    let is_there = |now: &ComputeCluster| {
        now.check_members(name, listed)?;
        Ok(now.rules.iter().any(|rule| rule.key == key && rule.name == name))
    };
    remove(client, object, removal("rulesSpec", value("removeKey", key).typed("xsd:int")), is_there).await
}

fn removal(field: &str, key: Element) -> Element {
    group(field, [value("operation", "remove"), key])
}

async fn remove(
    client: &Client,
    object: &ObjectRef,
    removal: Element,
    is_there: impl Fn(&ComputeCluster) -> Result<bool>,
) -> Result {
    let slot = client.slot_for_task().await;
    if !is_there(&ComputeCluster::read(client, object).await?)? {
        return Ok(());
    }
    // Without `modify`, all that the specification leaves out would be reset.
    let arguments = [group("spec", [removal]).typed("ClusterConfigSpecEx"), value("modify", true)];
    match client.run(slot, &Request::core("ReconfigureComputeResource_Task", object, arguments)).await {
        // No one fault says that somebody else has removed it first.
        Err(fault) if is_there(&ComputeCluster::read(client, object).await?)? => Err(fault),
        _ => Ok(()),
    }
}
