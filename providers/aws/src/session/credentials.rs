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

use super::RegionClient;
use super::redacted::Redacted;
use crate::fault::{Category, Fault, Result};

/// Credentials are renewed this long before they expire, or half way through a shorter life.
const RENEWAL_MARGIN: Duration = Duration::from_secs(120);
/// A source is not asked again sooner than this, however many calls want it to be.
const RELOAD_INTERVAL: Duration = Duration::from_secs(1);
/// How often a renewal is tried when the credentials in hand are of no more use.
const RENEWAL_ATTEMPTS: u32 = 3;
/// A `credential_process` may be waiting for a person.
const LOAD_TIME: Duration = Duration::from_secs(300);

/// Where credentials come from.
enum Source {
    /// The SDK's chain of providers, or a profile's. `advice` replaces the usual remedy for a failure to load.
    Chain { chain: Redacted<SharedCredentialsProvider>, advice: Option<String> },
    /// A role that is assumed with another session's credentials.
    Role { from: RegionClient, arn: String, external_id: Option<SecretString> },
}

/// The credentials for one account. `ensure` comes before every call, and renews them when it is time.
pub struct CredentialCache {
    source: Source,
    /// The source, in words for an error.
    description: String,
    current: Mutex<Option<CachedCredentials>>,
    /// Locked during a renewal, and holds the last one that failed.
    renewal: tokio::sync::Mutex<Option<FailedRenewal>>,
}

/// Calls that come soon after it share its fault, and do not ask the source again.
struct FailedRenewal {
    at: Instant,
    fault: Fault,
}

/// Credentials in hand. Its times are `None` for those that do not expire.
struct CachedCredentials {
    credentials: Redacted<Credentials>,
    loaded: Instant,
    renew_at: Option<Instant>,
    expires_at: Option<Instant>,
}

impl CachedCredentials {
    fn new(credentials: Credentials) -> CachedCredentials {
        let life = credentials.expiry().map(|expiry| expiry.duration_since(SystemTime::now()).unwrap_or_default());
        let loaded = Instant::now();
        let expires_at = life.and_then(|life| loaded.checked_add(life));
        let mut cached =
            CachedCredentials { credentials: Redacted::new(credentials), loaded, renew_at: None, expires_at };
        cached.schedule_renewal();
        cached
    }

    fn schedule_renewal(&mut self) {
        let now = Instant::now();
        self.renew_at = self.expires_at.map(|expiry| {
            let margin = RENEWAL_MARGIN.min((expiry - now) / 2);
            (expiry - margin).max(now + RELOAD_INTERVAL)
        });
    }
}

impl CredentialCache {
    fn new(source: Source, description: String) -> Arc<CredentialCache> {
        Arc::new(CredentialCache { source, description, current: Mutex::new(None), renewal: Default::default() })
    }

    pub fn from_chain(
        chain: SharedCredentialsProvider,
        description: String,
        advice: Option<String>,
    ) -> Arc<CredentialCache> {
        CredentialCache::new(Source::Chain { chain: Redacted::new(chain), advice }, description)
    }

    pub fn from_role(from: RegionClient, arn: &str, external_id: Option<SecretString>) -> Arc<CredentialCache> {
        CredentialCache::new(Source::Role { from, arn: arn.to_owned(), external_id }, format!("the role {arn}"))
    }

    fn current(&self) -> MutexGuard<'_, Option<CachedCredentials>> {
        self.current.lock().expect("no holder panics")
    }

    fn are_fresh(&self) -> bool {
        self.current().as_ref().is_some_and(|cached| cached.renew_at.is_none_or(|at| Instant::now() < at))
    }

    /// AWS called them expired, whatever their date says.
    pub fn discard(&self) {
        if let Some(cached) = self.current().as_mut().filter(|cached| cached.loaded.elapsed() >= RELOAD_INTERVAL) {
            (cached.renew_at, cached.expires_at) = (Some(Instant::now()), Some(Instant::now()));
        }
    }

    /// Boxed, since assuming a role is itself a call.
    pub fn ensure(&self) -> BoxFuture<'_, Result> {
        Box::pin(async {
            if self.are_fresh() {
                return Ok(());
            }
            let mut last_failure = self.renewal.lock().await;
            // Another call may have renewed them meanwhile.
            if self.are_fresh() {
                return Ok(());
            }
            if let Some(recent) = last_failure.as_ref().filter(|failure| failure.at.elapsed() < RELOAD_INTERVAL) {
                return Err(recent.fault.clone());
            }
            let result = self.renew().await;
            if let Err(fault) = &result {
                *last_failure = Some(FailedRenewal { at: Instant::now(), fault: fault.clone() });
            }
            result
        })
    }

    /// Loads new credentials. If that fails, those in hand stay in use until they expire.
    async fn renew(&self) -> Result {
        let mut tries = 0;
        loop {
            let fault = match self.load().await {
                Ok(credentials) => {
                    *self.current() = Some(CachedCredentials::new(credentials));
                    return Ok(());
                }
                Err(fault) => fault,
            };
            tries += 1;
            match self.current().as_mut() {
                Some(cached) if cached.expires_at.is_none_or(|end| Instant::now() < end) => {
                    tracing::debug!("the credentials in hand stay in use: {}", fault.problem());
                    cached.schedule_renewal();
                    return Ok(());
                }
                Some(_) if tries < RENEWAL_ATTEMPTS => {}
                _ => return Err(self.explain(fault)),
            }
            sleep(RELOAD_INTERVAL).await;
        }
    }

    async fn load(&self) -> Result<Credentials> {
        let no_credentials = |why: String| Fault::without_reply(Category::BadCredentials, "", why);
        match &self.source {
            Source::Chain { chain, .. } => match timeout(LOAD_TIME, chain.provide_credentials()).await {
                Ok(Ok(credentials)) => Ok(credentials),
                Ok(Err(CredentialsError::CredentialsNotLoaded(_))) => {
                    Err(no_credentials("no AWS credentials were found".into()))
                }
                Ok(Err(error)) => {
                    Err(no_credentials(format!("AWS credentials could not be loaded: {}", causes(&error))))
                }
                Err(_) => Err(no_credentials("loading AWS credentials took too long".into())),
            },
            Source::Role { from, arn, external_id } => {
                let external_id = external_id.as_ref().map(|id| id.expose_secret().to_owned());
                let reply = send!(
                    from,
                    sts.assume_role().role_arn(arn).role_session_name("tagsweep").set_external_id(external_id)
                )
                .map_err(|fault| match fault.category {
                    Category::Denied | Category::Refused => {
                        no_credentials(format!("the role could not be assumed: {}", fault.problem()))
                    }
                    _ => fault,
                })?;
                let assumed =
                    reply.credentials.ok_or_else(|| no_credentials("sts:AssumeRole gave no credentials".into()))?;
                let expiry = SystemTime::try_from(assumed.expiration).ok();
                Ok(Credentials::new(
                    assumed.access_key_id,
                    assumed.secret_access_key,
                    Some(assumed.session_token),
                    expiry,
                    "role",
                ))
            }
        }
    }

    /// Adds to a failure which source was tried, and how to fix it.
    pub fn explain(&self, fault: Fault) -> Fault {
        if fault.remedy.is_some() || !matches!(fault.category, Category::ExpiredCredentials | Category::BadCredentials)
        {
            return fault;
        }
        let fix = match (&self.source, fault.category) {
            (Source::Chain { advice: Some(advice), .. }, _) if fault.code.is_empty() => advice,
            (Source::Role { .. }, _) => "Check that it exists and that its trust policy admits your credentials.",
            (_, Category::ExpiredCredentials) => {
                "Renew them (`aws sso login`, `aws login`, or export new keys), then run this command again."
            }
            _ if !fault.code.is_empty() => {
                "Check them, and that the region is spelt right and enabled for the account."
            }
            _ => "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, pass --profile, or run `aws sso login`.",
        };
        Fault { remedy: Some(format!("Credentials were sought in {}. {fix}", self.description)), ..fault }
    }
}

/// Hands the SDK whatever `CredentialCache::ensure` last loaded.
pub struct CachedProvider(pub Arc<CredentialCache>);

impl fmt::Debug for CachedProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.description)
    }
}

impl ProvideCredentials for CachedProvider {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        let cached = self.0.current().as_ref().map(|cached| Credentials::clone(&cached.credentials));
        future::ProvideCredentials::ready(cached.ok_or_else(CredentialsError::not_loaded_no_source))
    }
}
