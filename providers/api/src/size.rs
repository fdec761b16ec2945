//! How much a resource, or a whole cluster, takes of what costs most.

use std::iter::Sum;

/// Sizes add up. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    pub vcpus: u64,
    pub disk_gib: u64,
    /// The NAT gateways, or their like, which cost money by the hour.
    pub gateways: u64,
}

impl Size {
    pub fn of_machine(vcpus: u64) -> Size {
        Size { vcpus, ..Size::default() }
    }

    pub fn of_disk(disk_gib: u64) -> Size {
        Size { disk_gib, ..Size::default() }
    }

    pub fn of_gateway() -> Size {
        Size { gateways: 1, ..Size::default() }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Size>>(sizes: I) -> Size {
        sizes.fold(Size::default(), |total, size| Size {
            vcpus: total.vcpus + size.vcpus,
            disk_gib: total.disk_gib + size.disk_gib,
            gateways: total.gateways + size.gateways,
        })
    }
}
