//! Seeded accounts full of look-alikes, each with the ending that a correct destroyer reaches.

use std::time::Duration;

use fastrand::Rng;

use crate::{ACCOUNT, Cluster, ClusterSpec, Config, Faults, Kind, MadeBy, Protection, Sim, Stage, World};

const SUFFIX_ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const REGIONS: [&str; 7] =
    ["us-east-1", "us-east-1", "us-west-2", "eu-west-1", "us-gov-east-1", "cn-north-1", "eusc-de-east-1"];
const ZONE_ACCOUNT: &str = "210987654321";

/// How destroying the target from its metadata, with no other option, must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    Incomplete,
    Refused,
}

#[derive(Clone, Debug)]
pub struct Random {
    /// Its faults are already set.
    pub sim: Sim,
    pub target: Cluster,
    pub ending: Ending,
    /// The clusters that a reaper with `--older-than 24h` may take. The target is here or in `kept`.
    pub due: Vec<Cluster>,
    /// The clusters that such a reaper must leave whole.
    pub kept: Vec<Cluster>,
    /// What was drawn, for the message of a failing test.
    pub description: String,
}

struct Draw<'w> {
    world: &'w mut World,
    rng: Rng,
    region: &'static str,
    /// Each cluster, and whether a reaper must keep it.
    clusters: Vec<(Cluster, bool)>,
    notes: Vec<String>,
}

pub fn random(seed: u64) -> Random {
    let mut rng = Rng::with_seed(seed);
    let region = REGIONS[rng.usize(..REGIONS.len())];
    let sim = Sim::new(Config { regions: vec!["us-east-1".into(), "us-west-2".into()], ..Config::default() });
    sim.set_faults(Faults::transient(seed));
    sim.with(|world| {
        let mut draw = Draw { world, rng, region, clusters: Vec::new(), notes: Vec::new() };
        let (target, ending) = draw.account();
        let group = |kept: bool| draw.clusters.iter().filter(|it| it.1 == kept).map(|it| it.0.clone()).collect();
        let description = format!("seed {seed}, {region}, {ending:?}: {}", draw.notes.join("; "));
        Random { sim: sim.clone(), target, ending, due: group(false), kept: group(true), description }
    })
}

impl Draw<'_> {
    /// True one time in `odds`, and then noted in the description.
    fn one_in(&mut self, odds: u32, note: &str) -> bool {
        let happens = self.rng.u32(..odds) == 0;
        self.notes.extend(happens.then(|| note.into()));
        happens
    }

    fn account(&mut self) -> (Cluster, Ending) {
        let name = ["demo", "test", "ci-op-x7", "a-name-cut-at-21-char"][self.rng.usize(..4)];
        let mut spec = self.spec(name);
        self.borrow(&mut spec);
        if self.one_in(5, "an older namesake") {
            let namesake = self.spec(name);
            self.add(namesake, false);
        }
        let index = self.clusters.len();
        let target = self.add(spec.clone(), true);
        self.neighbours(&spec);
        self.decoys(&target, &spec);
        let mut ending = if self.obstacles(&target, &spec) { Ending::Incomplete } else { Ending::Complete };
        if spec.stage != Stage::IamOnly && spec.network.is_none() && self.one_in(12, "a tenant") {
            let tenant =
                ClusterSpec { network: Some(target.network.clone()), stage: Stage::Installed, ..self.spec("tenant") };
            self.add(tenant, false);
            self.clusters[index].1 |= self.clusters.last().is_some_and(|tenant| tenant.1);
            ending = Ending::Refused;
        }
        (target, if spec.made_by == MadeBy::Rosa { Ending::Refused } else { ending })
    }

    fn spec(&mut self, name: &str) -> ClusterSpec {
        let suffix: String =
            (0..5).map(|_| char::from(SUFFIX_ALPHABET[self.rng.usize(..SUFFIX_ALPHABET.len())])).collect();
        let infra_id = format!("{}-{suffix}", format!("{name:.21}").trim_end_matches('-'));
        self.notes.push(format!("[{infra_id}]"));
        let stage = match self.one_in(6, "failed") {
            true if self.one_in(3, "IAM only") => Stage::IamOnly,
            true => Stage::Failed,
            false => Stage::Installed,
        };
        ClusterSpec {
            name: name.into(),
            region: self.region.into(),
            zones: self.rng.usize(1..=2),
            workers: self.rng.usize(..=3),
            volumes: self.rng.usize(..=3),
            objects: self.rng.usize(..=12),
            stage,
            made_by: if self.one_in(20, "ROSA") { MadeBy::Rosa } else { MadeBy::OpenShift },
            day_two: self.one_in(4, "day two"),
            terraform: self.one_in(5, "Terraform"),
            stopped: self.one_in(8, "stopped"),
            died_before_tagging: stage != Stage::Installed && self.one_in(2, "died before tagging"),
            controllers: self.one_in(3, "controllers"),
            ..ClusterSpec::new(&infra_id).hours_old([1, 20, 30, 500][self.rng.usize(..4)])
        }
    }

    /// Lets the cluster use a network, a zone, a role or a profile of the user's.
    fn borrow(&mut self, spec: &mut ClusterSpec) {
        if self.one_in(3, "shared VPC") {
            spec.network = Some(self.world.add_network(ACCOUNT, self.region));
            if self.one_in(2, "shared zone") {
                let account = if self.one_in(4, "in another account") { ZONE_ACCOUNT } else { ACCOUNT };
                spec.shared_zone = Some(self.world.add_zone(account, self.region, &spec.base_domain, true));
            }
        }
        if self.one_in(6, "shared role") {
            spec.shared_role = Some(self.world.add(spec, Kind::Role, "corporate-masters", &[]));
        }
        if self.one_in(6, "shared profile") {
            let role = self.world.add(spec, Kind::Role, "corporate-workers", &[]);
            spec.shared_profile = Some(self.world.add(spec, Kind::InstanceProfile, "corporate-workers", &[&role]));
        }
    }

    /// Builds the cluster, perhaps with a tag that overrules its age.
    fn add(&mut self, mut spec: ClusterSpec, is_target: bool) -> Cluster {
        let (now, hours) = (self.world.now(), Duration::from_secs(10 * 3600));
        let (tag, is_kept) = match self.rng.u32(..12) {
            0 => (Some(("expirationDate", (now + hours).strftime("%Y-%m-%dT%H:%M+00:00").to_string())), true),
            1 => (Some(("expirationDate", (now - hours).to_string())), false),
            2 => (Some(("expirationDate", "next week".into())), true),
            // On the target this tag would spare everything.
            3 if !is_target => (Some(("tagsweep/keep", "true".into())), true),
            _ => (None, spec.age < Duration::from_secs(24 * 3600)),
        };
        if let Some((key, value)) = tag {
            self.notes.push(format!("{} has {key}={value}", spec.infra_id));
            spec = spec.tagged(key, &value);
        }
        let cluster = self.world.add_cluster(&spec);
        let is_kept = is_kept || spec.made_by != MadeBy::OpenShift || spec.name.contains("preserve");
        self.clusters.push((cluster.clone(), is_kept));
        cluster
    }

    fn neighbours(&mut self, target: &ClusterSpec) {
        let name = &target.name;
        let mut names =
            vec![name.clone(), format!("my{name}"), format!("{name}-2"), "nested".into(), "preserve".into()];
        self.rng.shuffle(&mut names);
        for name in names.iter().take(self.rng.usize(1..=3)) {
            let mut spec = self.spec(name);
            if name == "nested" {
                spec.base_domain = target.domain();
            }
            if target.network.is_some() && self.one_in(2, "shares with the target") {
                spec.network = target.network.clone();
                spec.shared_role = target.shared_role.clone();
                // The installer refuses a shared zone that already has records under the cluster's domain.
                spec.shared_zone = target.shared_zone.clone().filter(|_| *name != target.name);
            } else if self.region == "us-east-1" && self.one_in(4, "in another region") {
                spec.region = "us-west-2".into();
            }
            if self.one_in(8, "another maker's") {
                spec.made_by = [MadeBy::Eks, MadeBy::Kops, MadeBy::HyperShift][self.rng.usize(..3)];
            }
            self.add(spec, false);
        }
    }

    /// Things of nobody's whose tags or names resemble the target's.
    fn decoys(&mut self, target: &Cluster, spec: &ClusterSpec) {
        let (key, id, at) = (target.tag_key(), &target.infra_id, spec.clone().hours_old(1));
        let tags = [
            (key.to_uppercase(), "owned"),
            (format!("{key}x"), "owned"),
            (format!("x-{key}"), "owned"),
            (key.clone(), "Owned"),
            (key.clone(), "owned-by-us"),
            (key.clone(), ""),
            ("kubernetes.io/cluster/*".into(), "owned"),
            ("karpenter.sh/discovery".into(), id),
            ("Name".into(), &format!("{id}-vpc")),
        ];
        for (index, (key, value)) in tags.iter().enumerate() {
            if self.rng.u32(..3) == 0 {
                let kind = [Kind::Volume, Kind::Bucket, Kind::Role, Kind::Snapshot][self.rng.usize(..4)];
                let decoy = self.world.add(&at, kind, &format!("{id}-decoy-{index}"), &[]);
                self.world.set_tag(&decoy, key, value);
            }
        }
        if !target.public_zone.is_empty() {
            self.world.add_record(&target.public_zone, &format!("wiki.{}", target.domain), "A", "192.0.2.7");
            let elsewhere = format!("gone-0123456789abcdef.elb.{}.amazonaws.com", self.region);
            self.world.add_record(&target.public_zone, &format!("old.{}", target.domain), "CNAME", &elsewhere);
        }
    }

    /// Adds what might be in the way, and tells whether it is.
    fn obstacles(&mut self, target: &Cluster, spec: &ClusterSpec) -> bool {
        if spec.stage == Stage::IamOnly {
            return false;
        }
        let mut is_blocked = false;
        if self.one_in(6, "a stranger") {
            match self.rng.u32(..3) {
                0 => self.world.add_bastion(&target.network.public_subnets[0]),
                1 => self.world.add_database(&target.network.private_subnets[0]),
                _ => self.world.add_mount_target(&target.network.private_subnets[0]),
            };
            is_blocked = spec.network.is_none();
        }
        if self.one_in(10, "a protected instance") {
            let instance = target.workers.first().filter(|_| self.rng.bool()).unwrap_or(&target.masters[0]);
            self.world.protect(instance, if self.rng.bool() { Protection::Deletion } else { Protection::Stop });
            is_blocked = true;
        }
        if self.one_in(20, "a queue") {
            self.world.add_owned(target, Kind::Other, &format!("sqs:{}-queue", target.infra_id), &[]);
            is_blocked = true;
        }
        is_blocked
    }
}
