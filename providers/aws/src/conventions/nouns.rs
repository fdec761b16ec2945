//! What AWS's users call things.

use tagsweep_api::conventions::{NounConventions, Nouns};

use super::AwsConventions;
use crate::{kms, secrets_manager};

impl NounConventions for AwsConventions {
    fn nouns(&self) -> Nouns {
        let mut nouns = Nouns::default();
        nouns.cloud = "AWS";
        nouns.machine = "instance";
        nouns.container = "VPC";
        nouns.global = "IAM";
        nouns.zone = "hosted zone";
        nouns.record_target = "load balancer";
        nouns.terminate = "Terminate";
        nouns
    }

    fn days_to_restore(&self, kind: &str) -> Option<u8> {
        [("secret", secrets_manager::RECOVERY_DAYS), ("key", kms::WAITING_DAYS)]
            .into_iter()
            .find_map(|(name, days)| (name == kind).then_some(days))
    }

    /// A kind that is not listed here is called by its name, with spaces for dashes.
    fn kind_title(&self, kind: &str) -> String {
        let title = match kind {
            "access-point" => "EFS access point",
            "auto-scaling-group" => "Auto Scaling group",
            "database-cluster" => "DB cluster",
            "database-subnet-group" => "DB subnet group",
            "dhcp-options" => "DHCP option set",
            "distribution" => "CloudFront distribution",
            "egress-only-gateway" => "egress-only gateway",
            "elastic-ip" => "Elastic IP",
            "endpoint" => "VPC endpoint",
            "event-rule" => "EventBridge rule",
            "file-system" => "EFS file system",
            "image" => "AMI",
            "key" => "KMS key",
            "mount-target" => "EFS mount target",
            "nat-gateway" => "NAT gateway",
            "network-acl" => "network ACL",
            "oidc-provider" => "OIDC provider",
            "other" => "other resource",
            "parameter" => "SSM parameter",
            "peering" => "VPC peering connection",
            "policy" => "IAM policy",
            "queue" => "SQS queue",
            "record" => "DNS record",
            "role" => "IAM role",
            "transit-attachment" => "transit gateway attachment",
            "user" => "IAM user",
            "vpc" => "VPC",
            "vpn-gateway" => "VPN gateway",
            "zone" => "hosted zone",
            _ => return kind.replace('-', " "),
        };
        title.to_owned()
    }
}
