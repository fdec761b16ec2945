//! Each part of a run's state alone, and the invariant that it keeps. The clock is paused, so no test waits.

use std::sync::Arc;
use std::time::Duration;

use tagsweep_api::conventions::Tag;
use tagsweep_api::{Cause, Outcome, Scope};
use tokio::time::{Instant, advance};

use super::calls::{Batches, Calls};
use super::gates::Gates;
use super::open_work::OpenWork;
use super::poll_timers::{FirstPoll, PollTimers};
use super::relisting::Relisting;
use super::retry_timers::RetryTimers;
use super::tries::{Activity, Next, Tries};
use super::{ClusterState, Status, StepTable, tag_checks};
use crate::fixtures::{failure, listings, problem, resource, target, variant};
use crate::model::{EntryId, Gate, IdVec, Phase, StepFailure, Tick};

const SECOND: Duration = Duration::from_secs(1);

fn entry_ids<const N: usize>() -> [EntryId; N] {
    let mut ids = IdVec::default();
    [(); N].map(|()| ids.push(()))
}

/// A cluster whose first plan is in the table, with nothing started.
fn planned(account: &str) -> ClusterState {
    let mut state = ClusterState::new(Arc::new(target()), Default::default());
    replan(&mut state, account);
    state
}

fn replan(state: &mut ClusterState, account: &str) {
    state.listings = listings(account);
    state.replan();
    state.table.resume();
}

fn entry(table: &StepTable, id: &str, phase: Phase) -> EntryId {
    table.entries().with_ids().find(|(_, entry)| &*entry.resource.id == id && entry.phase == phase).unwrap().0
}

fn removals<const N: usize>(table: &StepTable, ids: [&str; N]) -> [EntryId; N] {
    ids.map(|id| entry(table, id, Phase::Remove))
}

mod step_table {
    use super::*;

    #[test]
    fn a_step_starts_only_when_what_it_waits_for_has_come_far_enough() {
        let account = "group owned controls:machine; machine owned uses:subnet; subnet owned; \
                       firewall owned; rule inside:firewall part-of:firewall";
        let table = &mut planned(account).table;
        let firsts = removals(table, ["rule", "group", "machine"]);
        let waiters = removals(table, ["firewall", "machine", "subnet"]);
        // They wait for an answer, for acceptance and for the end. A step that is taken back holds them again.
        for (status, expected) in [
            (Status::Running, [false, false, false]),
            (Status::Failed(StepFailure::StillThere), [true, false, false]),
            (Status::Pending, [true, true, false]),
            (Status::Done, [true, true, true]),
            (Status::BackingOff, [false, false, false]),
        ] {
            for ((first, waiter), can_start) in firsts.into_iter().zip(waiters).zip(expected) {
                table.set(waiter, Status::Waiting);
                table.set(first, status.clone());
                assert_eq!(table.can_start(waiter), can_start, "{:?} after {status:?}", table[waiter].resource);
            }
        }
    }

    #[test]
    fn a_step_is_announced_when_the_last_that_it_waits_for_is_done() {
        let table = &mut planned("machine owned uses:subnet; machine2 owned uses:subnet; subnet owned").table;
        let [machine, machine2, subnet] = removals(table, ["machine", "machine2", "subnet"]);
        table.take_ready();
        table.set(machine, Status::Done);
        assert_eq!(table.take_ready(), []);
        table.set(machine2, Status::Done);
        assert_eq!(table.take_ready(), [subnet]);
    }

    #[test]
    fn a_failure_blocks_all_that_depends_on_it_in_every_later_plan_too() {
        let account = "machine owned needs:gateway; gateway owned uses:address; address owned; balancer owned";
        let mut state = planned(account);
        let [machine, others @ ..] = removals(&state.table, ["machine", "gateway", "address", "balancer"]);
        let statuses = |table: &StepTable| others.map(|entry| variant(&table[entry].status));
        state.table.fail(machine, problem(Cause::Protected).into());
        assert_eq!(statuses(&state.table), ["Blocked", "Blocked", "Waiting"]);
        replan(&mut state, account);
        assert_eq!(statuses(&state.table), ["Blocked", "Blocked", "Waiting"]);
        assert_eq!(state.table.blockers().len(), 1);
    }

    #[test]
    fn a_new_plan_keeps_progress_and_frees_what_is_no_longer_blocked() {
        let mut state = planned("balancer owned; subnet owned; machine uses:subnet");
        let [balancer, subnet] = removals(&state.table, ["balancer", "subnet"]);
        state.table.set(balancer, Status::Pending);
        assert!(!state.table.can_start(subnet));
        replan(&mut state, "address owned; balancer owned; subnet owned");
        assert_eq!(state.table[balancer].status, Status::Pending);
        assert!(state.table.can_start(subnet) && state.table.blockers().is_empty());
    }

    #[test]
    fn the_counts_of_open_work_follow_each_status() {
        let table = &mut planned("machine owned; subnet shared").table;
        let [machine] = removals(table, ["machine"]);
        for (status, is_open, is_answered, stays) in [
            (Status::Running, true, false, false),
            (Status::Pending, true, true, false),
            (Status::Done, false, true, false),
            (Status::Failed(StepFailure::StillThere), false, true, true),
        ] {
            table.set(machine, status.clone());
            let work = table.open_work();
            assert_eq!([work.has_machines(), work.is_busy(&Scope::Region("north".into()))], [is_open; 2], "{status:?}");
            assert_eq!(
                (work.are_terminations_answered(), table.all_machines_stay()),
                (is_answered, stays),
                "{status:?}"
            );
        }
    }
}

mod gates {
    use super::*;

    #[test]
    fn a_gate_lets_out_its_own_entries_once_and_in_order() {
        let ([first, second, third], mut gates) = (entry_ids(), Gates::default());
        gates.park(Gate::End, second);
        gates.park(Gate::MachinesGone, third);
        gates.park(Gate::MachinesGone, first);
        assert_eq!(gates.in_use(), [Gate::MachinesGone, Gate::End]);
        assert_eq!(gates.open(Gate::MachinesGone), [third, first]);
        assert_eq!(gates.in_use(), [Gate::End]);
    }
}

mod calls {
    use super::*;

    /// Sends all that may leave the kind's queue, and returns each call's entries.
    fn send(calls: &mut Calls, kind: &'static str, table: &StepTable) -> Vec<Vec<EntryId>> {
        let mut batches = Batches::default();
        while let Some(entry) = calls.next(kind, &batches) {
            batches.add(entry, table.step(entry).unwrap());
        }
        calls.send(kind, batches)
    }

    fn queued(table: &StepTable) -> Calls {
        let mut calls = Calls::default();
        table.entries().with_ids().for_each(|(id, entry)| calls.enqueue(entry.resource.kind.name, id));
        calls
    }

    #[test]
    fn a_kind_has_at_most_32_calls_out_and_holds_up_no_other() {
        let subnets: Vec<_> = (10..50).map(|number| format!("subnet{number} owned")).collect();
        let table = &planned(&format!("{}; address owned", subnets.join(";"))).table;
        let calls = &mut queued(table);
        assert_eq!(send(calls, "subnet", table).len(), 32);
        assert_eq!(send(calls, "subnet", table).len(), 0);
        assert_eq!(send(calls, "address", table).len(), 1);
        calls.answered("subnet");
        assert_eq!(send(calls, "subnet", table), [removals(table, ["subnet42"])]);
    }

    #[test]
    fn a_pause_lets_nothing_leave_and_loses_no_place() {
        let table = &planned("subnet owned; subnet2 owned").table;
        let ([first, second], calls) = (removals(table, ["subnet", "subnet2"]), &mut queued(table));
        assert_eq!(calls.next("subnet", &Batches::default()), Some(first));
        calls.pause_at("subnet", first);
        assert!(send(calls, "subnet", table).is_empty() && !calls.any_in_flight());
        calls.resume("subnet");
        assert_eq!(send(calls, "subnet", table), [[first], [second]]);
    }

    #[test]
    fn only_deletes_in_one_region_share_a_call_and_no_more_than_the_kind_allows() {
        let table = &planned("machine owned").table;
        let delete = table.step(entry(table, "machine", Phase::Remove)).unwrap();
        let (mut elsewhere, mut untag) = (delete.clone(), delete.clone());
        elsewhere.resource = Arc::new(resource("machine region:south"));
        untag.phase = Phase::Untag;
        let ([a, b, c, d, e], mut batches) = (entry_ids(), Batches::default());
        for (entry, step) in [(a, delete), (b, &untag), (c, &elsewhere), (d, delete), (e, delete)] {
            batches.add(entry, step);
        }
        assert_eq!(Calls::default().send("machine", batches), [vec![a, d], vec![b], vec![c], vec![e]]);
    }
}

mod timers {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_retry_comes_due_once_after_a_pause_that_doubles_up_to_a_limit() {
        let ([entry], mut timers) = (entry_ids(), RetryTimers::default());
        for (round, seconds) in [(1, 1), (2, 2), (3, 4), (5, 16), (1000, 16)] {
            timers.set(entry, round);
            advance(SECOND * seconds - Duration::from_millis(1)).await;
            assert_eq!(timers.pop_due(), None, "round {round}");
            advance(Duration::from_millis(1)).await;
            assert_eq!([timers.pop_due(), timers.pop_due()], [Some(entry), None], "round {round}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn one_poll_at_a_time_asks_after_a_kind_in_a_region() {
        let ([a, b, c], mut timers) = (entry_ids(), PollTimers::default());
        timers.add(a, &resource("disk"), FirstPoll::AfterPause);
        timers.add(b, &resource("disk2"), FirstPoll::AfterPause);
        assert!(timers.take_due().is_empty());
        timers.add(c, &resource("disk3 region:south"), FirstPoll::AtOnce);
        assert_eq!(timers.take_due()[0].entries, [c]);

        advance(SECOND).await;
        let polls = timers.take_due();
        assert_eq!(Vec::from_iter(polls.iter().map(|poll| &poll.entries)), [&[a, b]]);
        assert_eq!(timers.next_due(), None);
        timers.answered(&polls[0].key);
        assert!(timers.next_due().is_some());

        for (entry, line) in [(a, "disk"), (b, "disk2"), (c, "disk3 region:south")] {
            assert!(!timers.is_empty());
            timers.remove(entry, &resource(line));
        }
        assert!(timers.is_empty());
    }

    #[tokio::test(start_paused = true)]
    async fn only_the_slowest_kind_is_polled_often_and_only_once_it_is_about_due() {
        let ([first, last, disk], mut timers) = (entry_ids(), PollTimers::default());
        timers.add(first, &resource("machine"), FirstPoll::AfterPause);
        timers.add(last, &resource("machine2"), FirstPoll::AfterPause);
        timers.add(disk, &resource("disk"), FirstPoll::AfterPause);
        // A machine takes a minute as a rule.
        advance(SECOND * 30).await;
        assert_eq!(polled_again_in_a_second(&mut timers).await, []);
        advance(SECOND * 30).await;
        assert_eq!(polled_again_in_a_second(&mut timers).await, [first, last]);
    }

    #[tokio::test(start_paused = true)]
    async fn every_kind_is_polled_often_once_the_slowest_is_nearly_done() {
        let ([machine, disk], mut timers) = (entry_ids(), PollTimers::default());
        timers.add(machine, &resource("machine"), FirstPoll::AfterPause);
        timers.add(disk, &resource("disk"), FirstPoll::AfterPause);
        advance(SECOND * 60).await;
        assert_eq!(polled_again_in_a_second(&mut timers).await, [disk, machine]);
    }

    /// Answers the polls that are due, and gives what is due again a second later.
    async fn polled_again_in_a_second(timers: &mut PollTimers) -> Vec<EntryId> {
        timers.take_due().iter().for_each(|poll| timers.answered(&poll.key));
        advance(SECOND).await;
        let polls = timers.take_due();
        polls.iter().for_each(|poll| timers.answered(&poll.key));
        polls.into_iter().flat_map(|poll| poll.entries).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn the_last_of_the_slow_deletes_is_polled_most_often() {
        let ([first, last], mut timers) = (entry_ids(), PollTimers::default());
        timers.add(first, &resource("machine"), FirstPoll::AfterPause);
        timers.add(last, &resource("machine2"), FirstPoll::AfterPause);
        advance(SECOND * 60).await;
        timers.take_due().iter().for_each(|poll| timers.answered(&poll.key));
        let pause = |timers: &PollTimers| (timers.next_due().unwrap() - Instant::now()).as_millis();
        assert_eq!(pause(&timers), 700);
        timers.remove(first, &resource("machine"));
        assert_eq!(pause(&timers), 250);
    }
}

mod relisting {
    use super::*;

    fn north() -> Scope {
        Scope::Region("north".into())
    }

    fn due(relisting: &mut Relisting, work: &OpenWork) -> Vec<(Scope, Tick)> {
        relisting.take_due(work).into_iter().map(|request| (request.scope, request.since)).collect()
    }

    #[tokio::test(start_paused = true)]
    async fn a_run_cannot_end_before_a_listing_that_began_after_its_last_change() {
        let (relisting, idle) = (&mut Relisting::new(&listings("")), &OpenWork::default());
        assert!(!relisting.is_listing(idle));
        relisting.changed(&north(), Tick(2));
        assert_eq!(due(relisting, idle), [(north(), Tick(2))]);
        relisting.changed(&north(), Tick(4));
        assert!(due(relisting, idle).is_empty() && relisting.is_listing(idle), "one listing is in flight at a time");
        relisting.succeeded(&north(), Tick(3));
        assert_eq!(due(relisting, idle), [(north(), Tick(4))]);
        relisting.succeeded(&north(), Tick(5));
        assert!(!relisting.is_listing(idle));
    }

    #[tokio::test(start_paused = true)]
    async fn every_scope_is_listed_again_after_the_last_machine() {
        let (relisting, idle) = (&mut Relisting::new(&listings("")), &OpenWork::default());
        relisting.machine_ended(Tick(2));
        assert!(!relisting.are_machines_gone(idle));
        assert_eq!(due(relisting, idle), [north(), Scope::Zones, Scope::Identity].map(|scope| (scope, Tick(2))));
        relisting.succeeded(&north(), Tick(3));
        assert!(relisting.are_machines_gone(idle));
    }

    #[tokio::test(start_paused = true)]
    async fn the_last_listing_is_prepared_once_after_the_last_machine_whatever_is_left() {
        let (with_machine, without) = (planned("machine owned; subnet owned"), planned("subnet owned"));
        let relisting = &mut Relisting::new(&without.listings);
        assert!(relisting.take_regions_to_prepare(without.table.open_work()).is_empty(), "no machine has ended");
        relisting.machine_ended(Tick(2));
        assert!(relisting.take_regions_to_prepare(with_machine.table.open_work()).is_empty());
        assert_eq!(relisting.take_regions_to_prepare(without.table.open_work()), ["north".into()]);
        assert!(relisting.take_regions_to_prepare(without.table.open_work()).is_empty());
        relisting.machine_ended(Tick(3));
        assert_eq!(relisting.take_regions_to_prepare(&OpenWork::default()), ["north".into()]);
    }

    #[tokio::test(start_paused = true)]
    async fn while_machines_die_a_presence_check_decides_whether_to_list_in_full() {
        let state = planned("machine owned");
        let (relisting, work) = (&mut Relisting::new(&state.listings), state.table.open_work());
        relisting.changed(&north(), Tick(2));
        assert!(!relisting.is_listing(work) && !relisting.are_machines_gone(work));
        advance(SECOND * 15).await;
        assert_eq!(due(relisting, work), [(Scope::Presence("north".into()), Tick(1))]);
        relisting.presence_is_unclear(&"north".into(), Tick(3));
        assert_eq!(due(relisting, work), [(north(), Tick(3))]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_scope_that_keeps_failing_is_given_up_and_named() {
        let (relisting, idle) = (&mut Relisting::new(&listings("")), &OpenWork::default());
        relisting.changed(&north(), Tick(2));
        for tick in 3..6 {
            assert_eq!(due(relisting, idle).len(), 1);
            relisting.failed(failure("failing machine").unwrap(), Tick(tick));
            assert!(due(relisting, idle).is_empty(), "a pause comes first");
            advance(SECOND * 10).await;
        }
        assert!(!relisting.is_listing(idle));
        assert_eq!(Vec::from_iter(relisting.failures().map(|failure| failure.scope.clone())), [north()]);
    }
}

mod tries {
    use super::*;

    /// Gives the same reply a second apart, until the step is neither tried nor polled again.
    async fn ending(reply: impl Fn(&mut Tries, Activity) -> Next) -> Next {
        let (mut tries, activity) = (Tries::default(), Activity::IdleSince(Instant::now()));
        for _ in 0..100 {
            match reply(&mut tries, activity) {
                Next::Retry { .. } | Next::RelistAndRetry { .. } | Next::KeepPolling => advance(SECOND).await,
                next => return next,
            }
        }
        panic!("it is tried for ever");
    }

    #[tokio::test(start_paused = true)]
    async fn no_step_is_tried_for_ever() {
        let why = problem(Cause::Other);
        let give_up = || Next::GiveUp(why.clone().into());
        for (outcome, expected) in [
            (Outcome::InUse(why.clone()), give_up()),
            (Outcome::Again(why.clone()), give_up()),
            (Outcome::Final(why.clone()), give_up()),
            (Outcome::Fatal(why.clone()), Next::StopRun(why.clone().into())),
        ] {
            assert_eq!(ending(|tries, activity| tries.after_call(outcome.clone(), activity)).await, expected);
            assert_eq!(ending(|tries, activity| tries.after_poll(outcome.clone(), activity)).await, expected);
        }
        let still_there = ending(|tries, activity| tries.after_poll(Outcome::Present, activity)).await;
        assert_eq!(still_there, Next::GiveUp(StepFailure::StillThere));
        assert_eq!(ending(|tries, _| tries.after_reappearing()).await, Next::GiveUp(StepFailure::StillListed));
    }

    #[tokio::test(start_paused = true)]
    async fn in_use_is_put_up_with_until_45_seconds_after_all_else_has_ended() {
        let mut tries = Tries::default();
        let mut refuse = |activity| variant(&tries.after_call(Outcome::InUse(problem(Cause::InUse)), activity));
        assert_eq!(refuse(Activity::Waiting), "Retry");
        advance(SECOND * 600).await;
        assert_eq!(refuse(Activity::Waiting), "RelistAndRetry");
        let idle = Activity::IdleSince(Instant::now());
        advance(SECOND * 45).await;
        assert_eq!(refuse(idle), "Retry");
        advance(SECOND).await;
        assert_eq!(refuse(idle), "GiveUp");
    }

    #[tokio::test(start_paused = true)]
    async fn what_does_not_go_by_itself_gets_a_call_but_not_for_ever() {
        let mut tries = Tries::default();
        let mut endings = Vec::new();
        for _ in 0..5 {
            assert_eq!(tries.after_call(Outcome::Pending, Activity::Waiting), Next::Poll);
            let mut polls = (0..10).map(|_| tries.after_poll(Outcome::Present, Activity::Waiting));
            endings.extend(polls.find(|next| *next != Next::KeepPolling));
        }
        assert!(tries.needs_call() && matches!(endings[0], Next::RelistAndRetry { .. }));
        assert_eq!(endings[4], Next::GiveUp(StepFailure::DeleteHasNoEffect));
    }
}

mod checks_of_tags {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn data_is_lost_only_within_10_seconds_of_a_check() {
        let table = &mut planned("disk owned; disk2 owned; store owned; machine owned; snapshot shared").table;
        let [disk, disk2, machine] = removals(table, ["disk", "disk2", "machine"]);
        let steps = [disk, entry(table, "store", Phase::Empty), machine, entry(table, "snapshot", Phase::Untag)];
        assert_eq!(steps.map(|step| tag_checks::is_needed(&table[step])), [true, true, false, false]);

        table.history_mut(disk2).tags_checked = Some(Instant::now());
        let to_check = || tag_checks::together_with(disk, [disk, disk2, disk].into_iter(), table);
        advance(SECOND * 10).await;
        assert_eq!(to_check(), [disk]);
        advance(SECOND).await;
        assert_eq!(to_check(), [disk, disk2]);
    }

    #[test]
    fn any_change_counts_but_for_the_tag_that_the_run_wrote_itself() {
        let ours = Tag::new("cluster/demo-569wj", "owned");
        for (planned, current, is_unchanged) in [
            ("disk owned team=qe", "disk owned team=qe", true),
            ("disk", "disk owned", true),
            ("disk owned", "disk owned keep", false),
            ("disk owned", "disk", false),
            ("disk", "disk shared", false),
        ] {
            let tags = resource(current).tags.unwrap();
            assert_eq!(
                tag_checks::are_unchanged(&resource(planned), &tags, Some(&ours)),
                is_unchanged,
                "{planned} to {current}"
            );
        }
    }

    #[test]
    fn tags_that_cannot_be_read_never_let_the_delete_go_ahead() {
        for (cause, next) in [(Cause::Unavailable, "Retry"), (Cause::Denied, "GiveUp"), (Cause::Credentials, "StopRun")]
        {
            assert_eq!(variant(&tag_checks::after_failed_read(&mut Tries::default(), &problem(cause))), next);
        }
    }
}
