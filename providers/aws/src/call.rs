//! The one path of every call: pacing, time limits, retries, logging and paging.

use std::error::Error;
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use futures::future::BoxFuture;
use tokio::time::{Instant, sleep, timeout};

use crate::fault::{Fault, Result, Sort};
use crate::session::{Cx, Line, Service};

/// How long a call's first attempt may stay unanswered, and how long a later one.
const FIRST_ATTEMPT: Duration = Duration::from_secs(20);
const LATER_ATTEMPT: Duration = Duration::from_secs(40);
/// How long all attempts of one call may have gone unanswered before it is given up.
const LONGEST_SILENCE: Duration = Duration::from_secs(55);
/// The same for connecting to an endpoint that has never answered: a private network has no route to many.
const LONGEST_CONNECTING: Duration = Duration::from_secs(18);

/// An empty page may hand back the token that it was asked with, but not for ever.
pub const MOST_REPEATS: u32 = 20;

/// Sends one request: `send!(cx, ec2.delete_vpc().vpc_id(id))`.
macro_rules! send {
    ($cx:expr, $service:ident.$operation:ident() $($parameters:tt)*) => {{
        let api = $cx.$service();
        // A request is large, and would otherwise be part of every future that is waiting its turn.
        let request = Box::new(api.client.$operation()$($parameters)*);
        let call = $crate::call::Call { line: &api.line, operation: stringify!($operation) };
        $cx.call(call, move || Box::pin((*request).clone().send())).await
    }};
}

/// Gathers the items of every page. The token is `next_token` unless a setter and a field are named.
macro_rules! pages {
    ($cx:expr, $service:ident.$operation:ident() $(.$setter:ident($value:expr))*, |$page:ident| $items:expr) => {
        pages!($cx, $service.$operation() $(.$setter($value))*, set_next_token(next_token), |$page| $items)
    };
    (
        $cx:expr, $service:ident.$operation:ident() $(.$setter:ident($value:expr))*,
        $set_token:ident($token:ident), |$page:ident| $items:expr
    ) => {{
        let (mut all, mut token, mut repeats) = (Vec::new(), None::<String>, 0);
        loop {
            match send!($cx, $service.$operation() $(.$setter($value))*.$set_token(token.clone())) {
                Err(fault) => break Err(fault),
                Ok(mut $page) => {
                    // An empty page may carry a token, and the last token may be an empty string.
                    let next = $page.$token.take().filter(|next| !next.is_empty());
                    all.extend($crate::call::Items::items($items));
                    repeats = if next == token { repeats + 1 } else { 0 };
                    if next.is_none() {
                        break Ok(all);
                    } else if repeats > $crate::call::MOST_REPEATS {
                        break Err($crate::call::endless(stringify!($operation)));
                    }
                    token = next;
                }
            }
        }
    }};
}

/// A page's list, which the SDK wraps in an `Option` for some services only.
pub trait Items<T> {
    fn items(self) -> Vec<T>;
}

impl<T> Items<T> for Vec<T> {
    fn items(self) -> Vec<T> {
        self
    }
}

impl<T> Items<T> for Option<Vec<T>> {
    fn items(self) -> Vec<T> {
        self.unwrap_or_default()
    }
}

pub fn endless(operation: &str) -> Fault {
    Fault::without_reply(Sort::Transient, camel_case(operation), "the same page keeps coming back")
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub line: &'a Line,
    /// The SDK's method, such as `delete_vpc`.
    pub operation: &'static str,
}

impl Call<'_> {
    pub fn reads(self) -> bool {
        ["describe_", "list_", "get_"].iter().any(|verb| self.operation.starts_with(verb))
    }

    /// The IAM action that allows it.
    pub fn action(self) -> String {
        let name = match (self.line.service, self.operation) {
            (Service::S3Standard, "list_buckets") => "list_all_my_buckets",
            (Service::S3, "list_object_versions") => "list_bucket_versions",
            (Service::S3, "list_multipart_uploads") => "list_bucket_multipart_uploads",
            (Service::S3, "delete_objects" | "delete_object") => "delete_object_version",
            (Service::S3, "delete_bucket_tagging") => "put_bucket_tagging",
            (_, name) => name,
        };
        format!("{}:{}", self.line.service.prefix(), camel_case(name))
    }
}

fn camel_case(snake: &str) -> String {
    let word = |word: &str| match word {
        "id" | "mfa" | "ssh" => word.to_uppercase(),
        _ => word[..1].to_uppercase() + &word[1..],
    };
    snake.split('_').map(word).collect()
}

type Reply<T, E> = BoxFuture<'static, std::result::Result<T, SdkError<E, HttpResponse>>>;

impl Cx {
    /// Makes a call, and repeats it while it fails for a reason that has nothing to do with the resource.
    pub async fn call<T, E>(&self, call: Call<'_>, send: impl Fn() -> Reply<T, E>) -> Result<T>
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let (buckets, health) = (self.session.throttle.buckets(call), &call.line.health);
        let _admitted = health.admit().await;
        let (mut failures, mut refreshed, mut unanswered) = (0, false, Duration::ZERO);
        loop {
            if let Some(outage) = health.outage() {
                return Err(Fault { action: call.action(), ..outage });
            }
            for bucket in &buckets {
                bucket.take().await;
            }
            self.session.keys.ensure().await?;
            let limit = if unanswered < FIRST_ATTEMPT { FIRST_ATTEMPT } else { LATER_ATTEMPT };
            let (result, took) = self.attempt(call, &send, limit).await;
            let fault = match result {
                Ok(reply) => {
                    buckets.iter().for_each(|bucket| bucket.recover());
                    return Ok(reply);
                }
                Err(fault) => fault,
            };
            failures += 1;
            let (attempts, base) = match fault.sort {
                Sort::Throttled => {
                    buckets.iter().for_each(|bucket| bucket.slow_down());
                    (14, 0.2)
                }
                Sort::Unreachable | Sort::Silent => {
                    unanswered += took;
                    let cannot_connect = fault.sort == Sort::Unreachable && !health.has_answered();
                    let is_hopeless = cannot_connect && (failures >= 4 || unanswered >= LONGEST_CONNECTING);
                    if is_hopeless || unanswered >= LONGEST_SILENCE {
                        return Err(self.give_up_on(call.line, fault));
                    }
                    (self.patience, if cannot_connect { 0.25 } else { 0.05 })
                }
                Sort::Transient => (self.patience, 0.05),
                Sort::Expired if !std::mem::replace(&mut refreshed, true) => {
                    self.session.keys.discard();
                    continue;
                }
                Sort::Expired | Sort::Rejected => return Err(self.session.keys.explain(fault)),
                Sort::Denied | Sort::Refused | Sort::WrongClock | Sort::NoRoute | Sort::Offline => return Err(fault),
            };
            if failures >= attempts {
                return Err(fault);
            }
            let longest = f64::min(base * f64::from(1 << (failures - 1)), 15.0);
            sleep(Duration::from_secs_f64(longest * (0.5 + self.session.jitter() / 2.0))).await;
        }
    }

    /// Sends the request once. Also returns how long the answer was waited for.
    async fn attempt<T, E>(
        &self,
        call: Call<'_>,
        send: &impl Fn() -> Reply<T, E>,
        limit: Duration,
    ) -> (Result<T>, Duration)
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let _slot = self.session.slots.acquire().await;
        let started = Instant::now();
        let result = match timeout(limit, send()).await {
            Ok(reply) => reply.map_err(|error| Fault::from_sdk(call, &error)),
            Err(_) => {
                let fault = Fault::unreachable(call, &format!("silent for {} s", limit.as_secs()));
                Err(Fault { sort: Sort::Silent, ..fault })
            }
        };
        let fault = result.as_ref().err();
        if fault.is_none_or(|fault| !matches!(fault.sort, Sort::Unreachable | Sort::Silent)) {
            call.line.health.record_answer();
            self.session.health.record_answer();
        }
        tracing::debug!(
            "{} {} {}: {} in {} ms",
            call.line.region,
            call.line.service.prefix(),
            camel_case(call.operation),
            fault.map_or("ok", |fault| if fault.code.is_empty() { "no answer" } else { &fault.code }),
            started.elapsed().as_millis()
        );
        (result, started.elapsed())
    }

    /// Tells how far the silence reaches: this call, its endpoint, or all of the account's endpoints.
    fn give_up_on(&self, line: &Line, fault: Fault) -> Fault {
        let sort = if !line.health.has_answered() {
            Sort::NoRoute
        } else if self.session.health.is_quiet() {
            Sort::Offline
        } else {
            Sort::Silent
        };
        let fault = Fault { sort, ..fault };
        if line.health.is_quiet() {
            line.health.record_outage(fault.clone());
        }
        fault
    }
}
