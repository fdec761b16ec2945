//! AWS's partitions, told from a region's name.

pub struct Partition {
    /// As it stands in an ARN.
    pub name: &'static str,
    prefix: &'static str,
    /// Where IAM signs, and where the tag index lists its entities.
    pub iam_region: &'static str,
    pub route53_region: &'static str,
}

const fn partition(name: &'static str, prefix: &'static str, home: &'static str) -> Partition {
    Partition { name, prefix, iam_region: home, route53_region: home }
}

static COMMERCIAL: Partition = partition("aws", "", "us-east-1");
static OTHERS: [Partition; 7] = [
    Partition { route53_region: "cn-northwest-1", ..partition("aws-cn", "cn-", "cn-north-1") },
    partition("aws-us-gov", "us-gov-", "us-gov-west-1"),
    partition("aws-eusc", "eusc-", "eusc-de-east-1"),
    partition("aws-iso", "us-iso-", "us-iso-east-1"),
    partition("aws-iso-b", "us-isob-", "us-isob-east-1"),
    partition("aws-iso-e", "eu-isoe-", "eu-isoe-west-1"),
    partition("aws-iso-f", "us-isof-", "us-isof-south-1"),
];

impl Partition {
    pub fn of(region: &str) -> &'static Partition {
        OTHERS.iter().find(|partition| region.starts_with(partition.prefix)).unwrap_or(&COMMERCIAL)
    }

    pub fn commercial() -> &'static Partition {
        &COMMERCIAL
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_decides() {
        for (region, name) in [
            ("eu-west-1", "aws"),
            ("us-gov-east-1", "aws-us-gov"),
            ("cn-north-1", "aws-cn"),
            ("eusc-de-east-1", "aws-eusc"),
            ("us-iso-west-1", "aws-iso"),
            ("us-isob-east-1", "aws-iso-b"),
            ("eu-isoe-west-1", "aws-iso-e"),
            ("us-isof-east-1", "aws-iso-f"),
        ] {
            assert_eq!(Partition::of(region).name, name);
        }
    }
}
