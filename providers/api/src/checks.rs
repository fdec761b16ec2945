//! What a provider can find out about its endpoints and its permissions without a write.

use crate::{Cause, Problem};

/// How one endpoint took a read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EndpointCheck {
    pub name: String,
    /// Why it gave no answer. A denial is an answer, but a call that had no valid credentials may never have been sent.
    pub silence: Option<Problem>,
}

impl EndpointCheck {
    /// `failure` is that of the read, if it failed.
    pub fn new(name: impl Into<String>, failure: Option<Problem>) -> EndpointCheck {
        let is_silence =
            |problem: &Problem| matches!(problem.cause, Cause::Unavailable | Cause::Unsupported | Cause::Credentials);
        EndpointCheck { name: name.into(), silence: failure.filter(is_silence) }
    }
}

/// What tagsweep needs a permission for. A kind is given by its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Need {
    /// A read without which a destroy makes no plan.
    Plan,
    /// Without it, listings leave resources out and report no error.
    SeeEverything,
    /// Asking whether the platform's Kubernetes service still has a cluster.
    ControlPlane,
    /// Finding out owners and costs.
    Usage,
    /// Any other read. Where it matters, a listing fails without it.
    Read,
    /// Deleting a kind that most clusters have.
    Delete(&'static str),
    /// Deleting a kind that few clusters have.
    DeleteRare(&'static str),
    /// Deleting only some resources of a kind, such as those with an unusual setting.
    DeleteSome(&'static str),
    /// Writing tagsweep's own tags.
    Tag,
    /// Removing tags.
    Untag,
    LiftProtection,
    /// Letting a kept disk survive its machine.
    Separate,
    /// Asking how a change is going, which a listing also shows.
    Follow,
}

/// A permission that the platform did not confirm.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lack {
    /// Its name, as the platform's policies spell it.
    pub permission: String,
    pub need: Need,
    /// Why the credentials may have it all the same. With none, it is missing.
    pub doubt: Option<String>,
}

impl Lack {
    pub fn missing(permission: impl Into<String>, need: Need) -> Lack {
        Lack { permission: permission.into(), need, doubt: None }
    }

    pub fn in_doubt(permission: impl Into<String>, need: Need, why: impl Into<String>) -> Lack {
        Lack { doubt: Some(why.into()), ..Lack::missing(permission, need) }
    }
}

/// What a platform says of the permissions that tagsweep needs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PermissionCheck {
    /// How many permissions were asked about.
    pub asked: usize,
    pub lacks: Vec<Lack>,
    /// What the answer does not take into account, each as a sentence.
    pub limits: Vec<String>,
}

impl PermissionCheck {
    pub fn new(asked: usize, lacks: Vec<Lack>, limits: &[&str]) -> PermissionCheck {
        PermissionCheck { asked, lacks, limits: limits.iter().map(|&limit| limit.to_owned()).collect() }
    }
}
