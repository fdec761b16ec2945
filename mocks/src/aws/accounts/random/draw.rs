//! Fills an account with a target, its neighbours, decoys, keep and expiry tags, and obstacles.

use std::time::Duration;

use fastrand::Rng;

use super::{Drawn, FAR_REGION, ReaperTag, Says};
use crate::aws::world::Key;
use crate::aws::{ACCOUNT, Cluster, ClusterSpec, Kind, MadeBy, Protection, Stage, World};

const SUFFIX_ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const ZONE_ACCOUNT: &str = "210987654321";
const BASE_DOMAIN: &str = "example.com";

/// An account under construction.
pub(super) struct Draw<'w> {
    pub world: &'w mut World,
    pub rng: &'w mut Rng,
    region: &'static str,
    pub clusters: Vec<Drawn>,
    pub notes: Vec<String>,
}

/// Gives the target, every cluster, and a few words on each thing that was drawn.
pub(super) fn account(world: &mut World, rng: &mut Rng, region: &'static str) -> (Cluster, Vec<Drawn>, Vec<String>) {
    let mut draw = Draw { world, rng, region, clusters: Vec::new(), notes: Vec::new() };
    let target = draw.all();
    (target, draw.clusters, draw.notes)
}

impl Drawn {
    pub(super) fn build(world: &mut World, spec: ClusterSpec) -> Drawn {
        let cluster = world.add_cluster(&spec);
        let owns = |kind| !world.owned(&cluster, kind).is_empty();
        Drawn {
            has_key_pair: owns(Kind::KeyPair),
            has_scaling_group: owns(Kind::AutoScalingGroup),
            has_home: owns(Kind::Instance) || owns(Kind::Vpc),
            owns_network: owns(Kind::Vpc),
            cluster,
            spec,
            tags: Vec::new(),
            is_blocked: false,
            tenant: None,
            is_late: false,
            has_late_data: false,
        }
    }

    /// What has a tag which says that the cluster owns it.
    fn tagged(&self, world: &World) -> Vec<Key> {
        let is_its_tag = |(key, value): (&String, &String)| match key.as_str() {
            "hypershift.openshift.io/infra-id" => true,
            _ => key.ends_with(&self.spec.infra_id) && value == "owned",
        };
        let is_tagged = |&key: &Key| {
            let it = &world[key];
            it.owner == Some(self.cluster.owner) && !it.kind.is_detail() && it.tags.iter().any(is_its_tag)
        };
        (0..world.all.len()).filter(is_tagged).collect()
    }
}

/// Puts a keep tag on one resource of an OpenShift cluster, of a kind for which it is plain what else must then stay.
pub(super) fn keep_a_part(world: &mut World, rng: &mut Rng, drawn: &mut Drawn) -> String {
    let cluster = &drawn.cluster;
    let first = |kind| world.owned(cluster, kind).into_iter().next();
    let standing_alone = [cluster.volumes.first().cloned(), Some(cluster.bucket.clone()), first(Kind::User)];
    let needing_others = [Some(cluster.masters[2].clone()), first(Kind::ClassicLoadBalancer), first(Kind::NatGateway)];
    let candidates: Vec<_> = standing_alone.iter().chain(&needing_others).flatten().collect();
    let id = candidates[rng.usize(..candidates.len())].clone();
    world.keep(&id);
    let is_global = world[world.key(&id)].kind.is_iam();
    drawn.tags.push(ReaperTag { says: Says::Keep, speaks_for_the_cluster: false, is_global });
    drawn.is_blocked |= needing_others.contains(&Some(id.clone()));
    format!("{id} is kept")
}

impl Draw<'_> {
    /// True one time in `odds`, and then noted in the description.
    pub(super) fn one_in(&mut self, odds: u32, note: &str) -> bool {
        let happens = self.rng.u32(..odds) == 0;
        self.notes.extend(happens.then(|| note.into()));
        happens
    }

    fn all(&mut self) -> Cluster {
        let name = ["demo", "test", "ci-op-x7", "a-name-cut-at-21-char"][self.rng.usize(..4)];
        let spec = self.targets_spec(name);
        if self.one_in(5, "an older namesake") {
            let namesake = self.spec(name);
            self.add(namesake, false);
        }
        let at = self.add(spec.clone(), true);
        let target = self.clusters[at].cluster.clone();
        self.neighbours(&spec);
        self.decoys(&target, &spec);
        if spec.stage != Stage::IamOnly {
            self.obstacles(at);
            self.dependants(at);
        }
        target
    }

    fn targets_spec(&mut self, name: &str) -> ClusterSpec {
        if self.rng.u32(..5) < 2 {
            let mut spec = self.another_makers_spec(name, BASE_DOMAIN);
            spec.network = self.one_in(4, "shared VPC").then(|| self.world.add_network(ACCOUNT, self.region));
            return spec;
        }
        let mut spec = self.spec(name);
        self.borrow(&mut spec);
        spec
    }

    /// Perhaps adds a cluster that depends on the target, or one on which the target depends.
    fn dependants(&mut self, at: usize) {
        let Drawn { cluster: target, spec, owns_network, .. } = self.clusters[at].clone();
        if owns_network && self.one_in(12, "a tenant") {
            let tenant = ClusterSpec { network: Some(target.network), stage: Stage::Installed, ..self.spec("tenant") };
            self.clusters[at].tenant = Some(tenant.infra_id.clone());
            self.add(tenant, false);
        } else if spec.made_by == MadeBy::OpenShift && self.one_in(15, "a private hosted cluster") {
            self.add_hosted_cluster(at);
        } else if spec.made_by == MadeBy::HyperShift && self.one_in(2, "private") {
            self.add_management_cluster(at);
        }
    }

    /// The five random characters that end an infra ID.
    pub(super) fn suffix(&mut self) -> String {
        (0..5).map(|_| char::from(SUFFIX_ALPHABET[self.rng.usize(..SUFFIX_ALPHABET.len())])).collect()
    }

    /// The same cluster in the account's region, with a random size and age.
    pub(super) fn sized(&mut self, spec: ClusterSpec) -> ClusterSpec {
        ClusterSpec {
            region: self.region.into(),
            zones: self.rng.usize(1..=2),
            workers: self.rng.usize(..=3),
            volumes: self.rng.usize(..=3),
            objects: self.rng.usize(..=12),
            ..spec.hours_old([1, 20, 30, 500][self.rng.usize(..4)])
        }
    }

    /// A cluster of the installer's.
    pub(super) fn spec(&mut self, name: &str) -> ClusterSpec {
        let infra_id = format!("{}-{}", format!("{name:.21}").trim_end_matches('-'), self.suffix());
        self.notes.push(format!("[{infra_id}]"));
        let stage = match self.one_in(6, "failed") {
            true if self.one_in(3, "IAM only") => Stage::IamOnly,
            true => Stage::Failed,
            false => Stage::Installed,
        };
        ClusterSpec {
            name: name.into(),
            stage,
            made_by: if self.one_in(20, "ROSA") { MadeBy::Rosa } else { MadeBy::OpenShift },
            day_two: self.one_in(4, "day two"),
            terraform: self.one_in(5, "Terraform"),
            stopped: self.one_in(8, "stopped"),
            died_before_tagging: stage != Stage::Installed && self.one_in(2, "died before tagging"),
            controllers: self.one_in(3, "controllers"),
            ..self.sized(ClusterSpec::new(&infra_id))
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

    /// Builds the cluster, perhaps with a keep or expiry tag, and gives its place among the clusters.
    pub(super) fn add(&mut self, spec: ClusterSpec, is_target: bool) -> usize {
        let mut drawn = Drawn::build(self.world, spec);
        let says = [Says::ExpiresLater, Says::Expired, Says::Expired, Says::NoDate, Says::Keep];
        // The target's keep tags come with its obstacles, since they bear on its destroy.
        if let Some(&says) = says.get(self.rng.usize(..10)).filter(|says| !is_target || **says != Says::Keep) {
            self.tag(&mut drawn, says);
        }
        let is_protectable = !is_target && drawn.spec.made_by == MadeBy::OpenShift && !drawn.cluster.masters.is_empty();
        if is_protectable && self.one_in(10, "protected") {
            drawn.cluster.masters.iter().for_each(|master| self.world.protect(master, Protection::Deletion));
            drawn.is_blocked = true;
        }
        self.clusters.push(drawn);
        self.clusters.len() - 1
    }

    /// Tags all that the cluster owns, as the installer does with a user's tags, or any one resource.
    fn tag(&mut self, drawn: &mut Drawn, says: Says) {
        let (now, hours) = (self.world.now(), Duration::from_secs(10 * 3600));
        let (key, value) = match says {
            Says::Keep => ("tagsweep/keep", "true".into()),
            Says::ExpiresLater => ("expirationDate", (now + hours).strftime("%Y-%m-%dT%H:%M+00:00").to_string()),
            Says::Expired => ("ExpirationDate", (now - hours).to_string()),
            Says::NoDate => ("expirationDate", "next week".into()),
        };
        let mut resources = drawn.tagged(self.world);
        let mut place = "all".to_owned();
        if self.rng.u32(..4) > 0 {
            resources = self.rng.choice(resources).into_iter().collect();
            place = resources.iter().map(|&resource| self.world[resource].id.as_str()).collect();
        }
        self.notes.push(format!("{key}={value} on {place}"));
        for resource in resources {
            let kind = self.world[resource].tag(key, &value).kind;
            let is_data = matches!(kind, Kind::Volume | Kind::Bucket);
            drawn.tags.push(ReaperTag {
                says,
                speaks_for_the_cluster: matches!(kind, Kind::Instance | Kind::Vpc) || (!drawn.has_home && !is_data),
                is_global: kind.is_iam() || kind == Kind::Zone,
            });
        }
    }

    fn neighbours(&mut self, target: &ClusterSpec) {
        let name = &target.name;
        let mut names =
            vec![name.clone(), format!("my{name}"), format!("{name}-2"), "nested".into(), "preserve".into()];
        // A namesake would overwrite a part of kops's records, and leave the rest with no clear owner.
        names.retain(|other| target.made_by != MadeBy::Kops || other != name);
        self.rng.shuffle(&mut names);
        for name in names.iter().take(self.rng.usize(1..=3)) {
            let base_domain = if name == "nested" { target.domain() } else { BASE_DOMAIN.into() };
            let mut spec = match self.rng.u32(..3) {
                0 => self.another_makers_spec(name, &base_domain),
                _ => ClusterSpec { base_domain, ..self.spec(name) },
            };
            // From another region only IAM and DNS may show, which do not tell the other makers.
            let may_be_far = matches!(spec.made_by, MadeBy::OpenShift | MadeBy::Rosa | MadeBy::HyperShift);
            if target.network.is_some() && self.one_in(2, "shares with the target") {
                spec.network = target.network.clone();
                spec.shared_role = target.shared_role.clone();
                // The installer refuses a shared zone that already has records under the cluster's domain.
                spec.shared_zone = target.shared_zone.clone().filter(|_| *name != target.name);
            } else if may_be_far && self.region == "us-east-1" && self.one_in(2, "in another region") {
                spec.region = FAR_REGION.into();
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

    /// Adds what might be in the target's way.
    fn obstacles(&mut self, at: usize) {
        let Drawn { cluster: target, spec, owns_network, .. } = self.clusters[at].clone();
        let mut is_blocked = false;
        if self.one_in(6, "a foreign workload") {
            match self.rng.u32(..3) {
                0 => self.world.add_bastion(&target.network.public_subnets[0]),
                1 => self.world.add_database(&target.network.private_subnets[0]),
                _ => self.world.add_mount_target(&target.network.private_subnets[0]),
            };
            is_blocked = owns_network;
        }
        let instances = [target.masters.first(), target.workers.first()].into_iter().flatten();
        let instance = self.rng.choice(instances.collect::<Vec<_>>());
        if let Some(instance) = instance.filter(|_| self.one_in(10, "a protected instance")) {
            self.world.protect(instance, if self.rng.bool() { Protection::Deletion } else { Protection::Stop });
            is_blocked = true;
        }
        if self.one_in(20, "a topic") {
            self.world.add_owned(&target, Kind::Other, &format!("sns:{}-alerts", target.infra_id), &[]);
            is_blocked = true;
        }
        self.clusters[at].is_blocked = is_blocked;
        if spec.made_by == MadeBy::OpenShift && self.rng.u32(..8) == 0 {
            self.notes.push(keep_a_part(self.world, self.rng, &mut self.clusters[at]));
        }
    }
}
