//! Hands each admitted call to its service.

mod autoscaling;
mod cloudfront;
mod cloudtrail;
mod ec2;
mod efs;
mod eks;
mod elb;
mod eventbridge;
mod iam;
mod kms;
mod logs;
mod pricing;
mod rds;
mod route53;
mod s3;
mod secrets;
mod sqs;
mod ssm;
mod sts;
mod tagging;

pub(crate) use ec2::delete_action;

use serde_json::Value;

use crate::aws::wire::{Failure, Outcome, Reply, Request, Service, page, unknown_action, without_nulls};
use crate::aws::world::{Key, Resource};
use crate::aws::{Kind, World};

pub(crate) fn dispatch(world: &mut World, request: &Request) -> Outcome {
    match request.service {
        Service::Ec2 => ec2::handle(world, request),
        Service::AutoScaling => autoscaling::handle(world, request),
        Service::Elb | Service::ElbV2 => elb::handle(world, request),
        Service::Efs => efs::handle(world, request),
        Service::S3 => s3::handle(world, request),
        Service::Iam => iam::handle(world, request),
        Service::Route53 => route53::handle(world, request),
        Service::Sts => sts::handle(world, request),
        Service::Tagging => tagging::handle(world, request),
        Service::CloudFront => cloudfront::handle(world, request),
        Service::Sqs => sqs::handle(world, request),
        Service::EventBridge => eventbridge::handle(world, request),
        Service::SecretsManager => secrets::handle(world, request),
        Service::Ssm => ssm::handle(world, request),
        Service::Logs => logs::handle(world, request),
        Service::Kms => kms::handle(world, request),
        Service::Rds => rds::handle(world, request),
        Service::Eks => eks::handle(world, request),
        Service::CloudTrail => cloudtrail::handle(world, request),
        Service::Pricing => pricing::handle(request),
        Service::Unknown => Err(unknown_action(&request.action)),
    }
}

/// How a listing is paged: the names of its two parameters, and its default and largest page size.
struct Paging {
    token: &'static str,
    size: &'static str,
    default: usize,
    most: usize,
}

impl Paging {
    /// One page of the resources of a kind that are wanted, and the token for the next.
    fn list(
        &self,
        world: &mut World,
        request: &Request,
        kind: Kind,
        is_wanted: impl Fn(&World, &Resource) -> bool,
    ) -> Outcome<(Vec<Key>, Option<String>)> {
        let size = world.core.injector.page_size(request.size(self.size, self.default, self.most)?);
        let listed = world.list(request.place, kind, request.start(self.token)?);
        let (keys, next) = page(listed.filter(|&key| is_wanted(world, &world[key])), size);
        Ok((keys, next.map(|next| next.to_string())))
    }
}

/// A successful reply in JSON. AWS leaves out the members that have no value.
fn json_reply(value: Value) -> Outcome {
    Ok(Reply::Json(without_nulls(value)))
}

/// The ARN of the key that encrypts a resource, which AWS goes on naming after the key's end.
fn encryption_key<'w>(world: &'w World, resource: &Resource) -> Option<&'w str> {
    resource.links.iter().map(|&to| &world[to]).find(|to| to.kind == Kind::Key).map(|key| key.id.as_str())
}

/// Sets tags on each resource. A tag without a value gets the empty one.
fn add_tags(world: &mut World, keys: &[Key], tags: &[(&str, Option<&str>)]) -> Outcome {
    for &key in keys {
        let new = tags.iter().filter(|(tag, _)| !world[key].tags.contains_key(*tag)).count();
        if world[key].tags.len() + new > 50 {
            return Err(Failure::new("TagLimitExceeded", "A resource can have at most 50 tags"));
        }
        tags.iter().for_each(|(tag, value)| world.write_tag(key, tag, Some(value.unwrap_or_default())));
    }
    Ok(Reply::Empty)
}

/// Removes tags from each resource, whatever their values.
fn remove_tags(world: &mut World, keys: &[Key], tags: &[&str]) -> Outcome {
    for &key in keys {
        tags.iter().for_each(|tag| world.write_tag(key, tag, None));
    }
    Ok(Reply::Empty)
}
