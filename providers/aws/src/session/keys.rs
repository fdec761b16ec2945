//! Holds the current credentials, renews them, and says where they came from when they fail.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use futures::future::BoxFuture;
use secrecy::{ExposeSecret, SecretString};
use tagsweep_kit::http::causes;
use tokio::time::{Instant, sleep, timeout};

use super::Cx;
use super::redacted::Redacted;
use crate::fault::{Fault, Result, Sort};

/// Credentials are renewed this long before they expire, or half way through a shorter life.
const MARGIN: Duration = Duration::from_secs(120);
/// A source is not asked again sooner than this, however many calls want it to be.
const REST: Duration = Duration::from_secs(1);
/// How often a renewal is tried when the credentials in hand are of no more use.
const RENEWALS: u32 = 3;
/// A `credential_process` may be waiting for a person.
const LOAD_TIME: Duration = Duration::from_secs(300);

/// Where credentials come from.
enum Source {
    /// `advice` replaces the usual remedy for a failure to load.
    Chain {
        chain: Redacted<SharedCredentialsProvider>,
        advice: Option<String>,
    },
    Role {
        from: Cx,
        arn: String,
        external_id: Option<SecretString>,
    },
}

/// The credentials for one account. `ensure` comes before every call, and renews them when it is time.
pub struct Keys {
    source: Source,
    description: String,
    current: Mutex<Option<Held>>,
    /// Locked during a renewal, and holds its failure.
    renewal: tokio::sync::Mutex<Option<(Instant, Fault)>>,
}

/// Credentials in hand. Its times are `None` for those that do not expire.
struct Held {
    credentials: Redacted<Credentials>,
    loaded: Instant,
    renew_at: Option<Instant>,
    expires_at: Option<Instant>,
}

impl Held {
    fn new(credentials: Credentials) -> Held {
        let life = credentials.expiry().map(|expiry| expiry.duration_since(SystemTime::now()).unwrap_or_default());
        let loaded = Instant::now();
        let expires_at = life.and_then(|life| loaded.checked_add(life));
        let mut held = Held { credentials: Redacted::new(credentials), loaded, renew_at: None, expires_at };
        held.schedule_renewal();
        held
    }

    fn schedule_renewal(&mut self) {
        let now = Instant::now();
        self.renew_at = self.expires_at.map(|end| (end - MARGIN.min((end - now) / 2)).max(now + REST));
    }
}

impl Keys {
    fn new(source: Source, description: String) -> Arc<Keys> {
        Arc::new(Keys { source, description, current: Mutex::new(None), renewal: Default::default() })
    }

    pub fn from_chain(chain: SharedCredentialsProvider, description: String, advice: Option<String>) -> Arc<Keys> {
        Keys::new(Source::Chain { chain: Redacted::new(chain), advice }, description)
    }

    pub fn from_role(from: Cx, arn: &str, external_id: Option<SecretString>) -> Arc<Keys> {
        Keys::new(Source::Role { from, arn: arn.to_owned(), external_id }, format!("the role {arn}"))
    }

    fn current(&self) -> MutexGuard<'_, Option<Held>> {
        self.current.lock().expect("no holder panics")
    }

    fn are_fresh(&self) -> bool {
        self.current().as_ref().is_some_and(|held| held.renew_at.is_none_or(|at| Instant::now() < at))
    }

    /// AWS called them expired, whatever their date says.
    pub fn discard(&self) {
        if let Some(held) = self.current().as_mut().filter(|held| held.loaded.elapsed() >= REST) {
            (held.renew_at, held.expires_at) = (Some(Instant::now()), Some(Instant::now()));
        }
    }

    /// Boxed, since assuming a role is itself a call.
    pub fn ensure(&self) -> BoxFuture<'_, Result> {
        Box::pin(async {
            if self.are_fresh() {
                return Ok(());
            }
            let mut failure = self.renewal.lock().await;
            match &*failure {
                _ if self.are_fresh() => Ok(()),
                Some((at, fault)) if at.elapsed() < REST => Err(fault.clone()),
                _ => self.renew().await.inspect_err(|fault| *failure = Some((Instant::now(), fault.clone()))),
            }
        })
    }

    async fn renew(&self) -> Result {
        let mut tries = 0;
        loop {
            let fault = match self.load().await {
                Ok(credentials) => {
                    *self.current() = Some(Held::new(credentials));
                    return Ok(());
                }
                Err(fault) => fault,
            };
            tries += 1;
            match self.current().as_mut() {
                Some(held) if held.expires_at.is_none_or(|end| Instant::now() < end) => {
                    tracing::debug!("the credentials in hand stay in use: {}", fault.problem());
                    held.schedule_renewal();
                    return Ok(());
                }
                Some(_) if tries < RENEWALS => {}
                _ => return Err(self.explain(fault)),
            }
            sleep(REST).await;
        }
    }

    async fn load(&self) -> Result<Credentials> {
        let none = |why: String| Fault::without_reply(Sort::Rejected, "", why);
        match &self.source {
            Source::Chain { chain, .. } => match timeout(LOAD_TIME, chain.provide_credentials()).await {
                Ok(Ok(credentials)) => Ok(credentials),
                Ok(Err(CredentialsError::CredentialsNotLoaded(_))) => Err(none("no AWS credentials were found".into())),
                Ok(Err(error)) => Err(none(format!("AWS credentials could not be loaded: {}", causes(&error)))),
                Err(_) => Err(none("loading AWS credentials took too long".into())),
            },
            Source::Role { from, arn, external_id } => {
                let external_id = external_id.as_ref().map(|id| id.expose_secret().to_owned());
                let reply = send!(
                    from,
                    sts.assume_role().role_arn(arn).role_session_name("tagsweep").set_external_id(external_id)
                )
                .map_err(|fault| match fault.sort {
                    Sort::Denied | Sort::Refused => none(format!("the role could not be assumed: {}", fault.problem())),
                    _ => fault,
                })?;
                let got = reply.credentials.ok_or_else(|| none("sts:AssumeRole gave no credentials".into()))?;
                let expiry = SystemTime::try_from(got.expiration).ok();
                Ok(Credentials::new(got.access_key_id, got.secret_access_key, Some(got.session_token), expiry, "role"))
            }
        }
    }

    /// Adds to a failure which source was tried, and how to fix it.
    pub fn explain(&self, fault: Fault) -> Fault {
        if fault.remedy.is_some() || !matches!(fault.sort, Sort::Expired | Sort::Rejected) {
            return fault;
        }
        let mend = match (&self.source, fault.sort) {
            (Source::Chain { advice: Some(advice), .. }, _) if fault.code.is_empty() => advice,
            (Source::Role { .. }, _) => "Check that it exists and that its trust policy admits your credentials.",
            (_, Sort::Expired) => {
                "Renew them (`aws sso login`, `aws login`, or export new keys), then run this command again."
            }
            _ if !fault.code.is_empty() => {
                "Check them, and that the region is spelt right and enabled for the account."
            }
            _ => "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, pass --profile, or run `aws sso login`.",
        };
        Fault { remedy: Some(format!("Credentials were sought in {}. {mend}", self.description)), ..fault }
    }
}

/// Hands the SDK whatever `Keys::ensure` last loaded.
pub struct Current(pub Arc<Keys>);

impl fmt::Debug for Current {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.description)
    }
}

impl ProvideCredentials for Current {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        let held = self.0.current().as_ref().map(|held| Credentials::clone(&held.credentials));
        future::ProvideCredentials::ready(held.ok_or_else(CredentialsError::not_loaded_no_source))
    }
}
