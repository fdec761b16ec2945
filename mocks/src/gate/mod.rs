//! What every call passes on its way to a service: credentials, rate limits, faults and the log.

mod access;
mod calls;
mod faults;
pub(crate) mod limits;

use std::collections::HashMap;
use std::time::Duration;

pub use calls::{Call, Stats};
pub use faults::{CallFault, Faults};

use crate::wire::{Failure, Outcome, Request, Service};
use crate::world::Place;
use crate::{World, services};

type Hook = Box<dyn FnMut(&mut World, &Call) + Send>;
type Interceptor = Box<dyn FnMut(&Call) -> Option<CallFault> + Send>;

#[derive(Default)]
pub(crate) struct Gate {
    pub faults: Faults,
    pub calls: Vec<Call>,
    pub violations: Vec<String>,
    pub hooks: Vec<Hook>,
    pub interceptor: Option<Interceptor>,
    /// The account and the expiry of each key that STS handed out.
    pub sessions: HashMap<String, (String, Duration)>,
    /// The code of a failure inside the 200 that is being built.
    pub item_failure: Option<&'static str>,
    /// How many more writes may take effect before the cloud freezes.
    pub writes_left: Option<usize>,
    /// The level of each token bucket, and when it was that.
    tokens: HashMap<(Place, Service, String), (f64, f64)>,
    rng: fastrand::Rng,
}

fn throttling(service: Service) -> Failure {
    match service {
        Service::Ec2 => Failure::new("RequestLimitExceeded", "Request limit exceeded.").status(503),
        Service::S3 => Failure::new("SlowDown", "Please reduce your request rate.").status(503),
        Service::Tagging => Failure::new("ThrottledException", "Rate exceeded"),
        Service::Efs => Failure::new("ThrottlingException", "Rate exceeded").status(429),
        _ => Failure::new("Throttling", "Rate exceeded"),
    }
}

pub(crate) fn server_error(service: Service) -> Failure {
    let code = match service {
        Service::Ec2 | Service::S3 => "InternalError",
        Service::Iam => "ServiceFailure",
        Service::Efs => "InternalServerError",
        Service::Tagging => "InternalServiceException",
        _ => "InternalFailure",
    };
    Failure::new(code, "An internal error has occurred").status(500)
}

impl World {
    /// Also gives the fault that a test has picked for this call, which may yet spoil the reply.
    pub(crate) fn answer(&mut self, request: &mut Request) -> (Outcome, Option<CallFault>) {
        let account = self.account_of(&request.access_key).unwrap_or_default();
        request.place = self.place(&account, &request.region);
        let mut call = Call {
            time: self.clock,
            account,
            region: request.region.clone(),
            access_key: request.access_key.clone(),
            service: request.service,
            action: request.action.clone(),
            permissions: access::permissions(request),
            resources: access::resources(request),
            write: request.is_write(),
            code: None,
            throttled: false,
            refused: false,
        };
        let fault = self.gate.interceptor.as_mut().and_then(|pick| pick(&call));
        let outcome = match fault {
            Some(CallFault::Error(status, code)) => Err(Failure::new(code, "The call failed.").status(status)),
            Some(CallFault::Hang | CallFault::WebPage(_)) => Err(server_error(call.service)),
            _ => self.admit(request, &mut call).and_then(|()| self.perform(request, &call)),
        };
        let failure = outcome.as_ref().err();
        call.code = failure.map(|failure| failure.code).or(self.gate.item_failure.take());
        call.refused = call.code.is_some() && !call.throttled && failure.is_none_or(|failure| failure.status < 500);
        if let Some(failure) = failure.filter(|failure| failure.violation) {
            self.gate.violations.push(format!("{:?} {}: {}", call.service, call.action, failure.message));
        }
        let mut hooks = std::mem::take(&mut self.gate.hooks);
        hooks.iter_mut().for_each(|hook| hook(self, &call));
        self.gate.hooks = hooks;
        self.gate.calls.push(call);
        (outcome, fault)
    }

    fn admit(&mut self, request: &Request, call: &mut Call) -> Outcome<()> {
        self.authenticate(call, &request.host)?;
        if self.happens(self.gate.faults.throttling) || !self.take_tokens(request) {
            call.throttled = true;
            return Err(throttling(call.service));
        }
        if self.happens(self.gate.faults.server_errors) {
            return Err(server_error(call.service));
        }
        self.authorize(call)
    }

    fn perform(&mut self, request: &Request, call: &Call) -> Outcome {
        let changes = self.journal.len();
        let outcome = services::dispatch(self, request);
        // A failed batch can still have terminated some of its instances.
        if call.write && (outcome.is_ok() || self.journal.len() > changes) {
            self.gate.writes_left = self.gate.writes_left.map(|left| left.saturating_sub(1));
            if self.happens(self.gate.faults.lost_replies) {
                return Err(server_error(call.service));
            }
        }
        outcome
    }
}
