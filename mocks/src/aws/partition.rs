//! AWS's partitions, and where their global services live.

/// A group of regions with its own ARNs, credentials and global services.
#[derive(Debug, PartialEq)]
pub(crate) struct Partition {
    region_prefix: &'static str,
    pub name: &'static str,
    pub iam_region: &'static str,
    pub route53_region: &'static str,
}

const fn partition(region_prefix: &'static str, name: &'static str, home: &'static str) -> Partition {
    Partition { region_prefix, name, iam_region: home, route53_region: home }
}

static COMMERCIAL: Partition = partition("", "aws", "us-east-1");

static OTHERS: [Partition; 7] = [
    Partition { route53_region: "cn-northwest-1", ..partition("cn-", "aws-cn", "cn-north-1") },
    partition("us-gov-", "aws-us-gov", "us-gov-west-1"),
    partition("eusc-", "aws-eusc", "eusc-de-east-1"),
    partition("us-iso-", "aws-iso", "us-iso-east-1"),
    partition("us-isob-", "aws-iso-b", "us-isob-east-1"),
    partition("eu-isoe-", "aws-iso-e", "eu-isoe-west-1"),
    partition("us-isof-", "aws-iso-f", "us-isof-south-1"),
];

impl Partition {
    pub fn of(region: &str) -> &'static Self {
        OTHERS.iter().find(|partition| region.starts_with(partition.region_prefix)).unwrap_or(&COMMERCIAL)
    }
}
