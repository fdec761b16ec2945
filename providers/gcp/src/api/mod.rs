//! The one path of every call. The kit paces and retries; this module tells it what is particular to Google.

mod credentials;
mod fault;
mod operation;
mod request;
mod service;

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tagsweep_kit::http::Transport;
use tagsweep_kit::pacing::{Buckets, RateLimiter};
use tagsweep_kit::paging::{self, Page};
use tagsweep_kit::retry::{self, ConnectionLimit, EndpointHealth, Failure, MaxAttempts, Retrier, Silence};

pub use credentials::Credentials;
pub use fault::{Category, Fault, Result};
pub use operation::Operation;
pub use request::Request;
pub use service::{Hosts, Quota, Service};

/// A quota is refilled once a minute, so the pauses after throttling add up to well over that.
const MAX_ATTEMPTS: MaxAttempts = MaxAttempts { when_throttled: 22, otherwise: 10 };

/// The calls that are made for one project.
pub struct Client {
    pub credentials: Arc<Credentials>,
    transport: Arc<dyn Transport>,
    hosts: Hosts,
    retrier: Retrier,
    /// By the project that a call is about, which may be a shared VPC's host.
    rate_limiter: RateLimiter<(String, Quota)>,
    health: [EndpointHealth<Fault>; Service::COUNT],
}

impl Client {
    pub fn new(
        credentials: Arc<Credentials>,
        transport: Arc<dyn Transport>,
        hosts: Hosts,
        connections: ConnectionLimit,
        rate_share: f64,
    ) -> Client {
        let (retrier, rate_limiter) = (Retrier::new(connections), RateLimiter::new(rate_share));
        Client { credentials, transport, hosts, retrier, rate_limiter, health: Default::default() }
    }

    /// Where a service's calls go.
    pub fn origin(&self, service: Service) -> String {
        self.hosts.origin(service)
    }

    /// Makes a call, and repeats it while it fails for a reason that has nothing to do with the resource.
    pub async fn call<T: DeserializeOwned>(&self, request: &Request) -> Result<T> {
        self.retrier.run(&Call { client: self, request, reply: PhantomData }).await
    }

    /// Gathers the items of every page. `read` takes one page apart.
    pub async fn pages<Reply: DeserializeOwned, Item>(
        &self,
        request: &Request,
        read: impl Fn(Reply) -> Result<Page<Item, String>> + Sync,
    ) -> Result<Vec<Item>> {
        let fetch = |token: Option<String>| async {
            let mut page = read(self.call(&request.for_page(token)).await?)?;
            page.next.take_if(|token| token.is_empty());
            Ok(page)
        };
        paging::all_pages(fetch, || request.fault(Category::Transient, "the same page keeps coming back")).await
    }
}

/// One page of a plain listing of Compute Engine's or Cloud Storage's.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ItemPage<T> {
    #[serde(default = "Vec::new")]
    pub items: Vec<T>,
    pub next_page_token: Option<String>,
}

impl<T> ItemPage<T> {
    pub fn into_page(self) -> Result<Page<T, String>> {
        Ok(Page { items: self.items, next: self.next_page_token })
    }
}

/// A request in the form that the kit's retry loop takes. Its reply is read as a `T`.
struct Call<'a, T> {
    client: &'a Client,
    request: &'a Request,
    reply: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned> Call<'_, T> {
    async fn send_once(&self) -> Result<T> {
        let Call { client, request, .. } = self;
        let headers = client.credentials.headers().await?;
        let sent = client.transport.send(request.to_http(&client.hosts, headers)?).await;
        let reply = sent.map_err(|why| request.fault(Category::Unreachable, &why))?;
        if !reply.status().is_success() {
            return Err(Fault::of_reply(request, reply.status().as_u16(), reply.body()));
        }
        // Some deletes are answered with no body.
        let body: &[u8] = if reply.body().is_empty() { b"null" } else { reply.body() };
        let unreadable = |_| request.fault(Category::Transient, "the reply was cut short, or is not Google's");
        serde_json::from_slice(body).map_err(unreadable)
    }
}

impl<T: DeserializeOwned> retry::Call for Call<'_, T> {
    type Reply = T;
    type Error = Fault;

    fn endpoint(&self) -> &EndpointHealth<Fault> {
        &self.client.health[self.request.service as usize]
    }

    fn buckets(&self) -> Buckets {
        let limit = self.request.quota().map(|quota| ((self.request.project().to_owned(), quota), quota.limit()));
        self.client.rate_limiter.buckets(limit)
    }

    fn max_attempts(&self) -> MaxAttempts {
        MAX_ATTEMPTS
    }

    fn ensure_credentials(&self) -> BoxFuture<'_, Result> {
        Box::pin(async { self.client.credentials.headers().await.map(drop) })
    }

    fn discard_credentials(&self) {
        self.client.credentials.discard();
    }

    fn send(&self) -> BoxFuture<'_, Result<T>> {
        Box::pin(self.send_once())
    }

    fn classify(&self, fault: &Fault) -> Failure {
        match fault.category {
            Category::Throttled => Failure::Throttled { retry_after: None },
            Category::Transient => Failure::Transient,
            Category::Unreachable => Failure::Unreachable,
            Category::TimedOut => Failure::TimedOut,
            Category::Unauthenticated => Failure::CredentialsExpired,
            _ => Failure::Permanent,
        }
    }

    fn timed_out(&self, limit: Duration) -> Fault {
        self.request.fault(Category::TimedOut, &format!("no answer in {} s", limit.as_secs()))
    }

    fn unanswered(&self, last: Fault, silence: Silence) -> Fault {
        let category = match silence {
            Silence::Isolated => Category::TimedOut,
            Silence::NoRoute => Category::NoRoute,
            Silence::Offline => Category::Offline,
        };
        let message = format!("could not reach {}: {}", self.client.hosts.origin(self.request.service), last.message);
        Fault { category, message, ..last }
    }

    fn not_sent(&self, earlier: Fault) -> Fault {
        Fault { action: self.request.action(), ..earlier }
    }

    fn log_attempt(&self, fault: Option<&Fault>, took: Duration) {
        let answer = fault.map_or("ok".into(), |fault| format!("{:?}", fault.category).to_lowercase());
        let request = self.request;
        tracing::debug!("{} {}: {answer} in {} ms", request.action(), request.path, took.as_millis());
    }
}
