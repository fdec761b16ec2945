//! Sends a request to one vCenter. The kit paces and retries; this module tells it what is particular to vSphere.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::BoxFuture;
use secrecy::SecretString;
use tagsweep_kit::http::Transport;
use tagsweep_kit::pacing::{Buckets, RateLimit, RateLimiter};
use tagsweep_kit::retry::{self, ConnectionLimit, EndpointHealth, Failure, MaxAttempts, Retrier, Silence};

use super::fault::{Category, Fault, Result};
use super::reply;
use super::request::{Authentication, Reply, Request};
use super::session::Session;
use crate::login::Login;

const MAX_ATTEMPTS: MaxAttempts = MaxAttempts { when_throttled: 20, otherwise: 10 };
/// The REST endpoint takes 1,500 requests a second from all its clients together. SOAP has no such limit.
const REST_LIMIT: RateLimit = RateLimit { burst: 600.0, per_second: 50.0 };

/// The way to one vCenter.
pub struct Connection {
    pub login: Login,
    transport: Arc<dyn Transport>,
    retrier: Retrier,
    rate_limiter: RateLimiter<()>,
    health: EndpointHealth<Fault>,
    /// A login is made from within the call that needs it, and must not wait for its turn behind that call.
    health_of_logins: EndpointHealth<Fault>,
}

/// On whose authority a request is sent.
#[derive(Clone, Copy)]
pub enum Authority<'a> {
    /// This session's, which is opened, and opened again, as needed.
    Session(&'a Session),
    /// Only this.
    Fixed(Authentication<'a>),
}

impl Connection {
    pub fn new(login: Login, transport: Arc<dyn Transport>, limit: ConnectionLimit, rate_share: f64) -> Connection {
        Connection {
            login,
            transport,
            retrier: Retrier::new(limit),
            rate_limiter: RateLimiter::new(rate_share),
            health: EndpointHealth::default(),
            health_of_logins: EndpointHealth::default(),
        }
    }

    pub fn name(&self) -> &str {
        &self.login.address.name
    }

    /// Makes a call, and repeats it while it fails for a reason that has nothing to do with its object.
    pub async fn send(&self, request: &Request, authority: Authority<'_>) -> Result<Reply> {
        self.retrier.run(&Call { connection: self, request, authority, used_key: Mutex::default() }).await
    }
}

/// A request in the form that the kit's retry loop takes.
struct Call<'a> {
    connection: &'a Connection,
    request: &'a Request,
    authority: Authority<'a>,
    /// The session key of the latest attempt.
    used_key: Mutex<Option<Arc<SecretString>>>,
}

impl Call<'_> {
    fn used_key(&self) -> Option<Arc<SecretString>> {
        self.used_key.lock().expect("no holder panics").clone()
    }

    async fn send_once(&self) -> Result<Reply> {
        let (Call { connection, request, .. }, key) = (self, self.used_key());
        let authentication = match self.authority {
            Authority::Fixed(authentication) => authentication,
            Authority::Session(_) => key.as_deref().map_or(Authentication::None, Authentication::Session),
        };
        match connection.transport.send(request.to_http(&connection.login.address.origin, authentication)?).await {
            Ok(reply) => reply::read(request, &reply),
            Err(why) if why.contains("certificate") => {
                let message = format!("the certificate of {} could not be verified: {why}", connection.name());
                Err(Fault::new(Category::Untrusted, "", message))
            }
            Err(why) => Err(request.fault(Category::Unreachable, why)),
        }
    }
}

impl retry::Call for Call<'_> {
    type Reply = Reply;
    type Error = Fault;

    fn endpoint(&self) -> &EndpointHealth<Fault> {
        match self.authority {
            Authority::Session(_) => &self.connection.health,
            Authority::Fixed(_) => &self.connection.health_of_logins,
        }
    }

    fn buckets(&self) -> Buckets {
        self.connection.rate_limiter.buckets(self.request.is_rest().then_some(((), REST_LIMIT)))
    }

    fn max_attempts(&self) -> MaxAttempts {
        if self.request.is_sent_once { MaxAttempts { when_throttled: 1, otherwise: 1 } } else { MAX_ATTEMPTS }
    }

    fn ensure_credentials(&self) -> BoxFuture<'_, Result> {
        Box::pin(async {
            if let Authority::Session(session) = self.authority {
                let key = session.key().await?;
                *self.used_key.lock().expect("no holder panics") = Some(key);
            }
            Ok(())
        })
    }

    fn discard_credentials(&self) {
        if let (Authority::Session(session), Some(key)) = (self.authority, self.used_key()) {
            session.discard(key);
        }
    }

    fn send(&self) -> BoxFuture<'_, Result<Reply>> {
        Box::pin(self.send_once())
    }

    fn classify(&self, fault: &Fault) -> Failure {
        match (fault.category, self.authority) {
            (Category::Transient, _) => Failure::Transient,
            (Category::Throttled, _) => Failure::Throttled { retry_after: None },
            (Category::Unreachable, _) => Failure::Unreachable,
            (Category::TimedOut, _) => Failure::TimedOut,
            (Category::SessionEnded, Authority::Session(_)) => Failure::CredentialsExpired,
            _ => Failure::Permanent,
        }
    }

    fn timed_out(&self, limit: Duration) -> Fault {
        self.request.fault(Category::TimedOut, format!("no answer in {} s", limit.as_secs()))
    }

    fn unanswered(&self, last: Fault, silence: Silence) -> Fault {
        let category = if silence == Silence::Isolated { Category::TimedOut } else { Category::Offline };
        Fault { category, message: format!("could not reach {}: {}", self.connection.name(), last.message), ..last }
    }

    fn not_sent(&self, earlier: Fault) -> Fault {
        Fault { action: self.request.action.into(), ..earlier }
    }

    fn log_attempt(&self, fault: Option<&Fault>, took: Duration) {
        let answer = fault.map_or("ok".into(), |fault| format!("{:?}", fault.category).to_lowercase());
        let (vcenter, action) = (self.connection.name(), self.request.action);
        // A view's ID, and on some versions a collector's, holds the session's key.
        let target = Some(self.request.target()).filter(|target| !target.starts_with("session[")).unwrap_or("");
        tracing::debug!("{vcenter} {action} {target}: {answer} in {} ms", took.as_millis());
    }
}
