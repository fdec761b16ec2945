//! Sessions, listings and the checks of a request's form.

use serde_json::{Value, json};

use super::{CNS, COLLECTOR, CORE, Client, VOLUMES, fault_in, short, small, spec};
use crate::vsphere::accounts::{self, Random};
use crate::vsphere::{ClusterSpec, Faults, SECOND_VCENTER};

#[tokio::test(start_paused = true)]
async fn a_view_is_read_in_pages() {
    let (client, _) = small(spec()).await;
    client.sim.with(|world| world.set_page_size(2));
    let view = r#"<container type="Folder">group-d1</container><type>VirtualMachine</type><recursive>true</recursive>"#;
    let view = client.soap(CORE, "CreateContainerView", ("ViewManager", "ViewManager"), view).await;
    let arguments = format!(
        r#"<specSet><propSet><type>VirtualMachine</type><pathSet>parent</pathSet></propSet>
        <objectSet><obj type="ContainerView">{}</obj><skip>true</skip>
        <selectSet xsi:type="TraversalSpec"><type>ContainerView</type><path>view</path></selectSet>
        </objectSet></specSet><options/>"#,
        view.text("returnval")
    );
    let first = client.soap(CORE, "RetrievePropertiesEx", COLLECTOR, &arguments).await;
    let token = format!("<token>{}</token>", first.text("returnval/token"));
    let last = client.soap(CORE, "ContinueRetrievePropertiesEx", COLLECTOR, &token).await;
    assert_eq!([&first, &last].map(|page| page.all("returnval/objects").len()), [2, 1]);
    assert_eq!(last.reference("returnval/objects/propSet/val").0, "Folder");
    assert!(last.first("returnval/token").is_none());
}

#[tokio::test(start_paused = true)]
async fn a_disk_shows_its_volume_and_the_file_below_a_snapshot() {
    let (client, cluster) = small(spec()).await;
    client.sim.with(|world| world.add_snapshot(&cluster.workers[0]));
    let reply = client.read(CORE, ("VirtualMachine", short(&cluster.workers[0])), "config.hardware.device").await;
    let disk = reply.all("returnval/objects/propSet/val/VirtualDevice").pop().unwrap();
    assert_eq!(disk.text("vDiskId/id"), short(&cluster.volumes[0]));
    assert!(disk.text("backing/parent/fileName").starts_with("[datastore1] fcd/"));
}

#[tokio::test(start_paused = true)]
async fn an_ended_session_shows_inside_a_200() {
    let (client, cluster) = small(spec()).await;
    client.sim.with(|world| world.end_sessions());
    let reply = client.read(CORE, ("Folder", short(&cluster.folders[0])), "childEntity").await;
    assert_eq!(fault_in(reply.first("returnval/objects/missingSet").unwrap()), "NotAuthenticated");
    assert_eq!(client.rest("GET", "tagging/category", Value::Null).await.0, 401);
}

#[tokio::test(start_paused = true)]
async fn each_vcenter_has_its_own_sessions_and_the_same_object_ids() {
    let (client, cluster) = small(ClusterSpec { vcenters: 2, ..spec() }).await;
    assert_eq!(short(&cluster.folders[0]), short(&cluster.folders[1]));
    let second = Client::log_in(&client.sim, SECOND_VCENTER).await;
    let path = "tagging/tag-association?~action=list-attached-objects-on-tags";
    let (_, listed) = second.rest("POST", path, json!({"tag_ids": [short(&cluster.tags[1])]})).await;
    assert_eq!(listed[0]["object_ids"].as_array().unwrap().len(), 3);
    let misdirected = Client { host: SECOND_VCENTER, ..client };
    assert_eq!(misdirected.rest("GET", "tagging/category", Value::Null).await.0, 401);
}

#[tokio::test(start_paused = true)]
async fn a_wrong_order_or_soap_action_is_a_violation() {
    let (client, _) = small(spec()).await;
    let before = client.sim.snapshot();
    let swapped = "<filter><cursor><limit>5</limit><offset>0</offset></cursor></filter>";
    client.soap(CNS, "CnsQueryVolume", VOLUMES, swapped).await;
    client.soap([CNS[0], CNS[1], "urn:vsan"], "CnsQueryVolume", VOLUMES, "<filter/>").await;
    let reply = client.soap(CNS, "CnsQueryVolume", VOLUMES, "<filter/>").await;
    assert_eq!(reply.text("returnval/cursor/totalRecords"), "1");
    assert_eq!(client.sim.audit(&before, &[]).violations.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_denial_names_the_privilege() {
    let (client, _) = small(spec()).await;
    client.sim.set_faults(Faults::default().denying(|_, _, _| true));
    let reply = client.soap(CNS, "CnsQueryVolume", VOLUMES, "<filter/>").await;
    assert_eq!(reply.text("detail/NoPermissionFault/privilegeId"), "Cns.Searchable");
}

#[tokio::test(start_paused = true)]
async fn every_account_can_be_built() {
    for name in accounts::NAMES {
        assert_eq!(accounts::named(name, 1.0, None).unwrap().floor().as_secs(), 5, "{name}");
    }
    for seed in 0..200 {
        let mut random = Random::draw(seed);
        random.change();
        let audit = random.sim().audit(&random.sim().snapshot(), &[random.target()]);
        assert!(audit.is_harmless() && !audit.leaked.is_empty(), "{}", random.description());
    }
}
