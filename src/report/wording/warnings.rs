//! What a person should know, although it does not change the exit code.

use std::sync::Arc;

use tagsweep_api::Resource;
use tagsweep_api::conventions::{Nouns, OwnTag};

use super::Words;
use crate::model::{Emptied, NearMiss, Warning};
use crate::platforms::POLICY_COMMAND;
use crate::words::{a, count, some_of};

/// How many resources a warning names, where each may need a person's attention.
pub(super) const MOST_NAMED: usize = 50;

impl Words {
    pub fn warnings(&self, warnings: &[Warning]) -> Vec<String> {
        warnings.iter().map(|warning| self.warning(warning)).collect()
    }

    pub fn warning(&self, warning: &Warning) -> String {
        let Nouns { account, tag, tagged, .. } = self.nouns;
        match warning {
            Warning::NotListed(failures) => self.could_not_list(failures),
            Warning::KindsDenied(kinds) => format!(
                "could not list these kinds, for lack of permission: {}. `tagsweep {POLICY_COMMAND}{}` shows the \
                 actions to allow",
                kinds.join(", "),
                self.platform_flag()
            ),
            Warning::ScopeUnread(failure) => format!("could not read {}: {}", self.scope(failure), failure.problem()),
            Warning::StoppedWhileListing => format!(
                "the run stopped before it had listed everything, so more may be left, such as {} resources",
                self.nouns.global
            ),
            Warning::TagsUnread(resources) => {
                format!("the {tag}s of these could not be read: {}", self.some_resources(resources, 5))
            }
            Warning::OtherRegionsUnknown(problem) => {
                format!("could not check whether the cluster lives in another region: {problem}")
            }
            Warning::RegionsUnchecked(regions) => {
                format!("could not check whether the cluster lives in {}", some_of(regions, 6))
            }
            Warning::ProtectionUnread { count: unread, first } => {
                format!("could not read the protection of {}: {first}", count(*unread, "resource"))
            }
            Warning::CreatorUnread(problem) => format!("could not ask who created a cluster: {problem}"),
            Warning::PriceUnread(problem) => format!("could not estimate a cluster's cost: {problem}"),
            Warning::Reprieved(reprieve) => format!("the cluster is {}", self.reprieve_or_tag(reprieve)),
            Warning::KeepTagKeepsOnly(resources) => format!(
                "{} keeps only {} and what that needs. It does not keep the cluster: a destroy deletes the rest. To \
                 keep all of it, use `tagsweep keep`",
                self.own_key(OwnTag::Keep),
                self.some_resources(resources, 3)
            ),
            Warning::LookAlikes(likeness, resources) => self.look_alikes(*likeness, resources),
            Warning::RelatedSet { name, region } => {
                let removal = self.set_removal(name, region.as_deref().unwrap_or("REGION")).unwrap_or_default();
                format!("ccoctl's set {name} looks like this cluster's, and stays. To remove it: {removal}")
            }
            Warning::StacksRemain(stacks) => format!(
                "these stacks hold infrastructure that the cluster used, and stay: {}. Delete those that served only it",
                some_of(stacks, MOST_NAMED)
            ),
            Warning::Kept(resource, reason) => format!("{} stays: {}", self.resource(resource), self.reason(reason)),
            Warning::SimilarIds(ids) => {
                format!("the {account} has other clusters with a similar ID, which stay: {}", some_of(ids, 5))
            }
            Warning::NearlyKept(near_miss) => {
                let NearMiss { resource, found, keep_tag } = &**near_miss;
                let resource = self.resource(resource);
                format!("{resource} has the {tag} {found}, which is not the keep {tag} {keep_tag}, so it is not kept")
            }
            Warning::KeepTagUnused(pattern) => format!("the keep {tag} {pattern} matches nothing of the cluster's"),
            Warning::KeepTagsOnNoCluster(patterns) => {
                let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();
                format!("no cluster has the keep {tag} {}", some_of(&patterns, 10))
            }
            Warning::TagOfDeadCluster(resource, cluster) => {
                format!("{} has {} of the cluster {cluster}, which no longer exists", self.resource(resource), a(tag))
            }
            Warning::ProtectionLifted(resources) => {
                format!("--disable-protection lifts the protection of {}", self.some_resources(resources, MOST_NAMED))
            }
            Warning::KeepTagNotWritten(resource, failure) => format!(
                "{} is kept, but could not be {tagged} so, and a reaper may take it: {}",
                self.resource(resource),
                self.step_failure(failure)
            ),
            Warning::ReapingNotWritten(problem) => format!(
                "{} could not be written, so the next reap may not find this cluster due: {}",
                self.own_key(OwnTag::Reaping),
                problem.as_ref().map_or("no answer came in time", |problem| &problem.message)
            ),
            Warning::ContentsLost(resource, Emptied::Fully) => {
                format!("{} is left, but has been emptied: its objects are gone", self.resource(resource))
            }
            Warning::ContentsLost(resource, Emptied::Partly) => {
                format!("{} is left, but was being emptied: some of its objects may be gone", self.resource(resource))
            }
            Warning::InexactName(asked) => {
                format!("\"{asked}\" is not known to be its exact name; check that this is the cluster you mean")
            }
            Warning::InstallerWouldHarm(clusters) => format!(
                "given this file, openshift-install would also delete the DNS records of {}, since it goes by their \
                 names. `tagsweep destroy` leaves them",
                some_of(clusters, 5)
            ),
        }
    }

    pub(super) fn some_resources(&self, resources: &[Arc<Resource>], most: usize) -> String {
        some_of(&resources.iter().map(|resource| self.resource(resource)).collect::<Vec<_>>(), most)
    }
}
