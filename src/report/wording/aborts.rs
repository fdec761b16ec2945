//! A refusal or a failed read, as an error that says what failed, why, and what to do.

use std::collections::BTreeSet;

use tagsweep_api::Problem;
use tagsweep_api::conventions::{Maker, Nouns, OwnTag, Stake};

use super::{RUN_AGAIN, Words};
use crate::failure::Failure;
use crate::model::{
    Abort, Conflict, Management, NearMiss, NoSuchCluster, Region, RegionDoubt, TagPattern, UnownedMachine,
};
use crate::words::{a, capitalised, count, plural, some_of};

/// How many clusters or resources an error names, where one would do as an example.
const MOST_NAMED: usize = 5;

impl Words {
    pub fn failure(&self, abort: &Abort) -> Failure {
        let Nouns { account, tag, .. } = self.nouns;
        let error = |message: String| Failure::new(abort.exit(), message);
        match abort {
            Abort::Interrupted => error("interrupted; nothing was deleted".into()),
            Abort::TimedOut => {
                error("the time ran out while listing resources; nothing was deleted".into()).remedy("Raise --timeout.")
            }
            Abort::Cloud(problem) => problem.clone().into(),
            Abort::NotListed { account, failure } => {
                let (what, account) = (self.listed(std::slice::from_ref(failure)), self.account(account));
                caused_by(failure.problem(), error(format!("could not list {what} of {account}; nothing was deleted")))
            }
            Abort::RegionsUnknown(problem) => {
                caused_by(problem, error(format!("could not list the {account}'s regions; name them with --region")))
            }
            Abort::NoRegionRead(failure) if !self.conventions.has_regions() => {
                caused_by(failure.problem(), error(format!("could not list {}", self.scope(failure))))
            }
            Abort::NoRegionRead(failure) => {
                caused_by(failure.problem(), error(format!("no region could be read, such as {}", self.scope(failure))))
            }
            Abort::GlobalUnread(failure) => {
                caused_by(failure.problem(), error(format!("could not read {}", self.scope(failure))))
            }
            Abort::ProtectionUnread { resource, problem } => {
                caused_by(problem, error(format!("could not read whether {resource} is protected")))
            }
            Abort::ControlPlaneUnread { manager, problem } => caused_by(
                problem,
                error(format!("could not ask {} whether it runs the cluster; nothing was deleted", manager.title())),
            ),
            Abort::RegionNotEnabled { account, region } => {
                error(format!("the region {region} is not enabled for {}", self.account(account)))
            }
            Abort::NoSuchCluster(missing) => {
                let place = self.searched(&missing.account, &missing.regions);
                self.with_leads(missing, error(format!("no cluster fits \"{}\" in {place}", missing.asked)))
            }
            Abort::NameGivenAsId { given, clusters } => {
                error(format!("no cluster has the infra ID {given}; nothing was deleted"))
                    .because([format!("{given} is the name of {}", some_of(clusters, MOST_NAMED))])
                    .remedy(format!(
                        "Put that infra ID in its place, or use `tagsweep destroy --cluster NAME{}`.",
                        self.platform_flag()
                    ))
            }
            Abort::WrongAccount { found, named } if self.conventions.file_names_account() => {
                error(format!("the file is for {account} {found}, not {named}"))
                    .remedy(format!("Choose another file, or correct the {account}."))
            }
            Abort::WrongAccount { found, named } => {
                error(format!("the credentials are for {account} {found}, not {named}"))
                    .remedy(format!("Choose other credentials, such as with --profile, or correct the {account}."))
            }
            Abort::Managed { cluster, manager, evidence } => self.with_management(
                *manager,
                evidence,
                error(format!("{} is managed by {}", self.cluster(cluster), manager.title())),
            ),
            Abort::UnownedMachines { cluster, machines } => {
                let (cluster, noun) = (self.cluster(cluster), plural(self.nouns.machine));
                error(format!("{cluster} still runs, on {noun} that it does not own"))
                    .because(machines.iter().map(|machine| self.unowned_machine(machine)).collect::<BTreeSet<_>>())
                    .remedy(format!("Remove them through whatever made them, such as their stacks, {RUN_AGAIN}"))
            }
            Abort::UnprovedNode { cluster, node, container } => {
                let (node, container) = (self.resource(node), self.resource(container));
                let mark = cluster.sufficient_tag().map_or(String::new(), |mark| mark.to_string());
                error(format!("only a part of {} can be proved; nothing was deleted", self.cluster(cluster)))
                    .because([format!("{node} is named as one of its nodes, and has no {tag} of the cluster's")])
                    .remedy(format!(
                        "If {container} is the cluster's alone, give it the {tag} {mark}. If not, {tag} each node."
                    ))
            }
            Abort::LivesElsewhere { cluster, region, searched } => {
                self.with_home(region, searched, error(format!("{} lives in {region}", self.cluster(cluster))))
            }
            Abort::LivesInOtherAccount { cluster, account: home } => {
                error(format!("{} lives in {}; nothing was deleted", self.cluster(cluster), self.account(home)))
                    .remedy(format!("Pass --{account} {home}, or choose credentials for that {account}."))
            }
            Abort::MayLiveElsewhere { cluster, region, doubt } => {
                let (cluster, region) = (self.cluster(cluster), region.as_deref().unwrap_or("another region"));
                let failure =
                    error(format!("{cluster} may live in {region}, which could not be read; nothing was deleted"));
                self.with_doubt(region, doubt, failure)
            }
            Abort::UsedByOther { cluster, other, conflicts } => {
                error(format!("another cluster, {other}, depends on resources of {}", self.cluster(cluster)))
                    .because(self.conflicts(other, conflicts))
                    .remedy(format!(
                        "Destroy {other} first (tagsweep destroy --cluster {other}{}), or remove its {tag}s if they \
                         are wrong.",
                        self.platform_flag()
                    ))
            }
            Abort::MisspeltKeepTag(near_miss) => {
                let NearMiss { resource, found, keep_tag } = &**near_miss;
                let is_built_in = *keep_tag == TagPattern::built_in(self.conventions);
                let misspelt = if is_built_in { format!("that {tag}") } else { format!("the flag or the {tag}") };
                error(format!("the keep {tag} {keep_tag} matches nothing of the cluster's"))
                    .because([format!("{} has the {tag} {found}, and would be deleted", self.resource(resource))])
                    .remedy(self.correction_of(&misspelt))
            }
            Abort::MisspeltKeepRule(near_miss) => {
                error(format!("the keep {tag} {} matches nothing; nothing was deleted", near_miss.keep_tag))
                    .because([self.nearly_kept(near_miss)])
                    .remedy(self.correction_of(&format!("the rule or the {tag}")))
            }
            Abort::TooManyDue { due, limit } => {
                let verb = if *due == 1 { "is" } else { "are" };
                error(format!("{} {verb} due, and the limit is {limit}; nothing was deleted", count(*due, "cluster")))
                    .remedy("Check the list. If it is right, raise --max-clusters.")
            }
            Abort::Reprieved { cluster, reprieve } => {
                error(format!("{} is {}", self.cluster(cluster), self.reprieve_or_tag(reprieve)))
                    .remedy(format!("Wait until then, run `{}`, or pass --ignore-keep.", self.clear_command(cluster)))
            }
            Abort::NotThePlannedCluster(cluster) => {
                error(format!("{} may be a new cluster with the name of the one in the plan", self.cluster(cluster)))
                    .because([format!(
                        "it has new resources, and no {} or network that the plan knows",
                        self.nouns.machine
                    )])
                    .remedy("If it is to go, save a new plan.")
            }
            Abort::NoticeNotDelivered(why) => {
                error(format!("its notice was not given, because the webhook failed: {why}"))
                    .remedy("Fix the webhook. The next run announces it again.")
            }
            Abort::OwnTagNotChanged(own, problem) => {
                caused_by(problem, error(format!("could not change the cluster's {tag} {}", self.own_key(*own))))
            }
            Abort::NothingCanHold(own) => {
                error(format!("the cluster owns nothing that can hold the {tag} {}", self.own_key(*own)))
            }
            Abort::NotWhole => error("not all of it can be deleted, so the reaper deletes none of it".into()),
            Abort::FirstSeenNotWritten(problem) => caused_by(problem, error(self.never_due())),
            Abort::NothingTaggable(ids) => error(self.never_due())
                .because([format!("all that is left is of a kind that tagsweep cannot {tag} or delete")])
                .because(ids.iter().map(ToString::to_string))
                .remedy("Delete it with its own service."),
        }
    }

    fn with_leads(&self, missing: &NoSuchCluster, failure: Failure) -> Failure {
        let Nouns { container, tag, .. } = self.nouns;
        let weak_lead =
            |id| format!("{} is named after {id}, but has no cluster's {tag}, so it proves nothing", a(container));
        let remedy = match &missing.similar[..] {
            [] if !self.conventions.has_regions() => {
                format!("`tagsweep list{}` shows its clusters.", self.platform_flag())
            }
            [] => format!("`tagsweep list{}` shows the clusters of every region.", self.platform_flag()),
            similar => format!("Did you mean {}?", some_of(similar, MOST_NAMED)),
        };
        failure
            .because(missing.weak_leads.iter().map(weak_lead))
            .because(missing.sets.iter().map(|set| format!("{set} is a ccoctl set, which `destroy --tag` removes")))
            .because(self.warnings(&missing.unread))
            .remedy(remedy)
    }

    fn with_management(&self, manager: Maker, evidence: &Management, failure: Failure) -> Failure {
        let service = manager.title();
        let has_tags = |resource| {
            let by_tags = || format!("{} has that service's {}s", self.resource(resource), self.nouns.tag);
            self.conventions.sign_of_manager(resource).unwrap_or_else(by_tags)
        };
        let allow = "Delete it through that service. To delete what the service has left, pass --allow-managed.";
        match evidence {
            Management::Tags(resource) => failure.because([has_tags(resource)]).remedy(allow),
            Management::Unconfirmed(resource, problem) => failure
                .because([
                    has_tags(resource),
                    format!("could not ask {service} whether the cluster is gone: {problem}"),
                ])
                .remedy(allow),
            Management::ControlPlaneIn(region) => failure
                .because([format!("{service} has a cluster of that name in {region}")])
                .remedy(format!(
                    "Delete it through {service}, then run this command again for what {service} leaves behind. To go on \
                     regardless, pass --allow-managed."
                )),
        }
    }

    fn with_home(&self, home: &str, searched: &[Region], failure: Failure) -> Failure {
        let Nouns { machine, container, global, .. } = self.nouns;
        let has_global_containers = self.conventions.lists_all_regions_at_once();
        let signs = if has_global_containers { machine.to_owned() } else { format!("{machine} or {container}") };
        let not_here = format!("it has no {signs} in {}", some_of(searched, 6));
        failure
            .because((!searched.is_empty()).then_some(not_here))
            .because([format!("its {global} and DNS resources are in no region, and the cluster still needs them")])
            .remedy(format!("Name the region {home} instead, in --region or in the file, {RUN_AGAIN}"))
    }

    fn with_doubt(&self, region: &str, doubt: &RegionDoubt, failure: Failure) -> Failure {
        let Nouns { machine, container, global, record_target, .. } = self.nouns;
        match doubt {
            RegionDoubt::ReadFailed(problem) => caused_by(problem, failure),
            RegionDoubt::RecordsPointThere => failure
                .because([format!(
                    "its DNS records point at {} there, and it has no {machine} or {container} elsewhere",
                    plural(record_target)
                )])
                .remedy(format!("Use credentials that can read {region}, and name that region.")),
            RegionDoubt::OnlyGlobalResources => failure
                .because([format!("only its {global} and DNS resources can be seen, and a running cluster needs them")])
                .remedy("If it was in a region that can be read, name that with --region."),
        }
    }

    fn unowned_machine(&self, UnownedMachine { machine, tag }: &UnownedMachine) -> String {
        let stack = self.conventions.stack_of(machine).map(|name| format!(" and belongs to the stack {name}"));
        format!("{} is {}{}", self.resource(machine), self.tagged(tag), stack.unwrap_or_default())
    }

    fn conflicts(&self, other: &str, conflicts: &[Conflict]) -> Vec<String> {
        let describe = |conflict: &Conflict| {
            let verb = if conflict.stake == Stake::Owns { "owns" } else { "shares" };
            format!("{other} {verb} {}", self.resource(&conflict.resource))
        };
        let mut lines: Vec<_> = conflicts.iter().take(MOST_NAMED).map(describe).collect();
        if conflicts.len() > MOST_NAMED {
            lines.push(format!("and {} more", conflicts.len() - MOST_NAMED));
        }
        lines
    }

    fn correction_of(&self, misspelt: &str) -> String {
        format!("{}s are compared exactly. Correct {misspelt}, {RUN_AGAIN}", capitalised(self.nouns.tag))
    }

    fn never_due(&self) -> String {
        format!("{} could not be written, so it would never fall due", self.own_key(OwnTag::FirstSeen))
    }
}

/// Adds the provider's account of a failed call, and its advice.
fn caused_by(problem: &Problem, failure: Failure) -> Failure {
    Failure { remedy: problem.remedy.clone(), ..failure.because([&problem.message]) }
}
