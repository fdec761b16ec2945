//! Elastic IPs. One is never disassociated: it is released once its holder is gone.

use super::{NETWORK, resource};
use crate::handler::prelude::*;

pub struct Address;

pub static SPEC: Spec = Spec::common(Kind::new("elastic-ip", NETWORK, Class::Other), "ec2:elastic-ip")
    .in_use(&["InvalidIPAddress.InUse", "AuthFailure"])
    .gone(&["InvalidAllocationID.NotFound", "InvalidAddressID.NotFound", "InvalidAddress.NotFound"]);

#[derive(PartialEq)]
struct Place {
    border_group: Option<String>,
    /// The interface and the instance that have it.
    holders: [Option<String>; 2],
}

#[async_trait]
impl Handler for Address {
    fn spec(&self) -> &'static Spec {
        &SPEC
    }

    async fn list(&self, cx: &Cx, _: Ask<'_>) -> Result<Vec<Resource>> {
        let addresses = send!(cx, ec2.describe_addresses())?.addresses.into_iter().flatten().map(|address| {
            let holders = [address.network_interface_id, address.instance_id];
            resource(&SPEC, address.allocation_id, address.tags)
                .with_handle(Place { border_group: address.network_border_group, holders })
        });
        Ok(addresses.collect())
    }

    fn relate(&self, scope: &mut Listed) {
        scope.link_back(&SPEC, Uses, |place: &Place| place.holders.iter().flatten().cloned().collect());
    }

    async fn delete(&self, cx: &Deleter<'_>, address: &Resource) -> Result<Outcome> {
        let group =
            address.handle::<Place>().and_then(|place| place.border_group.clone()).filter(|group| !group.is_empty());
        send!(cx, ec2.release_address().allocation_id(&*address.id).set_network_border_group(group)).map(done)
    }
}
