//! EC2's names, limits and error codes for each kind, as one table.

use std::sync::LazyLock;

use crate::aws::Kind::{self, *};
use crate::aws::wire::Failure;

/// Per kind: the noun of its Describe action, its list element, id element, id filter and page limit (0: unpaged);
/// then its delete action, the parameter of that, and the code for "not found". A dash stands for "none".
const TEXT: &[(Kind, &str, &str)] = &[
    (
        Instance,
        "Instances reservationSet instanceId instance-id 1000",
        "TerminateInstances InstanceId InvalidInstanceID.NotFound",
    ),
    (
        SpotRequest,
        "SpotInstanceRequests spotInstanceRequestSet spotInstanceRequestId spot-instance-request-id 1000",
        "CancelSpotInstanceRequests SpotInstanceRequestId InvalidSpotInstanceRequestID.NotFound",
    ),
    (
        LaunchTemplate,
        "LaunchTemplates launchTemplates launchTemplateId - 200",
        "DeleteLaunchTemplate LaunchTemplateId InvalidLaunchTemplateId.NotFound",
    ),
    (KeyPair, "KeyPairs keySet keyPairId key-pair-id 0", "DeleteKeyPair KeyPairId InvalidKeyPair.NotFound"),
    (
        PlacementGroup,
        "PlacementGroups placementGroupSet groupId - 0",
        "DeletePlacementGroup GroupName InvalidPlacementGroup.Unknown",
    ),
    (Host, "Hosts hostSet hostId - 500", "ReleaseHosts HostId Client.InvalidHostID.NotFound"),
    (Volume, "Volumes volumeSet volumeId volume-id 1000", "DeleteVolume VolumeId InvalidVolume.NotFound"),
    (Image, "Images imagesSet imageId image-id 1000", "DeregisterImage ImageId InvalidAMIID.NotFound"),
    (
        Snapshot,
        "Snapshots snapshotSet snapshotId snapshot-id 1000",
        "DeleteSnapshot SnapshotId InvalidSnapshot.NotFound",
    ),
    (
        EndpointService,
        "VpcEndpointServiceConfigurations serviceConfigurationSet serviceId service-id 1000",
        "DeleteVpcEndpointServiceConfigurations ServiceId InvalidVpcEndpointService.NotFound",
    ),
    (
        Endpoint,
        "VpcEndpoints vpcEndpointSet vpcEndpointId vpc-endpoint-id 1000",
        "DeleteVpcEndpoints VpcEndpointId InvalidVpcEndpoint.NotFound",
    ),
    (
        NatGateway,
        "NatGateways natGatewaySet natGatewayId nat-gateway-id 1000",
        "DeleteNatGateway NatGatewayId NatGatewayNotFound",
    ),
    (
        Address,
        "Addresses addressesSet allocationId allocation-id 0",
        "ReleaseAddress AllocationId InvalidAllocationID.NotFound",
    ),
    (
        Interface,
        "NetworkInterfaces networkInterfaceSet networkInterfaceId network-interface-id 1000",
        "DeleteNetworkInterface NetworkInterfaceId InvalidNetworkInterfaceID.NotFound",
    ),
    (
        SecurityGroup,
        "SecurityGroups securityGroupInfo groupId group-id 1000",
        "DeleteSecurityGroup GroupId InvalidGroup.NotFound",
    ),
    (Subnet, "Subnets subnetSet subnetId subnet-id 1000", "DeleteSubnet SubnetId InvalidSubnetID.NotFound"),
    (
        RouteTable,
        "RouteTables routeTableSet routeTableId route-table-id 100",
        "DeleteRouteTable RouteTableId InvalidRouteTableID.NotFound",
    ),
    (
        NetworkAcl,
        "NetworkAcls networkAclSet networkAclId network-acl-id 1000",
        "DeleteNetworkAcl NetworkAclId InvalidNetworkAclID.NotFound",
    ),
    (
        InternetGateway,
        "InternetGateways internetGatewaySet internetGatewayId internet-gateway-id 1000",
        "DeleteInternetGateway InternetGatewayId InvalidInternetGatewayID.NotFound",
    ),
    (
        EgressOnlyGateway,
        "EgressOnlyInternetGateways egressOnlyInternetGatewaySet egressOnlyInternetGatewayId - 255",
        "DeleteEgressOnlyInternetGateway EgressOnlyInternetGatewayId InvalidGatewayID.NotFound",
    ),
    (
        CarrierGateway,
        "CarrierGateways carrierGatewaySet carrierGatewayId carrier-gateway-id 1000",
        "DeleteCarrierGateway CarrierGatewayId InvalidCarrierGatewayID.NotFound",
    ),
    (VpnGateway, "VpnGateways vpnGatewaySet vpnGatewayId vpn-gateway-id 0", "- - InvalidVpnGatewayID.NotFound"),
    (
        Peering,
        "VpcPeeringConnections vpcPeeringConnectionSet vpcPeeringConnectionId vpc-peering-connection-id 1000",
        "DeleteVpcPeeringConnection VpcPeeringConnectionId InvalidVpcPeeringConnectionID.NotFound",
    ),
    (
        TransitAttachment,
        "TransitGatewayVpcAttachments transitGatewayVpcAttachments transitGatewayAttachmentId \
         transit-gateway-attachment-id 1000",
        "DeleteTransitGatewayVpcAttachment TransitGatewayAttachmentId InvalidTransitGatewayAttachmentID.NotFound",
    ),
    (FlowLog, "FlowLogs flowLogSet flowLogId flow-log-id 1000", "DeleteFlowLogs FlowLogId InvalidFlowLogId.NotFound"),
    (Vpc, "Vpcs vpcSet vpcId vpc-id 1000", "DeleteVpc VpcId InvalidVpcID.NotFound"),
    (
        DhcpOptions,
        "DhcpOptions dhcpOptionsSet dhcpOptionsId dhcp-options-id 1000",
        "DeleteDhcpOptions DhcpOptionsId InvalidDhcpOptionID.NotFound",
    ),
];

/// The names and limits of one kind in EC2's protocol.
pub(super) struct Row {
    pub kind: Kind,
    pub noun: &'static str,
    pub list_element: &'static str,
    pub id_element: &'static str,
    pub id_filter: &'static str,
    pub page_limit: usize,
    pub delete_action: &'static str,
    pub delete_parameter: &'static str,
    not_found: &'static str,
}

pub(super) static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let parse = |&(kind, read, write): &(Kind, &'static str, &'static str)| {
        let mut words = read.split_whitespace().chain(write.split_whitespace());
        let mut word = || words.next().expect("a row has eight words");
        Row {
            kind,
            noun: word(),
            list_element: word(),
            id_element: word(),
            id_filter: word(),
            page_limit: word().parse().expect("the fifth word is a number"),
            delete_action: word(),
            delete_parameter: word(),
            not_found: word(),
        }
    };
    TEXT.iter().map(parse).collect()
});

impl Row {
    pub fn of(kind: Kind) -> Option<&'static Self> {
        ROWS.iter().find(|row| row.kind == kind)
    }
}

pub(super) fn not_found(kind: Kind, id: &str) -> Failure {
    Failure::new(Row::of(kind).map_or("InvalidID", |row| row.not_found), format!("The ID '{id}' does not exist"))
}
