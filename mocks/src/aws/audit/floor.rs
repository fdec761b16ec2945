//! A lower bound on the time that a destroy takes, from the cloud's own waits and rate limits.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crate::aws::gate::limits::{ELB_WRITES, TERMINATED_INSTANCES, ec2_write_rate};
use crate::aws::services::delete_action;
use crate::aws::world::{Key, Place, Resource};
use crate::aws::{Cluster, Kind, Rate, World};

/// Works out, in unscaled seconds after the first listing, when each resource can be gone at the earliest.
struct Schedule<'w> {
    world: &'w World,
    going: Vec<bool>,
    gone_at: HashMap<Key, f64>,
    /// The part of each rate limit that the client keeps to.
    rate_share: f64,
}

impl Schedule<'_> {
    fn gone_at(&mut self, key: Key) -> f64 {
        if let Some(&time) = self.gone_at.get(&key) {
            return time;
        }
        let (world, it) = (self.world, &self.world[key]);
        let holder = match it.kind {
            Kind::Listener => it.parent,
            // Any attached volume can be told to go with its instance.
            Kind::Volume => world.blockers(key).next(),
            _ => it.users.first().map(|user| user.1).filter(|_| it.is.goes_with_holder),
        };
        let time = match holder {
            Some(holder) => self.gone_at(holder) + world.linger(holder, key).as_secs_f64(),
            None => {
                let mut blockers: Vec<Key> = world.blockers(key).filter(|&blocker| self.going[blocker]).collect();
                match it.kind {
                    Kind::InternetGateway => {
                        blockers.extend(it.links.iter().flat_map(|&vpc| world.public_interfaces(vpc)))
                    }
                    // These can be parted from their users without waiting for them.
                    Kind::RouteTable | Kind::EndpointService => blockers.clear(),
                    // Its delete is accepted as soon as those of its instances are.
                    Kind::DatabaseCluster => blockers.clear(),
                    _ => {}
                }
                let disabled =
                    if it.kind == Kind::Distribution { world.config.waits.deployment } else { Duration::ZERO };
                let ready =
                    blockers.into_iter().map(|blocker| self.gone_at(blocker)).fold(disabled.as_secs_f64(), f64::max);
                ready + (world.config.latency.write / 2 + world.delete_wait(key)).as_secs_f64()
            }
        };
        self.gone_at.insert(key, time);
        time
    }

    /// The token bucket that deleting a resource draws from, unless it needs no call of its own.
    fn bucket(&self, key: Key) -> Option<(&'static str, Rate)> {
        let (world, it) = (self.world, &self.world[key]);
        match it.kind {
            Kind::Instance => Some(("instances", TERMINATED_INSTANCES)),
            Kind::ClassicLoadBalancer => Some(("elb", ELB_WRITES)),
            Kind::LoadBalancer | Kind::TargetGroup => Some(("elbv2", ELB_WRITES)),
            Kind::Zone => Some(("zones", Rate::new(40.0, 5.0))),
            kind if kind.is_iam() => Some(("iam", world.config.limits.iam)),
            Kind::Volume if world.is_blocked(key) => None,
            Kind::Endpoint | Kind::EndpointService | Kind::Host | Kind::FlowLog | Kind::SpotRequest => None,
            _ if it.parent.is_some() || it.is.goes_with_holder => None,
            kind => delete_action(kind).map(|action| (action, ec2_write_rate(action))),
        }
    }

    /// The calls to IAM that an entity takes beside its own delete and its parts'. Only a listing tells the IDs of a
    /// user's keys, a role must be taken out of its profile, and a managed policy must be detached.
    fn further_iam_calls(&self, key: Key) -> usize {
        let world = self.world;
        let has_keys = world.children(key, Kind::IamPart).any(|part| world[part].field("part") == "AccessKeyId");
        let attached = world.used(key, Kind::Policy).chain(world.used(key, Kind::Role));
        if world[key].kind.is_iam() { usize::from(has_keys) + attached.count() } else { 0 }
    }

    /// The time that the rate limits alone impose.
    fn rate_bound(&mut self, keys: &[Key]) -> f64 {
        let world = self.world;
        let mut queues: HashMap<(Place, &str), (Rate, usize, f64)> = HashMap::new();
        let mut attached: HashMap<Place, Vec<usize>> = HashMap::new();
        let mut bound = 0.0_f64;
        for &key in keys {
            if let Some((name, rate)) = self.bucket(key) {
                let queue = queues.entry((world[key].place, name)).or_insert((rate, 0, f64::MAX));
                let calls = 1 + self.further_iam_calls(key);
                // The last one in the queue still has its own wait to go through.
                *queue = (rate, queue.1 + calls, queue.2.min(world.delete_wait(key).as_secs_f64()));
            }
            if let Some(contents) = world.buckets.get(&key) {
                bound = bound.max(world.config.limits.s3_keys.seconds_for(contents.versions.len()));
            }
            if world[key].kind == Kind::Instance {
                let staying = world.used(key, Kind::Volume).filter(|&volume| !world[volume].is.goes_with_holder);
                attached.entry(world[key].place).or_default().push(staying.count());
            }
        }
        // IAM lists instance profiles without their tags, and the tag index may miss one, so each takes a call.
        for profile in world.all.iter().filter(|it| it.kind == Kind::InstanceProfile && it.exists()) {
            queues.entry((profile.place, "iam")).and_modify(|queue| queue.1 += 1);
        }
        let share = self.rate_share;
        let queues = queues.into_values().map(|(rate, count, wait)| rate.times(share).seconds_for(count) + wait);
        queues.chain(attached.into_values().map(|counts| self.volume_bound(counts))).fold(bound, f64::max)
    }

    /// Volumes that outlive their instance take a call each after its end, or one call for each instance before it.
    fn volume_bound(&self, mut volumes_per_instance: Vec<usize>) -> f64 {
        let [delete, modify] =
            ["DeleteVolume", "ModifyInstanceAttribute"].map(|it| ec2_write_rate(it).times(self.rate_share));
        volumes_per_instance.sort_unstable();
        let mut left: usize = volumes_per_instance.iter().sum();
        let mut queueing = delete.seconds_for(left);
        for (modified, volumes) in (1..).zip(volumes_per_instance.into_iter().rev()) {
            left -= volumes;
            queueing = queueing.min(modify.seconds_for(modified).max(delete.seconds_for(left)));
        }
        self.world.config.waits.instance.as_secs_f64() + queueing
    }
}

impl World {
    pub(crate) fn floor(&self, going: &[&Cluster], rate_share: f64) -> Duration {
        let owners: HashSet<_> = going.iter().map(|cluster| cluster.owner).collect();
        let is_going = |it: &Resource| it.owner.is_some_and(|owner| owners.contains(&owner));
        let mut schedule = Schedule {
            world: self,
            going: self.all.iter().map(is_going).collect(),
            gone_at: HashMap::new(),
            rate_share,
        };
        let keys: Vec<Key> = (0..self.all.len()).filter(|&key| schedule.going[key] && self[key].is_alive()).collect();
        let chains = keys.iter().map(|&key| schedule.gone_at(key)).fold(0.0, f64::max);
        let rates = if self.config.limits.enforced { schedule.rate_bound(&keys) } else { 0.0 };
        self.scaled(self.config.latency.read + Duration::from_secs_f64(chains.max(rates)))
    }
}
