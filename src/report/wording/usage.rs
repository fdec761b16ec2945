//! Sizes and costs.

use tagsweep_api::Size;

use super::Words;
use crate::words::count;

impl Words {
    /// `None` if it has nothing that counts.
    pub fn size(&self, size: Size) -> Option<String> {
        let parts = [
            (size.vcpus, count(size.vcpus as usize, "vCPU")),
            (size.disk_gib, format!("{} GiB of disk", size.disk_gib)),
            (size.gateways, count(size.gateways as usize, "gateway")),
        ];
        let parts: Vec<_> = parts.into_iter().filter(|(amount, _)| *amount > 0).map(|(_, words)| words).collect();
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    pub fn daily_cost(&self, dollars: f64) -> String {
        format!("an estimated ${dollars:.2} a day")
    }
}
