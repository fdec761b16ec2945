//! AWS's partitions, told from a region's name.

/// A group of regions with its own accounts, domain and global services, such as China or GovCloud.
pub struct Partition {
    /// As it stands in an ARN.
    pub name: &'static str,
    /// How the names of its regions begin.
    prefix: &'static str,
    pub dns_suffix: &'static str,
    /// Where IAM signs, and where the tag index lists its entities.
    pub iam_region: &'static str,
    pub route53_region: &'static str,
    /// `None` where there is no CloudFront.
    pub cloudfront_region: Option<&'static str>,
}

const fn partition(
    name: &'static str,
    prefix: &'static str,
    dns_suffix: &'static str,
    home: &'static str,
) -> Partition {
    Partition { name, prefix, dns_suffix, iam_region: home, route53_region: home, cloudfront_region: None }
}

static COMMERCIAL: Partition =
    Partition { cloudfront_region: Some("us-east-1"), ..partition("aws", "", "amazonaws.com", "us-east-1") };
static OTHERS: [Partition; 7] = [
    Partition {
        route53_region: "cn-northwest-1",
        cloudfront_region: Some("cn-northwest-1"),
        ..partition("aws-cn", "cn-", "amazonaws.com.cn", "cn-north-1")
    },
    partition("aws-us-gov", "us-gov-", "amazonaws.com", "us-gov-west-1"),
    Partition {
        cloudfront_region: Some("eusc-de-east-1"),
        ..partition("aws-eusc", "eusc-", "amazonaws.eu", "eusc-de-east-1")
    },
    partition("aws-iso", "us-iso-", "c2s.ic.gov", "us-iso-east-1"),
    partition("aws-iso-b", "us-isob-", "sc2s.sgov.gov", "us-isob-east-1"),
    partition("aws-iso-e", "eu-isoe-", "cloud.adc-e.uk", "eu-isoe-west-1"),
    partition("aws-iso-f", "us-isof-", "csp.hci.ic.gov", "us-isof-south-1"),
];

impl Partition {
    /// A region that no other partition claims is a commercial one.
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
