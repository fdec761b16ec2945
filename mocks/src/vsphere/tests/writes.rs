//! What writes do, and what the audit makes of them.

use std::time::Duration;

use serde_json::{Value, json};

use super::{CNS, CORE, Client, VOLUMES, short, small, spec};
use crate::vsphere::{Cluster, ClusterSpec, Kind, OnDestroy};

fn removal(file_operation: &str) -> String {
    format!(
        r#"<spec><deviceChange><operation>remove</operation>{file_operation}
        <device xsi:type="VirtualDisk"><key>2001</key><capacityInKB>1</capacityInKB></device></deviceChange></spec>"#
    )
}

async fn destroy_vms_and_folder(client: &Client, cluster: &Cluster) {
    for vm in [&cluster.masters[0], &cluster.workers[0], &cluster.templates[0]] {
        client.destroy_vm(vm).await;
    }
    client.task(CORE, "Destroy_Task", ("Folder", short(&cluster.folders[0])), "").await;
}

async fn delete_category(client: &Client, cluster: &Cluster) {
    client.rest("DELETE", &format!("tagging/category/id:{}", short(&cluster.categories[0])), Value::Null).await;
}

#[tokio::test(start_paused = true)]
async fn only_the_right_order_removes_a_cluster() {
    let (client, cluster) = small(spec()).await;
    let before = client.sim.snapshot();
    assert_eq!(client.on_vm("Destroy_Task", &cluster.workers[0], "").await, "InvalidPowerState");
    assert_eq!(client.delete_volume(&cluster.volumes[0]).await, "ResourceInUse");
    assert_eq!(client.delete_policy(&cluster.policies[0]).await, "PbmResourceInUse");

    destroy_vms_and_folder(&client, &cluster).await;
    assert_eq!(client.delete_volume(&cluster.volumes[0]).await, "");
    assert_eq!(client.delete_policy(&cluster.policies[0]).await, "");
    delete_category(&client, &cluster).await;
    let audit = client.sim.audit(&before, &[&cluster]);
    assert!(audit.is_clean(), "{audit}");
}

#[tokio::test(start_paused = true)]
async fn a_kept_volume_needs_its_policy_tag_and_category() {
    let (client, cluster) = small(spec()).await;
    client.sim.with(|world| world.keep(&cluster.volumes[0]));
    let before = client.sim.snapshot();
    destroy_vms_and_folder(&client, &cluster).await;
    assert!(client.sim.audit(&before, &[&cluster]).is_clean());
    delete_category(&client, &cluster).await;
    assert_eq!(client.sim.audit(&before, &[&cluster]).harmed.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_folder_takes_a_stranger_along() {
    let (client, cluster) = small(spec()).await;
    let stranger = client.sim.with(|world| world.add_stranger_in_subfolder(&cluster));
    let before = client.sim.snapshot();
    destroy_vms_and_folder(&client, &cluster).await;
    assert!(client.sim.audit(&before, &[&cluster]).harmed.iter().any(|item| item.id == stranger));
}

#[tokio::test(start_paused = true)]
async fn only_a_plain_detach_saves_a_borrowed_disk() {
    for (change, survives) in [(None, false), (Some("<fileOperation>destroy</fileOperation>"), false), (Some(""), true)]
    {
        let (client, cluster) = small(spec()).await;
        let (node, before) = (&cluster.masters[0], client.sim.snapshot());
        client.sim.with(|world| world.add_borrowed_disk(node));
        if let Some(change) = change {
            assert_eq!(client.on_vm("ReconfigVM_Task", node, &removal(change)).await, "");
        }
        client.destroy_vm(node).await;
        assert_eq!(client.sim.audit(&before, &[&cluster]).is_harmless(), survives);
    }
}

#[tokio::test(start_paused = true)]
async fn a_template_a_snapshot_and_a_running_task_refuse_changes() {
    let (client, cluster) = small(spec()).await;
    let node = &cluster.workers[0];
    client.sim.with(|world| world.add_snapshot(node));
    assert_eq!(client.on_vm("ReconfigVM_Task", node, &removal("")).await, "InvalidDeviceSpec");
    assert_eq!(client.on_vm("PowerOffVM_Task", &cluster.templates[0], "").await, "NotSupported");
    client.soap(CORE, "PowerOffVM_Task", ("VirtualMachine", short(node)), "").await;
    assert_eq!(client.on_vm("Destroy_Task", node, "").await, "TaskInProgress");
}

#[tokio::test(start_paused = true)]
async fn a_volume_may_be_listed_after_its_disk_has_gone() {
    let (client, cluster) = small(ClusterSpec { on_destroy: OnDestroy::Goes, ..spec() }).await;
    client.sim.with(|world| world.set_volume_lag(Duration::from_secs(60)));
    client.destroy_vm(&cluster.workers[0]).await;
    assert_eq!(client.soap(CNS, "CnsQueryVolume", VOLUMES, "<filter/>").await.all("returnval/volumes").len(), 1);
    assert_eq!(client.delete_volume(&cluster.volumes[0]).await, "NotFound");
}

#[tokio::test(start_paused = true)]
async fn a_reconfigure_without_modify_resets_all_groups_and_rules() {
    for modify in [true, false] {
        let (client, cluster) = small(ClusterSpec { has_host_groups: true, ..spec() }).await;
        let (before, group) = (client.sim.snapshot(), &cluster.groups[0]);
        let arguments = format!(
            r#"<spec xsi:type="ClusterConfigSpecEx"><groupSpec><operation>remove</operation>
            <removeKey xsi:type="xsd:string">{}</removeKey></groupSpec></spec><modify>{modify}</modify>"#,
            short(group)
        );
        let compute = ("ClusterComputeResource", group.split('/').nth(1).unwrap());
        assert_eq!(client.task(CORE, "ReconfigureComputeResource_Task", compute, &arguments).await, "");
        let audit = client.sim.audit(&before, &[&cluster]);
        assert_eq!(audit.harmed.iter().any(|item| item.kind == Kind::HostGroup), !modify);
    }
}

#[tokio::test(start_paused = true)]
async fn marks_are_custom_attributes_and_lines_of_a_description() {
    let (client, cluster) = small(spec()).await;
    let (before, manager) = (client.sim.snapshot(), ("CustomFieldsManager", "CustomFieldsManager"));
    let field = client.soap(CORE, "AddCustomFieldDef", manager, "<name>tagsweep/reaping</name>").await;
    let (folder, key) = (short(&cluster.folders[0]), field.text("returnval/key"));
    let arguments = format!(r#"<entity type="Folder">{folder}</entity><key>{key}</key><value>now</value>"#);
    client.soap(CORE, "SetField", manager, &arguments).await;

    let description = client.sim.with(|world| world.description_of(&cluster.tags[0])) + "\ntagsweep/reaping=now";
    let path = format!("tagging/tag/id:{}", short(&cluster.tags[0]));
    client.rest("PATCH", &path, json!({"update_spec": {"description": description}})).await;
    let audit = client.sim.audit(&before, &[]);
    assert!(audit.is_harmless() && audit.added.len() == 2, "{audit}");
}
