//! `doctor` foretells what a destroy does with these credentials.

use tagsweep_mocks::vsphere::accounts::Account;
use tagsweep_mocks::vsphere::{CallFault, Service, Sim, World};

use crate::patient::{Patient, doctor_tests};
use crate::pin::pin;
use crate::support::{WHERE, account_with, destroy, small, with_every_kind};

fn account() -> Account {
    account_with(&small())
}

fn patient(account: &Account) -> Patient<'_, World> {
    Patient {
        sim: &account.sim,
        cluster: account.target(),
        place: WHERE,
        read: "Cns.Searchable",
        delete: "Folder.Delete",
        question: "FetchUserPrivilegeOnEntities",
        service: Service::Cns,
        denial: CallFault::Error(500, "NoPermission"),
        bad_credentials: CallFault::Error(500, "InvalidLogin"),
    }
}

doctor_tests!();

#[tokio::test(start_paused = true)]
async fn the_whole_output() {
    let account = account();
    let patient = patient(&account);
    patient.deny(&["Folder.Delete", "Global.SetCustomField", "Host.Inventory.EditCluster"]);
    pin("doctor", &patient.run("").await);
}

#[tokio::test(start_paused = true)]
async fn editing_a_compute_cluster_counts_only_with_host_groups() {
    for (spec, code) in [(small(), 0), (with_every_kind(), 3)] {
        // With no look-alikes: `doctor` also counts somebody else's group that is named after the cluster.
        let sim = Sim::new(1.0);
        let account = Account { targets: vec![sim.add_cluster(&spec)], others: Vec::new(), sim };
        patient(&account).deny(&["Host.Inventory.EditCluster"]);
        patient(&account).run("--verbose").await.exits(code);
        assert_eq!(account.sim.with(|world| world.open_sessions()), 0);
        destroy(&account, "").await.exits(code);
    }
}
