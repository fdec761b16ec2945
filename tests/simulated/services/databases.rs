//! Databases go only when they are included, and keep the network that they need for as long as they stay.

use tagsweep_mocks::{CallFault, Config, Kind, Protection, accounts};

use super::*;

#[tokio::test(start_paused = true)]
async fn they_stay_with_their_network_and_are_named_until_they_are_included() {
    let account = small_account();
    let databases = add_databases(&account);
    expect_to_stay(&account, databases.in_rds().into_iter().chain([&databases.key]));
    for flags in ["--dry-run --output json", "--output json"] {
        let (output, _) = destroy_target(&account, flags).await;
        let found = blockers(&output);
        for kind in ["database", "database-cluster", "key"] {
            assert!(found.contains(&format!("{kind} not-included")), "{flags}: {found:?}");
        }
    }
    let (output, audit) = destroy_target(&account, "").await;
    output.exits(3).says("orders").says("billing").says("--include database").says("--include key");
    assert!(!has_leaked(&audit) && account.sim.is_alive(&account.target().network.vpc), "{audit}");
}

#[tokio::test(start_paused = true)]
async fn once_included_they_go_in_order_with_no_refused_write() {
    let account = small_account();
    add_databases(&account);
    let floor = account.sim.floor(&account.going());
    let (output, audit) = destroy_target(&account, INCLUDE).await;
    output.exits(0);
    assert!(audit.is_clean() && audit.pending.is_empty(), "{audit}");
    assert_eq!(account.sim.stats().refused_writes, 0);
    // A DB cluster's delete may wait for the end of its instances.
    assert!(account.sim.elapsed() < floor * 2 + Duration::from_secs(60), "{:?}", account.sim.elapsed());
}

#[tokio::test(start_paused = true)]
async fn a_second_run_with_the_flag_finishes_what_the_first_left() {
    let account = small_account();
    add_databases(&account);
    destroy_target(&account, "").await.0.exits(3);
    destroy_cleanly(&account, INCLUDE).await;
}

#[tokio::test(start_paused = true)]
async fn a_multi_az_cluster_takes_its_instances_along() {
    let account = small_account();
    let databases = add_databases(&account);
    account.sim.with(|world| world.set_field(&databases.aurora, "Engine", "postgres"));
    destroy_cleanly(&account, INCLUDE).await;
    assert_eq!((calls_of(&account.sim, "DeleteDBInstance"), account.sim.stats().refused_writes), (1, 0));
}

#[tokio::test(start_paused = true)]
async fn protection_keeps_an_instance_or_a_whole_cluster_unless_it_is_disabled() {
    for kind in ["database", "database-cluster"] {
        let account = small_account();
        let databases = add_databases(&account);
        let (protected, other) = match kind {
            "database" => (&databases.single, &databases.aurora),
            _ => (&databases.aurora, &databases.single),
        };
        account.sim.with(|world| world.protect(protected, Protection::Deletion));
        let (output, audit) = destroy_target(&account, &format!("{INCLUDE} --output json")).await;
        assert_eq!(blockers(output.exits(3)), [format!("{kind} protected")]);
        assert!(!has_leaked(&audit) && !account.sim.is_alive(other), "{audit}");
        destroy_cleanly(&account, &format!("{INCLUDE} --disable-protection")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn disabling_protection_does_not_include_them() {
    let account = small_account();
    let database = add(&account, Kind::Database, "orders", &[]);
    account.sim.with(|world| world.protect(&database, Protection::Deletion));
    expect_to_stay(&account, [&database]);
    destroy_target(&account, "--disable-protection").await.0.exits(3).says("--include database");
}

#[tokio::test(start_paused = true)]
async fn a_kept_member_keeps_its_cluster_and_that_clusters_protection() {
    let account = small_account();
    let databases = add_databases(&account);
    account.sim.with(|world| {
        world.keep(&databases.members[0]);
        world.protect(&databases.aurora, Protection::Deletion);
    });
    destroy_target(&account, &format!("{INCLUDE} --disable-protection")).await;
    assert!(account.sim.is_alive(&databases.aurora) && !account.sim.is_alive(&databases.single));
    assert_eq!(calls_of(&account.sim, "ModifyDBCluster"), 0);
}

#[tokio::test(start_paused = true)]
async fn a_cluster_and_its_members_stay_if_either_cannot_be_listed() {
    for (action, engine) in [("DescribeDBClusters", "aurora-postgresql"), ("DescribeDBInstances", "postgres")] {
        let account = small_account();
        let databases = add_databases(&account);
        account.sim.with(|world| world.set_field(&databases.aurora, "Engine", engine));
        spoil(&account.sim, action, CallFault::Error(403, "AccessDenied"));
        let (output, _) = destroy_target(&account, &format!("{INCLUDE} --disable-protection")).await;
        output.exits(3).says(action);
        assert!(databases.members.iter().chain([&databases.aurora]).all(|id| account.sim.is_alive(id)), "{output}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_another_includes_is_not_said_to_go_anyway() {
    let account = small_account();
    destroy_target(&account, "--include database-cluster").await.0.exits(2).says("database includes it");
}

#[tokio::test(start_paused = true)]
async fn keep_database_keeps_all_three_kinds() {
    let account = small_account();
    let kinds = [Kind::Database, Kind::DatabaseCluster, Kind::DatabaseSubnetGroup];
    let kept = kinds.map(|kind| add(&account, kind, "orders", &[]));
    add_plain_kinds(&account, "unrelated");
    destroy_all_but(&account, "--keep database", &kept).await;
}

#[tokio::test(start_paused = true)]
async fn an_untagged_subnet_group_goes_with_its_databases_and_its_vpc() {
    let account = small_account();
    let databases = add_databases(&account);
    account.sim.with(|world| world.remove_tag(&databases.subnet_group, &account.target().tag_key()));
    destroy_cleanly(&account, INCLUDE).await;
}

#[tokio::test(start_paused = true)]
async fn an_untagged_subnet_group_stays_in_a_borrowed_vpc() {
    let account = accounts::shared_vpc(Config::default());
    let group = add_foreign(&account, Kind::DatabaseSubnetGroup, "corporate", &private_subnets(account.target()));
    add(&account, Kind::Database, "orders", &[&group, &account.target().node_group]);
    destroy_cleanly(&account, INCLUDE).await;
}

#[tokio::test(start_paused = true)]
async fn a_foreign_database_in_the_vpc_stays_and_is_named_by_its_identifier() {
    for flags in ["", INCLUDE] {
        let account = small_account();
        let cluster = account.target();
        let group = add_foreign(&account, Kind::DatabaseSubnetGroup, "private", &private_subnets(cluster));
        add_foreign(&account, Kind::Database, "payroll", &[&group, &cluster.node_group]);
        let (output, audit) = destroy_target(&account, flags).await;
        output.exits(3).says("payroll");
        assert!(!has_leaked(&audit) && !output.out.contains("RDSNetworkInterface"), "{audit}\n{output}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_database_goes_though_one_that_stays_has_the_same_subnets_and_security_groups() {
    let account = small_account();
    let cluster = account.target();
    let group = add(&account, Kind::DatabaseSubnetGroup, "private", &private_subnets(cluster));
    let ours = add(&account, Kind::Database, "orders", &[&group, &cluster.node_group]);
    add_foreign(&account, Kind::Database, "payroll", &[&group, &cluster.node_group]);
    let (output, _) = destroy_target(&account, INCLUDE).await;
    output.exits(3).says("payroll");
    assert!(!account.sim.is_alive(&ours), "{output}");
}

#[tokio::test(start_paused = true)]
async fn without_access_to_rds_a_foreign_database_still_keeps_its_network() {
    let account = small_account();
    let group = add_foreign(&account, Kind::DatabaseSubnetGroup, "private", &private_subnets(account.target())[..1]);
    add_foreign(&account, Kind::Database, "payroll", &[&group]);
    deny(&account.sim, &["rds:DescribeDBInstances", "rds:DescribeDBClusters"]);
    destroy_target(&account, "").await.0.exits(3).says("RDSNetworkInterface");
}

#[tokio::test(start_paused = true)]
async fn the_reaper_leaves_a_cluster_whole_until_its_databases_are_included() {
    let account = small_account();
    add_databases(&account);
    let (output, audit) = audited(&account.sim, &[], run(&account.sim, REAP)).await;
    output.exits(3).says("--include database");
    assert!(audit.deleted.is_empty(), "{audit}");
    cleanly(&account.sim, &account.going(), run(&account.sim, &format!("{REAP} {INCLUDE}"))).await;
}

#[tokio::test(start_paused = true)]
async fn the_reapers_config_includes_them_for_all_accounts_or_for_one() {
    let rules = "rules: {include: [database, key]}";
    for config in [format!("version: 1\n{rules}"), format!("version: 1\naccounts: [{{id: '123456789012', {rules}}}]")] {
        let (account, config) = (small_account(), file(&config));
        add_databases(&account);
        let line = format!("{REAP} --config {}", config.path().display());
        cleanly(&account.sim, &account.going(), run(&account.sim, &line)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_saved_plan_carries_what_was_included() {
    let (account, plan) = (small_account(), file(""));
    let (sim, path) = (&account.sim, plan.path().display());
    add_databases(&account);
    without_writes(sim, run(sim, &format!("reap --older-than 24h {INCLUDE} --out {path}"))).await.exits(0);
    cleanly(sim, &account.going(), run(sim, &format!("reap --account 123456789012 --yes --plan {path}"))).await;
}
