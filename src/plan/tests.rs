//! The steps of a plan, their order and gates, and what is known to block them.

use std::collections::BTreeSet;

use crate::fixtures::{check, listings, now, target, variant};
use crate::model::{Blockage, Command, Consent, Gate, Liveness, Phase, Plan, RunFacts, Step, Target};
use crate::ownership;

fn plan_with(target: &Target, facts: &RunFacts, account: &str) -> Plan {
    let listings = listings(account);
    super::build(&listings, target, facts, &ownership::decide(&listings, target, facts))
}

fn plan(target: &Target, account: &str) -> Plan {
    plan_with(target, &RunFacts::default(), account)
}

/// A removal is called by its resource's id, and any other step as in `Empty(store)`.
fn name(step: &Step) -> String {
    match step.phase {
        Phase::Remove => step.resource.id.to_string(),
        phase => format!("{phase:?}({})", step.resource.id),
    }
}

/// Each blocker's resource and cause, and then all the steps that it keeps from happening.
fn blockers(plan: Plan) -> Vec<String> {
    let describe = |Blockage { blocker, steps }: &Blockage| {
        let mut blocked = BTreeSet::new();
        plan.follow_blocks(steps.clone(), |step| blocked.insert(name(&plan.steps[step])));
        let culprit = blocker.id().map(ToString::to_string).into_iter();
        Vec::from_iter(culprit.chain([format!("{}:", variant(&blocker.cause))]).chain(blocked)).join(" ")
    };
    plan.blockages.iter().map(describe).collect()
}

#[test]
fn each_verdict_gets_its_steps() {
    let target = Target { keep_kinds: vec!["snapshot"], ..target() };
    let steps = |account: &str| {
        plan(&target, account).steps.iter().map(|step| format!("{} {:?}", name(step), step.method)).collect()
    };
    let cases = [
        ("what is foreign gets none", "machine; disk", ""),
        ("what is going is only waited for", "machine owned going", "machine Wait"),
        (
            "what goes with its holder needs no call",
            "machine owned; disk goes-with:machine",
            "machine Call; disk WithHolder",
        ),
        ("what lingers is waited for", "balancer owned; interface goes-with:balancer", "balancer Call; interface Wait"),
        ("so is a foreign user that is going", "subnet owned; machine going uses:subnet", "subnet Call; machine Wait"),
        ("what a cluster makes again is emptied too", "store owned", "Empty(store) Call; store Call"),
        ("what is shared loses only its tag", "subnet shared", "Untag(subnet) Call"),
        ("what only a flag keeps gets the keep tag", "snapshot owned; disk owned keep", "TagKeep(snapshot) Call"),
        ("a kept disk is cut loose", "machine owned; disk keep goes-with:machine", "machine Call; Separate(disk) Call"),
    ];
    check(steps, &cases);
}

#[test]
fn links_and_proofs_give_the_order() {
    let order = |account: &str| {
        let steps = plan(&target(), account).steps;
        let edges = steps.iter().flat_map(|first| first.next.iter().map(move |next| (first, next)));
        edges
            .map(|(first, (then, until))| format!("{} {until:?} before {}", name(first), name(&steps[*then])))
            .collect()
    };
    let cases = [
        ("what is not linked does not wait", "machine owned; subnet owned", ""),
        ("a user goes first", "machine owned uses:subnet; subnet owned", "machine Done before subnet"),
        ("a member goes first", "network owned; subnet in:network", "subnet Done before network"),
        ("what is only needed does not wait", "machine owned needs:gateway; gateway owned", ""),
        ("a group is stopped first", "group owned controls:machine; machine owned", "group Accepted before machine"),
        (
            "what is built in goes after",
            "network owned; firewall in:network built-into:network",
            "network Done before firewall",
        ),
        (
            "a rule need only be tried",
            "firewall owned; rule inside:firewall part-of:firewall",
            "rule Answered before firewall",
        ),
        ("contents go first", "store owned", "Empty(store) Done before store"),
        (
            "a kept disk is cut loose before anything can end its machine",
            "group owned controls:machine; machine owned; disk keep goes-with:machine",
            "Separate(disk) Done before machine; Separate(disk) Done before group; group Accepted before machine",
        ),
        (
            "a record goes before its evidence",
            "zone; zone2 owned name:demo.qe.io; balancer owned; record part-of:zone name:api.demo.qe.io to:balancer",
            "record Done before balancer; record Done before zone2",
        ),
    ];
    check(order, &cases);
}

#[test]
fn what_would_lose_its_evidence_is_tagged_first() {
    let tagged = |account: &str| {
        let steps = plan(&target(), account).steps;
        let pairs = steps.iter().flat_map(|step| step.tag_first.iter().map(move |resource| (resource, step)));
        pairs.map(|(resource, step)| format!("{} before {}", resource.id, name(step))).collect()
    };
    let cases = [
        (
            "a part that outlives its whole",
            "image owned uses:snapshot; snapshot part-of:image",
            "snapshot before image",
        ),
        ("not one that has the tag", "image owned uses:snapshot; snapshot owned part-of:image", ""),
        ("what is detached from its network", "network owned; gateway in:network", "gateway before gateway"),
    ];
    check(tagged, &cases);
}

#[test]
fn gates_hold_back_what_a_surviving_machine_would_need() {
    let gates = |command: Command| {
        move |account: &str| {
            let steps = plan(&Target { command, ..target() }, account).steps;
            let gated = steps.iter().filter(|step| step.gate != Gate::Open);
            gated.map(|step| format!("{} {:?}", name(step), step.gate)).collect()
        }
    };
    let cases = [
        (
            "all that it needs waits, however indirectly",
            "machine owned needs:gateway; gateway owned uses:address; address owned; balancer owned",
            "gateway TerminationsAnswered; address TerminationsAnswered",
        ),
        (
            "storage is emptied after the answers, and deleted after the last machine",
            "machine owned; store owned",
            "Empty(store) TerminationsAnswered; store MachinesGone",
        ),
        ("shared tags go last", "machine owned; subnet shared", "Untag(subnet) End"),
    ];
    check(gates(Command::Destroy), &cases);
    let in_a_reap = (
        "everything waits that need not precede the terminations",
        "group owned controls:machine; machine owned; disk keep goes-with:machine; balancer owned",
        "balancer TerminationsAnswered",
    );
    check(gates(Command::Reap), &[in_a_reap]);
}

#[test]
fn what_stays_keeps_what_it_uses() {
    let cases = [
        (
            "a foreign machine keeps its path to the internet, and no more",
            "machine uses:subnet; subnet owned needs:gateway in:network; gateway owned; network owned; balancer owned",
            "machine Uses: gateway network subnet",
        ),
        ("one that is going keeps nothing", "machine going uses:subnet; subnet owned", ""),
        (
            "the holder is named, and not its interface",
            "database; interface goes-with:database uses:subnet; subnet owned",
            "database Uses: subnet",
        ),
        (
            "a foreign group keeps the machines that it would replace",
            "group controls:machine; machine owned",
            "group Uses: machine",
        ),
        (
            "a kept machine keeps storage and shared tags, but no other machine or balancer",
            "machine owned keep; store owned; subnet shared; machine2 owned; balancer owned",
            "machine KeptMachine: Empty(store) Untag(subnet) store",
        ),
        (
            "so does an untagged node",
            "machine name:demo-569wj-node uses:subnet; subnet shared; store owned",
            "machine UntaggedNode: Empty(store) Untag(subnet) store",
        ),
        ("any other machine in a shared subnet does not", "machine uses:subnet; subnet shared; store owned", ""),
        (
            "another cluster counts as alive until it is checked",
            "disk owned cluster/other=owned",
            "disk TaggedByOther: disk",
        ),
    ];
    check(|account| blockers(plan(&target(), account)), &cases);
}

#[test]
fn what_could_not_be_read_keeps_the_cluster_from_being_called_gone() {
    let cases = [
        ("unread tags under the cluster's name do", "store unreadable name:demo-569wj-registry", "store Failed:"),
        ("unread tags under another name do not", "store unreadable name:photos", ""),
        ("a rare kind that fails does", "failing address", "NotListed:"),
        ("a rare kind that is denied does not", "denied address", ""),
        ("a denied tag index does", "denied index", "NotListed:"),
        (
            "the base domain's unread records keep the private zone as evidence",
            "zone name:qe.io; zone2 owned private name:demo.qe.io; denied record part-of:zone",
            "NotListed: zone2",
        ),
        (
            "somebody else's do not",
            "zone name:ci.io; zone2 owned private name:demo.qe.io; denied record part-of:zone",
            "",
        ),
        (
            "an unproved record keeps its zone's tag",
            "zone shared private; record part-of:zone name:api.demo.qe.io to:x@north",
            "record UnprovedRecord: Untag(zone)",
        ),
    ];
    check(|account| blockers(plan(&target(), account)), &cases);
}

#[test]
fn what_the_run_has_learnt_blocks_and_frees() {
    let facts = RunFacts {
        protected: [("machine".into(), "protection")].into(),
        other_clusters: [("dead".into(), Liveness::Gone)].into(),
        namesake: Some("south".into()),
        ..RunFacts::default()
    };
    let cases = [
        (
            "a protected machine keeps what it needs",
            "machine owned uses:subnet; disk goes-with:machine; subnet owned; machine2 owned",
            "machine Protected: disk machine subnet",
        ),
        ("a dead cluster's tag keeps nothing", "disk owned cluster/dead=owned", ""),
        ("a namesake keeps only what is global", "principal owned; disk owned", "principal Namesake: principal"),
    ];
    check(|account| blockers(plan_with(&target(), &facts, account)), &cases);
}

#[test]
fn consent_covers_what_was_shown() {
    let consent = Consent {
        lists_every_delete: false,
        planned: ["store".into()].into(),
        existing: ["subnet".into()].into(),
        planned_at: now(),
    };
    let target = Target { consent: Some(consent), ..target() };
    let not_agreed = |account: &str| {
        let plan = plan(&target, account);
        plan.not_agreed.iter().map(|step| name(&plan.steps[*step])).collect()
    };
    let cases = [
        ("it covers the plan's data", "store owned", ""),
        ("and what is new and holds none", "machine owned; balancer owned", ""),
        ("and a disk that was made since", "disk owned age:0s", ""),
        ("but not an older disk", "disk owned age:1h", "disk"),
        ("nor other new data, tagged or not", "image owned age:0s; snapshot part-of:image", "image; snapshot"),
        ("nor what has got the cluster's tag since", "subnet owned", "subnet"),
    ];
    check(not_agreed, &cases);
}

#[test]
fn what_needs_include_stays_with_what_it_uses() {
    let account = "vault owned uses:subnet; subnet owned; disk owned";
    assert_eq!(blockers(plan(&target(), account)), ["vault NotIncluded: subnet vault"]);
    assert_eq!(blockers(plan(&Target { included: vec!["vault"], ..target() }, account)), [""; 0]);
}

#[test]
fn an_obstacle_counts_unless_its_cause_is_deleted_first() {
    let blocked = "store Failed: Empty(store) store";
    let cases = [
        ("the cause goes first", "store owned served-by:group; group owned uses:store", ""),
        ("it is in no listing", "store owned served-by:group", blocked),
        ("nothing orders the two", "store owned served-by:group; group owned", blocked),
    ];
    check(|account| blockers(plan(&target(), account)), &cases);
}

#[test]
fn a_hosts_tag_does_not_keep_what_only_runs_on_the_host() {
    let blockers = |more: &str| {
        blockers(plan(
            &target(),
            &format!("balancer cluster/host=owned; balancer2; tunnel owned cluster/host=owned {more}"),
        ))
    };
    let blocked = "tunnel TaggedByOther: tunnel";
    let cases = [
        ("on the host's balancer", "uses:balancer", ""),
        ("on nothing", "", blocked),
        ("on somebody else's too", "uses:balancer uses:balancer2", blocked),
        ("of a cluster with its own control plane", "uses:balancer; machine owned name:demo-569wj-node", blocked),
    ];
    check(blockers, &cases);
}

#[test]
fn a_record_that_machines_prove_goes_before_them_and_waits_for_no_gate() {
    let account = "zone name:qe.io; group owned controls:machine; machine owned ip:10.0.0.1; log owned; \
                   record part-of:zone name:nodes.demo.qe.io to:10.0.0.1; record2 part-of:zone name:note-nodes.demo.qe.io";
    let steps = plan(&Target { command: Command::Reap, ..target() }, account).steps;
    let describe = |step: &Step| {
        let next: BTreeSet<_> = step.next.iter().map(|(then, _)| name(&steps[*then])).collect();
        format!("{} {:?} {next:?}", name(step), step.gate)
    };
    let expected = [
        r#"group Open {"machine"}"#,
        "log MachinesGone {}",
        "machine Open {}",
        r#"record Open {"group", "machine"}"#,
        r#"record2 Open {"record"}"#,
    ];
    assert_eq!(Vec::from_iter(steps.iter().map(describe)), expected);
}
