//! The tool or service that made a cluster.

use serde::{Serialize, Serializer};

/// Who made a cluster. The engine knows the three makers below, and each platform adds its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Maker {
    name: &'static str,
    title: &'static str,
    is_managed: bool,
}

impl Maker {
    /// The OpenShift installer. The reaper takes its clusters without `--made-by`.
    pub const OPENSHIFT: Maker = Maker::tool("openshift", "OpenShift");
    /// Makes no cluster, but a set of credentials for one.
    pub const CCOCTL: Maker = Maker::tool("ccoctl", "ccoctl");
    /// Any other Kubernetes cluster.
    pub const UNKNOWN: Maker = Maker::tool("unknown", "unknown");

    /// A tool that people run themselves.
    pub const fn tool(name: &'static str, title: &'static str) -> Maker {
        Maker { name, title, is_managed: false }
    }

    /// A service that goes on managing its clusters, and through which they should be deleted.
    pub const fn service(name: &'static str, title: &'static str) -> Maker {
        Maker { name, title, is_managed: true }
    }

    /// The word for it in `--made-by`, in JSON and in tags. Once released it must never change.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What people call it.
    pub fn title(self) -> &'static str {
        self.title
    }

    pub fn is_managed(self) -> bool {
        self.is_managed
    }
}

impl Serialize for Maker {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}
