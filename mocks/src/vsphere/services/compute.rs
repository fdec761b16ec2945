//! A compute cluster's groups and rules.

use super::machines::as_task;
use super::properties::value;
use super::this;
use crate::common::{Failure, Key, Xml, xml};
use crate::vsphere::wire::soap::invalid_request;
use crate::vsphere::wire::{Reply, Request};
use crate::vsphere::world::wait;
use crate::vsphere::{Kind, World};

/// Its `configurationEx`.
pub fn configuration(world: &World, cluster: Key) -> Xml {
    let (mut rules, mut groups) = (xml![], xml![]);
    for key in world.children(cluster) {
        let it = &world[key];
        let name = xml!["name" => it.name];
        match it.kind {
            Kind::Rule => {
                let rule = xml!["key" => it.wire_id, "enabled" => true]
                    .and(name)
                    .maybe("vmGroupName", it.uses.map(|group| &world[group].name))
                    .maybe("affineHostGroupName", it.members.first().map(|&hosts| &world[hosts].name));
                rules = rules.typed("rule", "ClusterVmHostRuleInfo", rule);
            }
            Kind::VmGroup => {
                let members = it.members.iter().map(|&vm| &world[vm]).filter(|vm| vm.exists());
                let group = members.fold(name, |group, vm| group.reference("vm", "VirtualMachine", &vm.wire_id));
                groups = groups.typed("group", "ClusterVmGroup", group);
            }
            _ => groups = groups.typed("group", "ClusterHostGroup", name.reference("host", "HostSystem", "host-9")),
        }
    }
    value("ClusterConfigInfoEx", xml![].node("drsConfig", xml!["enabled" => true]).and(rules).and(groups))
}

/// Removes groups and rules. One that does not exist fails the whole task.
pub fn reconfigure(world: &mut World, request: &Request) -> Result<Reply, Failure> {
    let cluster = this(world, request, &["ClusterComputeResource"])?;
    let mut paths = Vec::new();
    for (list, noun) in [("spec/rulesSpec", "rule"), ("spec/groupSpec", "group")] {
        for change in request.method.all(list) {
            if change.text("operation") != "remove" {
                return Err(invalid_request("A group or rule can only be removed."));
            }
            paths.push(format!("{}/{noun}/{}", world[cluster].wire_id, change.text("removeKey")));
        }
    }
    as_task(world, request, |world, task| {
        let named: Option<Vec<Key>> = paths.iter().map(|path| world.find(request.vcenter, path)).collect();
        let named =
            named.ok_or_else(|| Failure::new("InvalidArgument", "A specified parameter was not correct: removeKey"))?;
        let going = if request.method.is_true("modify") { named } else { world.children(cluster) };
        going.into_iter().for_each(|key| world.delete_at_once(key));
        Ok(world.start_task(task, cluster, wait::RECONFIGURE, |_| {}))
    })
}
