//! kops.

use tagsweep_api::conventions::Maker;

pub const MAKER: Maker = Maker::tool("kops", "kops");

pub fn is_its_key(key: &str) -> bool {
    key.starts_with("kops.k8s.io/") || key.starts_with("k8s.io/role/")
}
