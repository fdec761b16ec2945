//! Names the action of a REST request from its method and path.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use super::Service;

/// A request's parameters, by name.
type Params = BTreeMap<String, String>;

/// Finds the action, and adds the labels of the path to `params` as `Id` and `Key`.
pub(super) fn action(service: Service, method: &str, path: &str, params: &mut Params) -> Option<&'static str> {
    let path = path.strip_prefix('/')?;
    let segments: Vec<&str> = path.trim_end_matches('/').split('/').skip(1).collect();
    let (action, id) = match service {
        Service::S3 => {
            let (bucket, key) = path.split_once('/').unwrap_or((path, ""));
            params.insert("Key".into(), decode(key));
            (s3(method, bucket, key, params)?, bucket)
        }
        Service::Route53 => route53(method, &segments)?,
        Service::Efs => efs(method, &segments)?,
        Service::CloudFront => cloudfront(method, &segments, params)?,
        Service::Eks if method == "GET" && segments.len() == 1 => ("DescribeCluster", path.strip_prefix("clusters/")?),
        _ => return None,
    };
    params.insert("Id".into(), decode(id));
    Some(action)
}

fn decode(label: &str) -> String {
    percent_decode_str(label).decode_utf8_lossy().into_owned()
}

fn s3(method: &str, bucket: &str, key: &str, params: &Params) -> Option<&'static str> {
    let subresources = ["location", "tagging", "versions", "uploads", "delete", "uploadId"];
    let subresource = subresources.into_iter().find(|name| params.contains_key(*name));
    // Without this, deleting a setting that is not simulated would delete the bucket.
    let is_plain = params.keys().all(|name| ["Key", "ExpectedOwner", "versionId", "x-id"].contains(&name.as_str()));
    Some(match (method, key, subresource) {
        ("GET", "", None) if bucket.is_empty() => "ListBuckets",
        ("GET", "", None) if params.get("list-type").is_some_and(|it| it == "2") => "ListObjectsV2",
        ("GET", "", Some("location")) => "GetBucketLocation",
        ("GET", "", Some("tagging")) => "GetBucketTagging",
        ("PUT", "", Some("tagging")) => "PutBucketTagging",
        ("DELETE", "", Some("tagging")) => "DeleteBucketTagging",
        ("GET", "", Some("versions")) => "ListObjectVersions",
        ("GET", "", Some("uploads")) => "ListMultipartUploads",
        ("POST", "", Some("delete")) => "DeleteObjects",
        ("DELETE", _, Some("uploadId")) => "AbortMultipartUpload",
        ("DELETE", "", None) if is_plain => "DeleteBucket",
        ("DELETE", _, None) if is_plain => "DeleteObject",
        _ => return None,
    })
}

fn route53<'a>(method: &str, segments: &[&'a str]) -> Option<(&'static str, &'a str)> {
    Some(match (method, segments) {
        ("GET", ["hostedzone"]) => ("ListHostedZones", ""),
        ("GET", ["hostedzonesbyname"]) => ("ListHostedZonesByName", ""),
        ("GET", ["hostedzonesbyvpc"]) => ("ListHostedZonesByVPC", ""),
        ("GET", ["hostedzone", id]) => ("GetHostedZone", id),
        ("DELETE", ["hostedzone", id]) => ("DeleteHostedZone", id),
        ("GET", ["hostedzone", id, "rrset"]) => ("ListResourceRecordSets", id),
        ("POST", ["hostedzone", id, "rrset"]) => ("ChangeResourceRecordSets", id),
        ("POST", ["tags", "hostedzone"]) => ("ListTagsForResources", ""),
        ("GET", ["tags", "hostedzone", id]) => ("ListTagsForResource", id),
        ("POST", ["tags", "hostedzone", id]) => ("ChangeTagsForResource", id),
        _ => return None,
    })
}

fn efs<'a>(method: &str, segments: &[&'a str]) -> Option<(&'static str, &'a str)> {
    Some(match (method, segments) {
        ("GET", ["file-systems"]) => ("DescribeFileSystems", ""),
        ("GET", ["mount-targets"]) => ("DescribeMountTargets", ""),
        ("GET", ["access-points"]) => ("DescribeAccessPoints", ""),
        ("GET", ["mount-targets", id, "security-groups"]) => ("DescribeMountTargetSecurityGroups", id),
        ("DELETE", ["file-systems", id]) => ("DeleteFileSystem", id),
        ("DELETE", ["mount-targets", id]) => ("DeleteMountTarget", id),
        ("DELETE", ["access-points", id]) => ("DeleteAccessPoint", id),
        ("POST", ["resource-tags", id]) => ("TagResource", id),
        ("DELETE", ["resource-tags", id]) => ("UntagResource", id),
        _ => return None,
    })
}

fn cloudfront<'a>(method: &str, segments: &[&'a str], params: &Params) -> Option<(&'static str, &'a str)> {
    let operation = params.get("Operation").map(String::as_str);
    Some(match (method, segments) {
        ("GET", ["distribution"]) => ("ListDistributions", ""),
        ("GET", ["distribution", id]) => ("GetDistribution", id),
        ("PUT", ["distribution", id, "config"]) => ("UpdateDistribution", id),
        ("DELETE", ["distribution", id]) => ("DeleteDistribution", id),
        ("GET", ["tagging"]) => ("ListTagsForResource", ""),
        ("POST", ["tagging"]) if operation == Some("Tag") => ("TagResource", ""),
        ("POST", ["tagging"]) if operation == Some("Untag") => ("UntagResource", ""),
        _ => return None,
    })
}
