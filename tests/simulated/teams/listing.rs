//! Owners, sizes and costs, and the ways to choose and order what `list` shows.

use tagsweep_mocks::{ClusterSpec, Config, accounts};

use super::*;

#[tokio::test(start_paused = true)]
async fn the_owner_comes_from_a_tag_or_else_from_cloudtrail() {
    let sim = Sim::default();
    sim.add_cluster(&old("a-569wj").tagged("CREATED-BY", "ann").tagged("team", "qe"));
    let untagged = sim.add_cluster(&old("b-x2lrt"));
    sim.with(|world| world.set_field(&untagged.network.vpc, "createdBy", "bob"));
    for (flags, expected) in [("", "ann null"), ("--owner-tag team", "qe null"), ("--who", "ann bob")] {
        let list = run(&sim, &format!("list --output json {flags}")).await.json();
        let owners: Vec<_> =
            items(&list["clusters"]).iter().map(|row| row["owner"].to_string().replace('"', "")).collect();
        assert_eq!(owners.join(" "), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn each_price_is_read_once_and_a_stopped_instance_is_free() {
    let sim = Sim::default();
    sim.add_cluster(&ClusterSpec { stopped: true, volumes: 1, ..old("a-569wj") });
    sim.add_cluster(&ClusterSpec { volumes: 1, ..old("b-x2lrt") });
    let list = run(&sim, "list --sort cost --output json").await.json();
    let [running, stopped] = items(&list["clusters"]) else { panic!("{list}") };
    assert_eq!([&running["vcpus"], &running["disk_gib"], &running["gateways"]], [16, 600, 1]);
    // Four instances at $0.20 an hour, 600 GiB at $0.073 a month, and a gateway at $0.05 an hour.
    assert_eq!([&running["estimated_usd_a_day"], &stopped["estimated_usd_a_day"]], [21.84, 2.64]);
    assert_eq!(calls_of(&sim, "GetProducts"), 3);
    run(&sim, "destroy --cluster b --dry-run --cost").await.exits(0).says("an estimated $21.84 a day");
    run(&sim, &format!("{REAP} --cost")).await.exits(0).says("That saves an estimated $24.48 a day");
}

#[tokio::test(start_paused = true)]
async fn a_denial_is_only_a_warning() {
    let account = account_with(old(ID));
    deny(&account.sim, &["pricing:GetProducts", "cloudtrail:LookupEvents"]);
    for line in ["list", "destroy --cluster demo-test --dry-run", REAP] {
        let output = run(&account.sim, &format!("{line} --who --cost")).await;
        output.exits(0).says("pricing:GetProducts").says("cloudtrail:LookupEvents");
    }
}

#[tokio::test(start_paused = true)]
async fn the_table_fits_80_columns_and_an_owner_stays_text_in_every_form() {
    let (sim, page) = (accounts::ci_account(Config::default()).sim, file(""));
    let owner = format!("=1+1,<b>\u{1b}[2J{}", "x".repeat(100));
    sim.add_cluster(&old("a-name-of-21-letters0-569wj").tagged("owner", &owner));
    let table = run(&sim, &format!("list --cost --report {}", page.path().display())).await.out;
    assert!(table.lines().all(|line| line.chars().count() <= 80) && !table.contains('\u{1b}'), "{table}");
    assert!(std::fs::read_to_string(&page).unwrap().contains("=1+1,&lt;b&gt;"));
    let csv = run(&sim, "list a-name --output csv").await.out;
    assert!(csv.lines().count() == 2 && csv.contains(",\"'=1+1,<b>"), "{csv}");
}

#[tokio::test(start_paused = true)]
async fn a_pattern_and_an_order_choose_the_rows() {
    let sim = accounts::ci_account(Config::default()).sim;
    let list = run(&sim, "list CI-OP-* --sort age --output json").await.json();
    let hours: Vec<_> =
        items(&list["clusters"]).iter().map(|row| row["age_seconds"].as_u64().unwrap().div_ceil(60) / 60).collect();
    assert_eq!(hours, [100, 52, 30, 5, 1]);
}

#[tokio::test(start_paused = true)]
async fn a_config_lists_its_accounts_and_names_one_that_fails() {
    let sim = Sim::default();
    sim.add_cluster(&ClusterSpec { account: "111111111111".into(), ..old("a-569wj") });
    let config = file(
        "version: 1\naccounts: [{id: '111111111111', role: 'arn:aws:iam::111111111111:role/r'}, {id: '222222222222'}]",
    );
    let output = run(&sim, &format!("list --output json --config {}", config.path().display())).await;
    let result = output.exits(3).json();
    assert_eq!(
        [&result["accounts"][0]["clusters"][0]["infra_id"], &result["errors"][0]["account"]],
        ["a-569wj", "222222222222"]
    );
}
