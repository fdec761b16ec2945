//! `list`, `recover` and `doctor` on the toy platform.

use serde_json::json;

use crate::build::Spec;
use crate::properties::{cleanly, run_destroy, without_writes};
use crate::support::{cloud_with, demo, run};

#[tokio::test(start_paused = true)]
async fn list_shows_each_cluster_of_a_project_with_its_maker_and_region() {
    let (sim, _) = cloud_with(Spec { region: "south", maker: "openshift", ..demo() });
    sim.with(|world| world.add_cluster(Spec { project: "staging", ..Spec::new("other-x2lrt") }));
    let listed = without_writes(&sim, run(&sim, "list --output json")).await.exits(0).json();
    let clusters = listed["clusters"].as_array().unwrap().iter();
    let rows: Vec<_> = clusters.map(|row| json!([row["infra_id"], row["made_by"], row["regions"]])).collect();
    assert_eq!(json!(rows), json!([["demo-569wj", "openshift", ["south"]], ["my-demo-87ndj", "toyctl", ["north"]]]));
    run(&sim, "list").await.exits(0).says("my-demo-87ndj");
}

#[tokio::test(start_paused = true)]
async fn a_recovered_file_has_the_toys_section_and_destroys_the_cluster() {
    for asked in ["demo", "demo-569wj", "https://api.demo.example.com:6443"] {
        let (sim, cluster) = cloud_with(Spec { region: "south", ..demo() });
        let recovered = without_writes(&sim, run(&sim, &format!("recover {asked}"))).await;
        let file = recovered.exits(0).json();
        assert_eq!([&file["clusterName"], &file["infraID"]], ["demo", "demo-569wj"]);
        assert_eq!(file["toy"], json!({"project": "sandbox", "region": "south"}));
        cleanly(&sim, &[&cluster], run_destroy(&sim, &recovered.out, "")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn doctor_does_not_call_fine_what_a_platform_cannot_check() {
    let (sim, _) = cloud_with(demo());
    without_writes(&sim, run(&sim, "doctor")).await.exits(0).says("deleting could not be checked");
}
