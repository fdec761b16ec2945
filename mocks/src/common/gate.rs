//! What every call passes on its way to a service: credentials, rate limits, faults, hooks and the log.

use super::limits::Limiter;
use super::{Answer, CallFault, CallOf, Failure, Simulated};

/// A test's function that runs after each call.
type Hook<W> = Box<dyn FnMut(&mut W, &CallOf<W>) + Send>;
/// A test's function that may pick a fault for each call.
type Interceptor<W> = Box<dyn FnMut(&CallOf<W>) -> Option<CallFault> + Send>;

/// What is remembered from one call to the next.
pub(super) struct Gate<W: Simulated> {
    pub calls: Vec<CallOf<W>>,
    pub hooks: Vec<Hook<W>>,
    pub interceptor: Option<Interceptor<W>>,
    /// The code of a failure inside the 200 that is being built.
    pub item_failure: Option<&'static str>,
    /// How many more writes may take effect before the cloud freezes.
    pub writes_left: Option<usize>,
    limiter: Limiter,
}

impl<W: Simulated> Gate<W> {
    pub fn new() -> Self {
        Self {
            calls: Vec::new(),
            hooks: Vec::new(),
            interceptor: None,
            item_failure: None,
            writes_left: None,
            limiter: Limiter::default(),
        }
    }

    pub fn is_frozen(&self) -> bool {
        self.writes_left == Some(0)
    }
}

/// Answers a request that has arrived, and logs it.
pub(super) fn answer<W: Simulated>(world: &mut W, request: &mut W::Request) -> Answer<W::Reply> {
    let mut call = world.receive(request);
    call.time = world.core().clock.elapsed();
    let fault = world.core_mut().gate.interceptor.as_mut().and_then(|pick| pick(&call));
    let outcome = match fault {
        Some(CallFault::Error(status, code)) => Err(Failure::new(code, "The call failed.").status(status)),
        Some(CallFault::Hang | CallFault::WebPage(_)) => Err(W::server_error(call.service)),
        Some(CallFault::CutBefore(_)) | None => {
            admit(world, request, &mut call).and_then(|()| perform(world, request, &call))
        }
    };
    log(world, call, outcome.as_ref().err());
    Answer { outcome, fault }
}

/// Decides whether a call reaches its service.
fn admit<W: Simulated>(world: &mut W, request: &W::Request, call: &mut CallOf<W>) -> Result<(), Failure> {
    world.authenticate(request, call)?;
    if world.core_mut().injector.throttles() || !is_within_limits(world, request) {
        call.throttled = true;
        return Err(W::throttling(call.service));
    }
    if world.core_mut().injector.fails() {
        return Err(W::server_error(call.service));
    }
    world.authorize(call)
}

fn is_within_limits<W: Simulated>(world: &mut W, request: &W::Request) -> bool {
    let Some(now) = world.core().clock.unscaled_seconds() else {
        return true;
    };
    let charges = world.charges(request);
    world.core_mut().gate.limiter.take(charges, now)
}

/// Carries a call out. A write that takes effect counts towards a freeze, and its reply may be lost.
fn perform<W: Simulated>(world: &mut W, request: &W::Request, call: &CallOf<W>) -> Result<W::Reply, Failure> {
    let changes_before = world.core().journal.changes().len();
    let outcome = world.perform(request);
    let core = world.core_mut();
    // A batch that fails can still have changed some of its resources.
    let took_effect = outcome.is_ok() || core.journal.changes().len() > changes_before;
    if call.write && took_effect {
        core.gate.writes_left = core.gate.writes_left.map(|left| left.saturating_sub(1));
        if core.injector.loses_reply() {
            return Err(W::server_error(call.service));
        }
    }
    outcome
}

/// Completes a call's record, shows it to the hooks and adds it to the log.
fn log<W: Simulated>(world: &mut W, mut call: CallOf<W>, failure: Option<&Failure>) {
    let core = world.core_mut();
    let is_server_error = failure.is_some_and(|failure| failure.status >= 500);
    call.code = failure.map(|failure| failure.code).or(core.gate.item_failure.take());
    call.refused = call.code.is_some() && !call.throttled && !is_server_error;
    if let Some(failure) = failure.filter(|failure| failure.violation) {
        core.journal.violations.push(format!("{:?} {}: {}", call.service, call.action, failure.message));
    }

    let mut hooks = std::mem::take(&mut core.gate.hooks);
    hooks.iter_mut().for_each(|hook| hook(world, &call));
    let gate = &mut world.core_mut().gate;
    gate.hooks = hooks;
    gate.calls.push(call);
}
