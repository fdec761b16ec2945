//! Hands each admitted call to its service.

mod autoscaling;
mod cloudfront;
mod ec2;
mod efs;
mod elb;
mod iam;
mod route53;
mod s3;
mod sts;
mod tagging;

pub(crate) use ec2::delete_action;

use crate::aws::World;
use crate::aws::wire::{Failure, Outcome, Reply, Request, Service, unknown_action};
use crate::aws::world::Key;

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
        Service::Unknown => Err(unknown_action(&request.action)),
    }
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
