//! The one path of every call. The kit paces, retries and pages; this module tells it what is particular to AWS.

use std::error::Error;
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use futures::future::BoxFuture;
use tagsweep_kit::pacing::Buckets;
use tagsweep_kit::retry::{self, EndpointHealth, Failure, MaxAttempts, Silence};

use crate::fault::{Category, Fault, Result};
use crate::rate_limits;
use crate::session::{RegionClient, Service, ServiceEndpoint};

/// Sends one request: `send!(client, ec2.delete_vpc().vpc_id(id))`.
macro_rules! send {
    ($client:expr, $service:ident.$operation:ident() $($parameters:tt)*) => {{
        let service = $client.$service();
        // A request is large, and would otherwise be part of every future that is waiting its turn.
        let request = Box::new(service.sdk.$operation()$($parameters)*);
        let call = $crate::call::Call { endpoint: &service.endpoint, operation: stringify!($operation) };
        $client.call(call, move || Box::pin((*request).clone().send())).await
    }};
}

/// Gathers the items of every page. The token is `next_token` unless a setter and a field are named.
macro_rules! pages {
    ($client:expr, $service:ident.$operation:ident() $(.$setter:ident($value:expr))*, |$page:ident| $items:expr) => {
        pages!($client, $service.$operation() $(.$setter($value))*, set_next_token(next_token), |$page| $items)
    };
    (
        $client:expr, $service:ident.$operation:ident() $(.$setter:ident($value:expr))*,
        $set_token:ident($token:ident), |$page:ident| $items:expr
    ) => {{
        let fetch = |token: Option<String>| async {
            let mut $page = send!($client, $service.$operation() $(.$setter($value))*.$set_token(token))?;
            // The last token may be an empty string.
            let next = $page.$token.take().filter(|next| !next.is_empty());
            Ok(tagsweep_kit::paging::Page { items: $crate::call::Items::items($items), next })
        };
        tagsweep_kit::paging::all_pages(fetch, || $crate::call::endless(stringify!($operation))).await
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

/// The fault of a listing whose pages would never end.
pub fn endless(operation: &str) -> Fault {
    Fault::without_reply(Category::Transient, camel_case(operation), "the same page keeps coming back")
}

/// Which operation is called, and at which endpoint.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub endpoint: &'a ServiceEndpoint,
    /// The SDK's method, such as `delete_vpc`.
    pub operation: &'static str,
}

impl Call<'_> {
    /// Whether it changes nothing.
    pub fn reads(self) -> bool {
        ["describe_", "list_", "get_", "lookup_"].iter().any(|verb| self.operation.starts_with(verb))
    }

    /// The IAM action that allows it.
    pub fn action(self) -> String {
        let name = match (self.endpoint.service, self.operation) {
            (Service::S3Standard, "list_buckets") => "list_all_my_buckets",
            (Service::S3, "list_object_versions") => "list_bucket_versions",
            (Service::S3, "list_multipart_uploads") => "list_bucket_multipart_uploads",
            (Service::S3, "delete_objects" | "delete_object") => "delete_object_version",
            (Service::S3, "delete_bucket_tagging") => "put_bucket_tagging",
            (Service::Route53, "list_hosted_zones_by_vpc") => return "route53:ListHostedZonesByVPC".into(),
            (_, name) => name,
        };
        format!("{}:{}", self.endpoint.service.prefix(), camel_case(name))
    }
}

fn camel_case(snake: &str) -> String {
    let word = |word: &str| match word {
        "db" | "id" | "mfa" | "ssh" => word.to_uppercase(),
        _ => word[..1].to_uppercase() + &word[1..],
    };
    snake.split('_').map(word).collect()
}

/// A request under way, as the SDK gives it.
type SdkReply<T, E> = BoxFuture<'static, std::result::Result<T, SdkError<E, HttpResponse>>>;

impl RegionClient {
    /// Makes a call, and repeats it while it fails for a reason that has nothing to do with the resource.
    pub async fn call<T, E>(&self, call: Call<'_>, send: impl Fn() -> SdkReply<T, E> + Sync) -> Result<T>
    where
        T: 'static,
        E: ProvideErrorMetadata + Error + 'static,
    {
        let request = Request { client: self, call, send: &send };
        self.session.retrier.run(&request).await.map_err(|fault| self.session.credentials.explain(fault))
    }
}

/// A call with the means to send it, in the form that the kit's retry loop takes.
struct Request<'a, T, E> {
    client: &'a RegionClient,
    call: Call<'a>,
    send: &'a (dyn Fn() -> SdkReply<T, E> + Sync),
}

impl<T: 'static, E: ProvideErrorMetadata + Error + 'static> retry::Call for Request<'_, T, E> {
    type Reply = T;
    type Error = Fault;

    fn endpoint(&self) -> &EndpointHealth<Fault> {
        &self.call.endpoint.health
    }

    fn buckets(&self) -> Buckets {
        self.client.session.rate_limiter.buckets(rate_limits::of(self.call))
    }

    fn max_attempts(&self) -> MaxAttempts {
        self.client.max_attempts
    }

    fn ensure_credentials(&self) -> BoxFuture<'_, Result> {
        self.client.session.credentials.ensure()
    }

    fn discard_credentials(&self) {
        self.client.session.credentials.discard();
    }

    fn send(&self) -> BoxFuture<'_, Result<T>> {
        Box::pin(async { (self.send)().await.map_err(|error| Fault::from_sdk(self.call, &error)) })
    }

    fn classify(&self, fault: &Fault) -> Failure {
        match fault.category {
            Category::Throttled => Failure::Throttled { retry_after: None },
            Category::Transient => Failure::Transient,
            Category::Unreachable => Failure::Unreachable,
            Category::TimedOut => Failure::TimedOut,
            Category::ExpiredCredentials => Failure::CredentialsExpired,
            Category::Denied | Category::Refused | Category::BadCredentials | Category::WrongClock => {
                Failure::Permanent
            }
            Category::NoRoute | Category::Offline => Failure::Permanent,
        }
    }

    fn timed_out(&self, limit: Duration) -> Fault {
        let fault = Fault::unreachable(self.call, &format!("silent for {} s", limit.as_secs()));
        Fault { category: Category::TimedOut, ..fault }
    }

    fn unanswered(&self, last: Fault, silence: Silence) -> Fault {
        let category = match silence {
            Silence::Isolated => Category::TimedOut,
            Silence::NoRoute => Category::NoRoute,
            Silence::Offline => Category::Offline,
        };
        Fault { category, ..last }
    }

    fn not_sent(&self, earlier: Fault) -> Fault {
        Fault { action: self.call.action(), ..earlier }
    }

    fn log_attempt(&self, fault: Option<&Fault>, took: Duration) {
        let Call { endpoint, operation } = self.call;
        let answer = match fault {
            None => "ok",
            Some(fault) if fault.code.is_empty() => "no answer",
            Some(fault) => &fault.code,
        };
        let (region, service) = (&endpoint.region, endpoint.service.prefix());
        tracing::debug!("{region} {service} {}: {answer} in {} ms", camel_case(operation), took.as_millis());
    }
}
