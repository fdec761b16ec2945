//! The platforms that this program is built with. No other file of the engine names a provider.

use std::sync::Arc;

use tagsweep_api::{Conventions, Platform};

#[cfg(not(any(feature = "aws", feature = "gcp", feature = "azure", feature = "vsphere")))]
compile_error!("tagsweep needs a platform: pass --features with one or more of aws, gcp, azure and vsphere");

/// A cloud that can stand in for the usual platform's.
#[cfg(feature = "aws")]
pub type Simulated = tagsweep_aws::Aws;

/// Nothing can stand in for a platform that is left out.
#[cfg(not(feature = "aws"))]
pub enum Simulated {}

/// Each platform's name, which is also its Cargo feature's, and whether this build has it.
const FEATURES: [(&str, bool); 4] = [
    ("aws", cfg!(feature = "aws")),
    ("gcp", cfg!(feature = "gcp")),
    ("azure", cfg!(feature = "azure")),
    ("vsphere", cfg!(feature = "vsphere")),
];

/// The platform that a full build takes when nothing names one.
pub const USUAL: &str = "aws";

/// The command by which Hive destroys a cluster, and the region that it assumes.
pub const HIVE_COMMAND: &str = "aws-tag-deprovision";
pub const HIVE_REGION: &str = "us-east-1";
/// The command that prints the permissions which tagsweep needs.
pub const POLICY_COMMAND: &str = "iam-policy";

/// Every part of `metadata.json` that the installer can write, whether or not this program has that platform.
pub const INSTALLER_PLATFORMS: [&str; 13] = [
    "aws",
    "azure",
    "gcp",
    "vsphere",
    "openstack",
    "ibmcloud",
    "baremetal",
    "ovirt",
    "powervc",
    "powervs",
    "nutanix",
    "libvirt",
    "alibabacloud",
];

/// The first is the default, if this build [has one](has_default).
#[cfg_attr(not(feature = "aws"), expect(unused_variables))]
pub fn all(simulated: Option<Arc<Simulated>>) -> Vec<Arc<dyn Platform>> {
    vec![
        #[cfg(feature = "aws")]
        Arc::new(simulated.map_or_else(tagsweep_aws::AwsPlatform::default, tagsweep_aws::AwsPlatform::through)),
        #[cfg(feature = "gcp")]
        Arc::new(tagsweep_gcp::GcpPlatform::default()),
        #[cfg(feature = "azure")]
        Arc::new(tagsweep_azure::AzurePlatform::default()),
        #[cfg(feature = "vsphere")]
        Arc::new(tagsweep_vsphere::VspherePlatform::default()),
    ]
}

/// The conventions of each platform, in the same order.
pub fn conventions() -> Vec<&'static dyn Conventions> {
    all(None).iter().map(|platform| platform.conventions()).collect()
}

/// Those of the first platform.
pub fn default_conventions() -> &'static dyn Conventions {
    conventions()[0]
}

/// Whether a command that has no file or `--platform` to tell it may take the first platform. Only the usual one or a
/// build's only one will do: anything else would be a guess at which cloud to delete from.
pub fn has_default() -> bool {
    cfg!(feature = "aws") || FEATURES.iter().filter(|(_, is_built)| *is_built).count() == 1
}

/// Why a build has no default.
pub fn no_default() -> String {
    format!("there is no default platform, because this build of tagsweep lacks the Cargo feature `{USUAL}`")
}

/// The help of `--platform`.
pub fn flag_help() -> String {
    let default = if has_default() { format!(" [default: {}]", default_conventions().name()) } else { String::new() };
    format!("The cloud to work on, where no metadata.json or saved plan says{default}")
}

/// A platform that tagsweep supports, but whose feature was off in this build.
#[derive(Clone, Copy)]
pub struct LeftOut(pub &'static str);

impl LeftOut {
    pub fn all() -> impl Iterator<Item = LeftOut> {
        FEATURES.into_iter().filter(|(_, is_built)| !is_built).map(|(name, _)| LeftOut(name))
    }

    pub fn named(text: &str) -> Option<LeftOut> {
        LeftOut::all().find(|platform| platform.0.eq_ignore_ascii_case(text.trim()))
    }

    /// What is wrong and what to do, for a message that has already named the platform.
    pub fn predicate(self) -> String {
        format!("is left out of this build of tagsweep; install one that has the Cargo feature `{}`", self.0)
    }

    pub fn sentence(self) -> String {
        format!("the platform {} {}", self.0, self.predicate())
    }
}
