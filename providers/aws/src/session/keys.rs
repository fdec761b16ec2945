//! Holds the current credentials, renews them, and says where they came from when they fail.

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use futures::future::BoxFuture;
use tokio::time::{Instant, timeout};

use super::Cx;
use crate::fault::{Fault, Result, Sort, causes};

/// Credentials are renewed this long before they expire.
const MARGIN: Duration = Duration::from_secs(120);
/// A source is not asked again sooner than this, however many calls want it to be.
const REST: Duration = Duration::from_secs(1);
/// A `credential_process` may be waiting for a person.
const LOAD_TIME: Duration = Duration::from_secs(60);

enum Source {
    Chain(SharedCredentialsProvider),
    Role { from: Cx, arn: String, external_id: Option<String> },
}

pub struct Keys {
    source: Source,
    description: String,
    current: Mutex<Option<Held>>,
    /// Locked during a renewal, and holds its failure.
    renewal: tokio::sync::Mutex<Option<(Instant, Fault)>>,
}

struct Held {
    credentials: Credentials,
    loaded: Instant,
    refused: bool,
}

impl Keys {
    fn new(source: Source, description: String) -> Arc<Keys> {
        Arc::new(Keys { source, description, current: Mutex::new(None), renewal: Default::default() })
    }

    pub fn from_chain(chain: SharedCredentialsProvider, description: String) -> Arc<Keys> {
        Keys::new(Source::Chain(chain), description)
    }

    pub fn from_role(from: Cx, arn: &str, external_id: Option<String>) -> Arc<Keys> {
        Keys::new(Source::Role { from, arn: arn.to_owned(), external_id }, format!("the role {arn}"))
    }

    fn usable(&self) -> bool {
        self.current.lock().expect("no holder panics").as_ref().is_some_and(|held| {
            let expiring = held.credentials.expiry().is_some_and(|expiry| expiry < SystemTime::now() + MARGIN);
            held.loaded.elapsed() < REST || !(held.refused || expiring)
        })
    }

    /// AWS called them expired, whatever their date says.
    pub fn discard(&self) {
        if let Some(held) = self.current.lock().expect("no holder panics").as_mut() {
            held.refused |= held.loaded.elapsed() >= REST;
        }
    }

    /// Boxed, since assuming a role is itself a call.
    pub fn ensure(&self) -> BoxFuture<'_, Result> {
        Box::pin(async {
            if self.usable() {
                return Ok(());
            }
            let mut failure = self.renewal.lock().await;
            match &*failure {
                _ if self.usable() => return Ok(()),
                Some((at, fault)) if at.elapsed() < REST => return Err(fault.clone()),
                _ => {}
            }
            let credentials =
                self.load().await.inspect_err(|fault| *failure = Some((Instant::now(), fault.clone())))?;
            let held = Held { credentials, loaded: Instant::now(), refused: false };
            *self.current.lock().expect("no holder panics") = Some(held);
            Ok(())
        })
    }

    async fn load(&self) -> Result<Credentials> {
        let none = |why: String| Fault::without_reply(Sort::Rejected, "", why);
        match &self.source {
            Source::Chain(chain) => match timeout(LOAD_TIME, chain.provide_credentials()).await {
                Ok(Ok(credentials)) => Ok(credentials),
                Ok(Err(CredentialsError::CredentialsNotLoaded(_))) => Err(none("no AWS credentials were found".into())),
                Ok(Err(error)) => Err(none(format!("AWS credentials could not be loaded: {}", causes(&error)))),
                Err(_) => Err(none("loading AWS credentials took too long".into())),
            },
            Source::Role { from, arn, external_id } => {
                let reply = send!(
                    from,
                    sts.assume_role().role_arn(arn).role_session_name("tagsweep").set_external_id(external_id.clone())
                )
                .map_err(|fault| none(format!("the role could not be assumed: {}", fault.problem())))?;
                let got = reply.credentials.ok_or_else(|| none("sts:AssumeRole gave no credentials".into()))?;
                let expiry = SystemTime::try_from(got.expiration).ok();
                Ok(Credentials::new(got.access_key_id, got.secret_access_key, Some(got.session_token), expiry, "role"))
            }
        }
    }

    /// Adds to a failure which source was tried, and how to mend it.
    pub fn explain(&self, fault: Fault) -> Fault {
        let mend = match (&self.source, fault.sort) {
            (Source::Role { .. }, _) => "Check that it exists and that its trust policy admits your credentials.",
            (_, Sort::Expired) => "Renew them (`aws sso login`, or export new keys), then run this command again.",
            _ if !fault.code.is_empty() => {
                "Check them, and that the region is spelt right and enabled for the account."
            }
            _ => "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, pass --profile, or run `aws sso login`.",
        };
        Fault { remedy: Some(format!("Credentials were sought in {}. {mend}", self.description)), ..fault }
    }
}

/// Which of the standard chain's sources applies.
pub fn describe_chain(profile: Option<&str>) -> String {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    match (profile, variable("AWS_ACCESS_KEY_ID"), variable("AWS_PROFILE")) {
        (Some(name), ..) => format!("the profile {name}"),
        (None, Some(_), _) => "the environment (AWS_ACCESS_KEY_ID)".into(),
        (None, None, name) => format!(
            "the environment, the profile {}, a web identity token, the container's role and the instance's role",
            name.as_deref().unwrap_or("default")
        ),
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
        let held = self.0.current.lock().expect("no holder panics").as_ref().map(|held| held.credentials.clone());
        future::ProvideCredentials::ready(held.ok_or_else(CredentialsError::not_loaded_no_source))
    }
}
