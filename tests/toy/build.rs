//! Fills the toy cloud with things that know whose they are.

use std::time::Duration;

use serde_json::json;
use tagsweep_mocks::common::{Owner, Simulated, Tags};

use crate::world::{Entry, Kind, State, Thing, World};

const BASE_DOMAIN: &str = "example.com";

/// The cluster that a test wants built.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// The cluster's name, a dash and five random characters.
    pub infra_id: &'static str,
    pub project: &'static str,
    pub region: &'static str,
    pub hours_old: u64,
    /// The value of the label `made-by`.
    pub maker: &'static str,
    pub servers: usize,
    /// Whether it lives in a folder of the user's, which it labels as shared.
    pub borrows_folder: bool,
}

impl Spec {
    /// A cluster of two days, which `toyctl` has made.
    pub fn new(infra_id: &'static str) -> Spec {
        Spec {
            infra_id,
            project: "sandbox",
            region: "north",
            hours_old: 48,
            maker: "toyctl",
            servers: 2,
            borrows_folder: false,
        }
    }

    pub fn name(&self) -> &'static str {
        self.infra_id.rsplit_once('-').expect("an infra ID has a random ending").0
    }

    fn label_key(&self) -> String {
        format!("toy-cluster-{}", self.infra_id)
    }
}

/// A cluster that has been built, with the ids of its things.
#[derive(Clone, Debug)]
pub struct Cluster {
    pub spec: Spec,
    pub owner: Owner,
    pub folder: String,
    pub network: String,
    pub servers: Vec<String>,
    pub disks: Vec<String>,
}

impl Cluster {
    /// Its `metadata.json`, which has no identifier.
    pub fn metadata(&self) -> String {
        let Spec { infra_id, project, region, .. } = self.spec;
        json!({"clusterName": self.spec.name(), "infraID": infra_id, "toy": {"project": project, "region": region}})
            .to_string()
    }
}

impl World {
    pub fn add_cluster(&mut self, spec: Spec) -> Cluster {
        let (id, owner) = (spec.infra_id, self.owners);
        self.owners += 1;
        let folder = self.add_folder(&spec, owner);
        let network = self.add(Some(owner), self.thing(&spec, Kind::Network, &format!("{id}-net")));
        let mut cluster = Cluster { spec, owner, folder, network, servers: Vec::new(), disks: Vec::new() };

        // Only a folder of its own can prove a firewall to be the cluster's.
        if !spec.borrows_folder {
            let firewall = self.member(&cluster, Kind::Firewall, "allow-api");
            self.add(Some(owner), Thing { uses: vec![cluster.network.clone()], ..firewall });
        }
        for number in 0..spec.servers {
            let disk = self.add(Some(owner), self.member(&cluster, Kind::Disk, &format!("data-{number}")));
            let server = self.member(&cluster, Kind::Server, &format!("{id}-node-{number}"));
            let server = Thing { uses: vec![cluster.network.clone(), disk.clone()], ..server };
            cluster.servers.push(self.add(Some(owner), server));
            cluster.disks.push(disk);
        }
        self.add_entry_points(&cluster);
        cluster
    }

    /// Adds somebody else's server, in the cluster's folder and network.
    pub fn add_foreign_server(&mut self, cluster: &Cluster) -> String {
        let server = self.member(cluster, Kind::Server, "bastion");
        self.add(None, Thing { labels: Tags::new(), uses: vec![cluster.network.clone()], ..server })
    }

    /// Adds things that are nobody's, though their names are like the cluster's.
    pub fn add_look_alikes(&mut self, spec: &Spec) {
        let id = spec.infra_id;
        self.add(None, self.thing(spec, Kind::Network, &format!("{id}-net-2")));
        self.add(None, self.thing(spec, Kind::Disk, &format!("{id}-net")));
        self.add(None, self.thing(spec, Kind::Folder, &format!("{id}-backups")));
        let zone = self.public_zone(spec);
        self.add(None, self.record(spec, &zone, "docs", "198.51.100.7"));
    }

    /// Labels it `tagsweep-keep`, and tells the audit that it must stay.
    pub fn keep(&mut self, id: &str) {
        self.set_label(id, "tagsweep-keep", "true");
        self.entry(id).is_kept = true;
    }

    /// Removes a thing at once, whatever holds it.
    pub fn remove(&mut self, id: &str) {
        self.entry(id).thing.state = State::Gone;
    }

    pub fn set_label(&mut self, id: &str, key: &str, value: &str) {
        self.entry(id).thing.labels.insert(key.into(), value.into());
    }

    fn add_folder(&mut self, spec: &Spec, owner: Owner) -> String {
        if spec.borrows_folder {
            let folder = self.add(None, self.thing(spec, Kind::Folder, "team"));
            self.set_label(&folder, &spec.label_key(), "shared");
            self.shared_labels.insert((self.key(&folder), spec.label_key()), owner);
            folder
        } else {
            self.add(Some(owner), labelled(spec, self.thing(spec, Kind::Folder, spec.infra_id)))
        }
    }

    /// Adds an address, a private zone, and records that hold the address in that zone and in the public one.
    fn add_entry_points(&mut self, cluster: &Cluster) {
        let (spec, owner) = (&cluster.spec, Some(cluster.owner));
        let ip = format!("192.0.2.{}", cluster.owner + 1);
        self.add(owner, Thing { ip: Some(ip.clone()), ..self.member(cluster, Kind::Address, "api") });

        let private = labelled(spec, self.thing(spec, Kind::Zone, &format!("{}.{BASE_DOMAIN}", spec.name())));
        for zone in [self.add(owner, Thing { is_private: true, ..private }), self.public_zone(spec)] {
            for label in ["api", "*.apps"] {
                self.add(owner, self.record(spec, &zone, label, &ip));
            }
        }
    }

    /// The project's public zone, which is made if there is none.
    fn public_zone(&mut self, spec: &Spec) -> String {
        let mut things = self.entries.iter().map(|entry| &entry.thing);
        let found = things.find(|thing| thing.project == spec.project && thing.name == BASE_DOMAIN);
        found.map(|zone| zone.id.clone()).unwrap_or_else(|| self.add(None, self.thing(spec, Kind::Zone, BASE_DOMAIN)))
    }

    fn add(&mut self, owner: Option<Owner>, thing: Thing) -> String {
        let id = format!("{:?}-{:03}", thing.kind, self.entries.len()).to_lowercase();
        self.entries.push(Entry { thing: Thing { id: id.clone(), ..thing }, owner, is_kept: false });
        id
    }

    /// A thing with no labels and no ties, where the cluster is and as old. It gets its id when it is added.
    fn thing(&self, spec: &Spec, kind: Kind, name: &str) -> Thing {
        let created = self.core().clock.now() - Duration::from_secs(spec.hours_old * 3600);
        Thing {
            kind,
            id: String::new(),
            name: name.into(),
            project: spec.project.into(),
            region: matches!(kind, Kind::Server | Kind::Address).then(|| spec.region.into()),
            labels: Tags::new(),
            created: matches!(kind, Kind::Server | Kind::Disk).then_some(created),
            state: State::Live,
            within: None,
            uses: Vec::new(),
            ip: None,
            is_private: false,
        }
    }

    /// A thing in the cluster's folder, with the cluster's labels if it can have any.
    fn member(&self, cluster: &Cluster, kind: Kind, name: &str) -> Thing {
        let thing = Thing { within: Some(cluster.folder.clone()), ..self.thing(&cluster.spec, kind, name) };
        if kind.can_have_labels() { labelled(&cluster.spec, thing) } else { thing }
    }

    /// A record under the cluster's domain.
    fn record(&self, spec: &Spec, zone: &str, label: &str, ip: &str) -> Thing {
        let record = self.thing(spec, Kind::Record, &format!("{label}.{}.{BASE_DOMAIN}", spec.name()));
        Thing { within: Some(zone.into()), ip: Some(ip.into()), ..record }
    }
}

fn labelled(spec: &Spec, thing: Thing) -> Thing {
    Thing { labels: Tags::from([(spec.label_key(), "owned".into()), ("made-by".into(), spec.maker.into())]), ..thing }
}
