//! `doctor` foretells what a destroy does with these credentials.

use tagsweep_mocks::gcp::accounts::Account;
use tagsweep_mocks::gcp::{CallFault, Service, World};

use crate::patient::{Patient, doctor_tests};
use crate::pin::pin;
use crate::support::{WHERE, project_with, small};

fn account() -> Account {
    project_with(&small())
}

fn patient(account: &Account) -> Patient<'_, World> {
    Patient {
        sim: &account.sim,
        cluster: account.target(),
        place: WHERE,
        read: "compute.instances.list",
        delete: "compute.routers.delete",
        question: "projects.testIamPermissions",
        service: Service::Compute,
        denial: CallFault::Error(403, "PERMISSION_DENIED"),
        bad_credentials: CallFault::Error(401, "UNAUTHENTICATED"),
    }
}

doctor_tests!();

#[tokio::test(start_paused = true)]
async fn the_whole_output() {
    let account = account();
    let patient = patient(&account);
    patient.deny(&[
        "compute.snapshots.list",
        "compute.routers.delete",
        "compute.disks.setLabels",
        "storage.objects.delete",
    ]);
    pin("doctor", &patient.run("").await);
}
