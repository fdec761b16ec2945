//! Elastic IPs. One is never disassociated: it is released once its holder is gone.

use super::{NETWORK, new_resource};
use std::net::IpAddr;

use crate::handler::prelude::*;

/// Handles the kind `elastic-ip`.
pub struct Address;

pub static TYPE: ResourceType = ResourceType::common(Kind::new("elastic-ip", NETWORK, Class::Other), "ec2:elastic-ip")
    .in_use_codes(&["InvalidIPAddress.InUse", "AuthFailure"])
    .gone_codes(&["InvalidAllocationID.NotFound", "InvalidAddressID.NotFound", "InvalidAddress.NotFound"]);

/// What the listing tells of an address beside its tags.
#[derive(PartialEq)]
pub struct AddressDetails {
    pub address: Option<IpAddr>,
    /// An address in a Local or Wavelength Zone is released by naming this.
    border_group: Option<String>,
    /// The ids of the interface and the instance that have it.
    holders: Vec<String>,
}

#[async_trait]
impl Handler for Address {
    fn resource_type(&self) -> &'static ResourceType {
        &TYPE
    }

    async fn list(&self, client: &RegionClient, _: Query<'_>) -> Result<Vec<Resource>> {
        let addresses = send!(client, ec2.describe_addresses())?.addresses.into_iter().flatten().map(|address| {
            let holders = address.network_interface_id.into_iter().chain(address.instance_id).collect();
            new_resource(&TYPE, address.allocation_id, address.tags).with_handle(AddressDetails {
                address: address.public_ip.and_then(|ip| ip.parse().ok()),
                border_group: address.network_border_group,
                holders,
            })
        });
        Ok(addresses.collect())
    }

    fn relate(&self, scope: &mut ScopeListing) {
        scope.link_back(&TYPE, Uses, |details: &AddressDetails| details.holders.clone());
    }

    async fn delete(&self, client: &DeleteClient<'_>, address: &Resource) -> Result<Outcome> {
        let group = address
            .handle::<AddressDetails>()
            .and_then(|details| details.border_group.clone())
            .filter(|group| !group.is_empty());
        send!(client, ec2.release_address().allocation_id(&*address.id).set_network_border_group(group)).map(done)
    }
}
