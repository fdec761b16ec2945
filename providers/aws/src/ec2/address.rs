//! Elastic IPs. One is never disassociated: it is released once its holder is gone.

use super::{NETWORK, new_resource};
use crate::handler::prelude::*;

pub struct Address;

pub static TYPE: ResourceType = ResourceType::common(Kind::new("elastic-ip", NETWORK, Class::Other), "ec2:elastic-ip")
    .in_use_codes(&["InvalidIPAddress.InUse", "AuthFailure"])
    .gone_codes(&["InvalidAllocationID.NotFound", "InvalidAddressID.NotFound", "InvalidAddress.NotFound"]);

#[derive(PartialEq)]
struct AddressDetails {
    border_group: Option<String>,
    /// The interface and the instance that have it.
    holders: [Option<String>; 2],
}

#[async_trait]
impl Handler for Address {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let addresses = send!(client, ec2.describe_addresses())?.addresses.into_iter().flatten().map(|address| {
            let holders = [address.network_interface_id, address.instance_id];
            new_resource(&TYPE, address.allocation_id, address.tags)
                .with_handle(AddressDetails { border_group: address.network_border_group, holders })
        });
        Ok(addresses.collect())
    }

    fn relate(&self, scope: &mut ScopeListing) {
        scope.link_back(&TYPE, Uses, |details: &AddressDetails| details.holders.iter().flatten().cloned().collect());
    }

    async fn delete(&self, client: &DeleteClient<'_>, address: &Resource) -> Result<Outcome> {
        let group = address
            .handle::<AddressDetails>()
            .and_then(|details| details.border_group.clone())
            .filter(|group| !group.is_empty());
        send!(client, ec2.release_address().allocation_id(&*address.id).set_network_border_group(group)).map(done)
    }
}
