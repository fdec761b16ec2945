//! What `doctor` must say on every platform. No run of it may write.

use serde_json::Value;
use tagsweep_mocks::common::{CallFault, Faults, Sim};

use crate::properties::output::items;
use crate::properties::{Output, Testbed, file, run_destroy, without_writes};

/// An account with one cluster, and the names that these checks need of its platform.
pub struct Patient<'a, W: Testbed> {
    pub sim: &'a Sim<W>,
    pub cluster: &'a W::Cluster,
    /// The flags that name the account.
    pub place: &'static str,
    /// A permission to list a common kind.
    pub read: &'static str,
    /// A permission to delete a common kind.
    pub delete: &'static str,
    /// The action that asks about permissions.
    pub question: &'static str,
    /// A service without which no plan can be made.
    pub service: W::Service,
    /// How the cloud refuses a call for its permissions, and for its credentials.
    pub denial: CallFault,
    pub bad_credentials: CallFault,
}

impl<W: Testbed> Patient<'_, W> {
    pub async fn run(&self, flags: &str) -> Output {
        without_writes(self.sim, W::run(self.sim, &format!("doctor {} {flags}", self.place))).await
    }

    pub fn deny(&self, denied: &'static [&'static str]) {
        self.sim.set_faults(Faults::default().denying(|permission, _, _| denied.contains(&permission)));
    }

    async fn report(&self, code: i32, outcome: &str) -> Value {
        let report = self.run("--output json").await.exits(code).json();
        assert!(report["version"] == 1 && report["outcome"] == outcome, "{report:#}");
        report
    }

    async fn destroy(&self) -> Output {
        run_destroy(self.sim, &W::metadata(self.cluster), "").await
    }

    pub async fn is_ready_with_every_permission(&self) {
        self.sim.set_faults(Faults { short_pages: 0.5, empty_pages: 0.1, ..Faults::default() });
        let before = self.sim.snapshot();
        let report = self.report(0, "ready").await;
        assert!(items(&report["permissions"]).is_empty() && items(&report["failed_reads"]).is_empty(), "{report:#}");
        let endpoints = items(&report["endpoints"]);
        assert!(!endpoints.is_empty() && endpoints.iter().all(|endpoint| endpoint["answers"] == true), "{report:#}");

        let metadata = file(&W::metadata(self.cluster));
        self.run(&format!("--metadata {}", metadata.path().display())).await.exits(0).says("Ready to destroy");
        let audit = self.sim.audit(&before, &[]);
        assert!(audit.is_harmless(), "{audit}");
    }

    pub async fn foretells_a_denied_read(&self) {
        let read = self.read;
        self.sim.set_faults(Faults::default().denying(move |permission, _, _| permission == read));
        self.run("--read-only").await.exits(1).says("stops before it deletes anything");
        self.destroy().await.exits(1);
    }

    pub async fn foretells_a_denied_delete(&self) {
        let delete = self.delete;
        self.sim.set_faults(Faults::default().denying(move |permission, _, _| permission == delete));
        let report = self.report(3, "incomplete").await;
        let names: Vec<_> = items(&report["permissions"]).iter().map(|lack| &lack["name"]).collect();
        assert_eq!(names, [delete]);
        self.run("--read-only").await.exits(0).says("Deleting was not checked");
        self.destroy().await.exits(3);
    }

    pub async fn says_when_it_may_not_ask(&self) {
        let (question, denial) = (self.question, self.denial);
        self.sim.intercept(move |call| (call.action == question).then_some(denial));
        assert!(self.report(0, "unconfirmed").await["permissions_error"].is_object());
        let output = self.run("").await;
        assert!(!output.says("deleting could not be checked").out.contains("Ready"), "{output}");
    }

    pub async fn names_a_silent_endpoint(&self)
    where
        W::Service: Copy + PartialEq + Send + 'static,
    {
        let service = self.service;
        self.sim.intercept(move |call| (call.service == service).then_some(CallFault::Hang));
        let report = self.report(1, "stops").await;
        assert_eq!(items(&report["endpoints"]).iter().filter(|it| it["answers"] == false).count(), 1, "{report:#}");
    }

    pub async fn fails_with_bad_credentials(&self) {
        let refusal = self.bad_credentials;
        self.sim.intercept(move |_| Some(refusal));
        assert!(self.report(1, "error").await["error"].is_object());
    }

    /// A permission that nobody has given a need counts as one to delete the kind `other`.
    pub async fn knows_the_cost_of_every_permission(&self) {
        self.sim.set_faults(Faults::default().denying(|permission, _, _| {
            let spared = ["iam:SimulatePrincipalPolicy", "Microsoft.Authorization/permissions/read", "System.View"];
            !spared.contains(&permission)
        }));
        let report = self.report(1, "stops").await;
        let lacks = items(&report["permissions"]);
        assert!(lacks.len() as u64 + 1 >= report["permissions_checked"].as_u64().unwrap(), "{report:#}");
        let is_unknown = |lack: &&Value| lack["cost"].as_str().unwrap().starts_with("Other");
        assert_eq!(lacks.iter().find(is_unknown), None);
    }
}

/// Declares a test for each check. The caller has `account()` and `patient(&account)`.
macro_rules! doctor_tests {
    () => {
        doctor_tests!(
            is_ready_with_every_permission,
            foretells_a_denied_read,
            foretells_a_denied_delete,
            says_when_it_may_not_ask,
            names_a_silent_endpoint,
            fails_with_bad_credentials,
            knows_the_cost_of_every_permission
        );
    };
    ($($check:ident),+) => {
        $(#[tokio::test(start_paused = true)]
        async fn $check() {
            patient(&account()).$check().await;
        })+
    };
}
pub(crate) use doctor_tests;
