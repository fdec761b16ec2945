//! `doctor` foretells what a destroy does with these credentials.

use tagsweep_mocks::azure::accounts::Account;
use tagsweep_mocks::azure::{CallFault, Service, World};

use crate::patient::{Patient, doctor_tests};
use crate::pin::pin;
use crate::support::{WHERE, account_with, destroy, small};

fn account() -> Account {
    account_with(&small())
}

fn patient(account: &Account) -> Patient<'_, World> {
    Patient {
        sim: &account.sim,
        cluster: account.target(),
        place: WHERE,
        read: "Microsoft.Compute/disks/read",
        delete: "Microsoft.Network/loadBalancers/delete",
        question: "permissions.list",
        service: Service::Resources,
        denial: CallFault::Error(403, "AuthorizationFailed"),
        bad_credentials: CallFault::Error(401, "InvalidAuthenticationToken"),
    }
}

doctor_tests!();

#[tokio::test(start_paused = true)]
async fn the_whole_output() {
    let account = account();
    let patient = patient(&account);
    patient.deny(&[
        "Microsoft.Authorization/locks/read",
        "Microsoft.Authorization/roleAssignments/delete",
        "Microsoft.Network/loadBalancers/delete",
        "Microsoft.Resources/tags/write",
    ]);
    pin("doctor", &patient.run("").await);
}

#[tokio::test(start_paused = true)]
async fn a_contributor_without_graph_can_destroy_a_usual_cluster() {
    let account = account();
    account.sim.with(|world| world.deny_graph());
    patient(&account).deny(&["Microsoft.Authorization/roleAssignments/delete"]);
    patient(&account).run("").await.exits(0).says("with the limits above");
    destroy(&account, "").await.exits(0);
}
