//! The platforms that this program is built with. No other file of the engine names a provider.

use std::sync::Arc;

use tagsweep_api::{Conventions, Platform};
use tagsweep_aws::{Aws, AwsPlatform};
use tagsweep_azure::AzurePlatform;
use tagsweep_gcp::GcpPlatform;
use tagsweep_vsphere::VspherePlatform;

/// A cloud that can stand in for the default platform's.
pub type Simulated = Aws;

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

/// The first is the default: the platform of any command that has no file or `--platform` to tell it.
pub fn all(simulated: Option<Arc<Simulated>>) -> Vec<Arc<dyn Platform>> {
    let aws = simulated.map_or_else(AwsPlatform::default, AwsPlatform::through);
    vec![
        Arc::new(aws),
        Arc::new(GcpPlatform::default()),
        Arc::new(AzurePlatform::default()),
        Arc::new(VspherePlatform::default()),
    ]
}

/// The conventions of each platform, in the same order.
pub fn conventions() -> Vec<&'static dyn Conventions> {
    all(None).iter().map(|platform| platform.conventions()).collect()
}

pub fn default_conventions() -> &'static dyn Conventions {
    conventions()[0]
}
