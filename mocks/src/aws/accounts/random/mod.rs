//! Seeded accounts full of look-alikes, each with exactly what a correct destroy and a correct reap come to.

mod changes;
mod draw;
mod expect;
mod makers;

use fastrand::Rng;

use crate::aws::{CallFault, Cluster, ClusterSpec, Config, Faults, Kind, Sim};
pub use crate::common::{Ending, Reaped};

const REGIONS: [&str; 7] =
    ["us-east-1", "us-east-1", "us-west-2", "eu-west-1", "us-gov-east-1", "cn-north-1", "eusc-de-east-1"];
/// The second region of an account in us-east-1.
const FAR_REGION: &str = "us-west-2";

/// What cannot be read in an account.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    /// A rare kind, which the tag index lists too.
    KeyPairsDenied,
    /// The same kind, with server errors that never end.
    KeyPairsFailing,
    /// A rare kind that the tag index does not list.
    GroupsDenied,
    /// A kind that every cluster has.
    VolumesDenied,
    TagIndexDenied,
    /// A policy forbids the region that the target is not in.
    FarRegionForbidden,
}

/// An account that has been drawn, with its faults already set.
#[derive(Clone, Debug)]
pub struct Random {
    pub sim: Sim,
    pub target: Cluster,
    pub ending: Ending,
    /// The clusters that a reaper with `--older-than 24h` may take. The target is here or in `kept`.
    pub due: Vec<Cluster>,
    /// The clusters that such a reaper must leave whole.
    pub kept: Vec<Cluster>,
    pub gap: Option<Gap>,
    /// Whether deleting the target's node group is denied, which nobody can know beforehand.
    pub has_denied_delete: bool,
    /// Whether the reaper is told to take the clusters of every maker, and not only the installer's.
    pub reaps_every_maker: bool,
    /// What was drawn, for the message of a failing test.
    pub description: String,
    clusters: Vec<Drawn>,
    rng: Rng,
}

/// One cluster, and the facts that decide what must become of it.
#[derive(Clone, Debug)]
struct Drawn {
    cluster: Cluster,
    spec: ClusterSpec,
    tags: Vec<ReaperTag>,
    /// Something that can be seen beforehand stands in the way of a part of it.
    is_blocked: bool,
    /// The infra ID of a cluster that lives in its network, or has an endpoint service on its balancer.
    tenant: Option<String>,
    has_key_pair: bool,
    has_scaling_group: bool,
    /// It owns a machine or a VPC.
    has_home: bool,
    owns_network: bool,
    /// It was made after the plan.
    is_late: bool,
    /// It has data that was made after the plan.
    has_late_data: bool,
}

/// A keep or expiry tag, and where it is.
#[derive(Clone, Copy, Debug)]
struct ReaperTag {
    says: Says,
    /// On a machine or the VPC, or on anything but data in a cluster that has neither.
    speaks_for_the_cluster: bool,
    /// On an IAM entity or a zone, which show from any region.
    is_global: bool,
}

/// What a keep or expiry tag tells the reaper.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Says {
    Keep,
    ExpiresLater,
    Expired,
    NoDate,
}

pub fn random(seed: u64) -> Random {
    let mut rng = Rng::with_seed(seed);
    let region = REGIONS[rng.usize(..REGIONS.len())];
    let sim = Sim::new(Config { regions: vec!["us-east-1".into(), FAR_REGION.into()], ..Config::default() });
    let (target, clusters, notes) = sim.with(|world| draw::account(world, &mut rng, region));
    let reaps_every_maker = rng.u32(..4) > 0;
    let mut random = Random {
        sim,
        target,
        ending: Ending::Complete,
        due: Vec::new(),
        kept: Vec::new(),
        gap: None,
        has_denied_delete: false,
        reaps_every_maker,
        description: format!("seed {seed}, {region}, every maker is reaped: {reaps_every_maker}: {}", notes.join("; ")),
        clusters,
        rng,
    };
    random.draw_faults(seed);
    random.update_expectations();
    random
}

impl Random {
    fn drawn(&self, infra_id: &str) -> &Drawn {
        self.clusters.iter().find(|drawn| drawn.cluster.infra_id == infra_id).expect("it has been drawn")
    }

    fn draw_faults(&mut self, seed: u64) {
        let Drawn { spec, has_scaling_group, .. } = self.drawn(&self.target.infra_id).clone();
        self.gap = match self.rng.u32(..24) {
            0 | 1 => Some(Gap::KeyPairsDenied),
            2 => Some(Gap::KeyPairsFailing),
            // A destroy would lose sight of the target's own group.
            3 if !has_scaling_group => Some(Gap::GroupsDenied),
            4 => Some(Gap::VolumesDenied),
            5 => Some(Gap::TagIndexDenied),
            6..=13 if spec.region == "us-east-1" => Some(Gap::FarRegionForbidden),
            _ => None,
        };
        // What a management cluster comes to after half a destroy of its hosted cluster is not worked out.
        let is_a_tenant = self.clusters.iter().any(|drawn| drawn.tenant.as_ref() == Some(&spec.infra_id));
        let groups = self.sim.with(|world| world.owned(&self.target, Kind::SecurityGroup));
        self.has_denied_delete = groups.contains(&self.target.node_group) && !is_a_tenant && self.rng.u32(..10) == 0;
        self.description += &format!("; gap: {:?}; a denied delete: {}", self.gap, self.has_denied_delete);

        let mut faults = Faults::transient(seed);
        let denied_read = match self.gap {
            Some(Gap::KeyPairsDenied) => "ec2:DescribeKeyPairs",
            Some(Gap::GroupsDenied) => "autoscaling:DescribeAutoScalingGroups",
            Some(Gap::VolumesDenied) => "ec2:DescribeVolumes",
            Some(Gap::TagIndexDenied) => "tag:GetResources",
            _ => "",
        };
        match self.gap {
            // Nothing else can tell of a key pair then.
            Some(Gap::KeyPairsDenied | Gap::KeyPairsFailing) => faults = faults.with_an_exact_index(),
            Some(Gap::FarRegionForbidden) => faults.forbidden_regions.push(FAR_REGION.into()),
            _ => {}
        }
        if self.gap == Some(Gap::KeyPairsFailing) {
            let failure = CallFault::Error(500, "InternalError");
            self.sim.intercept(move |call| (call.action == "DescribeKeyPairs").then_some(failure));
        }
        let group = self.has_denied_delete.then(|| self.target.node_group.clone());
        self.sim.set_faults(faults.denying(move |permission, _, resource| {
            permission == denied_read || (permission == "ec2:DeleteSecurityGroup" && group.as_deref() == Some(resource))
        }));
    }
}
