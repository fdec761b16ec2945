//! Opens an account: configuration, credentials, and the proof that they work.

mod clients;
mod credentials;
mod endpoints;
mod process;
mod profiles;
mod redacted;
mod transport;
mod whole_reply;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use async_trait::async_trait;
use aws_config::profile::ProfileFileCredentialsProvider;
use aws_config::provider_config::ProviderConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_async::rt::sleep::{SharedAsyncSleep, TokioSleep};
use aws_smithy_runtime_api::client::http::SharedHttpClient;
use secrecy::SecretString;
use tagsweep_api::{Access, Cause, Cloud, Problem, Provider};
use tagsweep_kit::pacing::RateLimiter;
use tagsweep_kit::retry::{ConnectionLimit, Retrier};
use tokio::sync::OnceCell;

pub use clients::{RegionClient, Service, ServiceEndpoint};

use crate::handler::text;
use crate::partition::Partition;
use crate::provider::Account;
use crate::rate_limits::BucketKey;
use crate::tag_cache::TagCache;
use clients::Clients;
use credentials::CredentialCache;
use endpoints::Endpoints;
use profiles::Profiles;
use redacted::Redacted;

/// The CA bundle that `AWS_CA_BUNDLE` or the profile's `ca_bundle` names. If the configuration cannot be read, only
/// the variable counts.
pub(crate) async fn ca_bundle(profile: Option<String>) -> Option<PathBuf> {
    match Profiles::read(profile).await {
        Ok(profiles) => profiles.ca_bundle(),
        Err(_) => profiles::ca_bundle_from_environment(),
    }
}

/// AWS, as reached with the user's configuration.
pub struct Aws {
    /// `None` for a simulator, which reads no configuration.
    profiles: Option<Profiles>,
    region: Option<String>,
    http: SharedHttpClient,
    /// Loaded at the first connection, because a profile's role cannot be assumed without a region.
    base: OnceCell<Base>,
    connections: ConnectionLimit,
}

/// The configuration and the credentials that every account is reached from.
struct Base {
    config: Redacted<SdkConfig>,
    credentials: Arc<CredentialCache>,
}

impl Aws {
    /// Reads the environment and the shared configuration. Makes no call.
    pub async fn from_environment(profile: Option<String>) -> Result<Aws, Problem> {
        let profiles = Profiles::read(profile).await?;
        let http = transport::client(profiles.ca_bundle().as_deref())?;
        let region = profiles.region();
        Ok(Aws {
            profiles: Some(profiles),
            region,
            http,
            base: OnceCell::new(),
            connections: ConnectionLimit::of_process(),
        })
    }

    /// Sends every request to `url` through `http`, signed with a dummy key. Reads nothing from the environment.
    pub fn simulated(http: SharedHttpClient, url: &str) -> Aws {
        let config = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .http_client(http.clone())
            .sleep_impl(SharedAsyncSleep::new(TokioSleep::new()))
            .endpoint_url(url)
            .build();
        let dummy = SharedCredentialsProvider::new(Credentials::new("test", "test", None, None, "simulated"));
        let credentials = CredentialCache::from_chain(dummy, "the dummy key".into(), None);
        let base = OnceCell::new_with(Some(Base { config: Redacted::new(config), credentials }));
        Aws { profiles: None, region: None, http, base, connections: ConnectionLimit::default() }
    }

    /// Posts JSON through the same proxy and trust as the calls to AWS. The error never holds the URL.
    pub async fn post_json(&self, url: &str, body: String) -> Result<(), String> {
        let profiles = self.profiles.as_ref().ok_or("a simulated cloud has no network")?;
        tagsweep_kit::http::post_json(&url.into(), body, profiles.ca_bundle().as_deref()).await
    }

    /// The same for a run whose configuration cannot be read. Of that, only `AWS_CA_BUNDLE` applies.
    pub async fn post_json_unconfigured(url: &str, body: String) -> Result<(), String> {
        tagsweep_kit::http::post_json(&url.into(), body, profiles::ca_bundle_from_environment().as_deref()).await
    }

    /// Loads the credentials, which may ask the person at the terminal. `connect` does so too, if need be.
    pub async fn sign_in(&self, access: &Access) -> Result<(), Problem> {
        let Base { config, credentials } = self.base(access).await;
        Endpoints::new(config, access).check()?;
        credentials.ensure().await.map_err(|fault| fault.problem())
    }

    /// Loads the configuration the first time that it is needed. Later calls get the same, whatever their region.
    async fn base(&self, access: &Access) -> &Base {
        let load = async || {
            let profiles = self.profiles.as_ref().expect("a simulator's is loaded from the start");
            let mut config = self.configure(profiles, &access.region).await;
            // The SDK signs its own calls to STS, for a profile's role, with the configuration's region.
            let sts = Endpoints::new(&config, &Access::in_region(&access.region)).url(Service::Sts, &access.region);
            if let Some(region) = endpoints::signing_region(sts.as_deref()) {
                config = self.configure(profiles, &region).await;
            }
            let chain = process::provider(&profiles.chain(), &config).await.or_else(|| config.credentials_provider());
            let chain = chain.expect("the loader sets one unless told not to");
            let credentials = CredentialCache::from_chain(chain, profiles.describe(), profiles.mfa_advice());
            Base { config: Redacted::new(config), credentials }
        };
        self.base.get_or_init(load).await
    }

    async fn configure(&self, profiles: &Profiles, region: &str) -> SdkConfig {
        let region = Region::new(region.to_owned());
        let mut loader = aws_config::defaults(BehaviorVersion::latest())
            .http_client(self.http.clone())
            .region(region.clone())
            .profile_files(profiles.files.clone())
            .profile_name(profiles.name())
            // Ages come from this machine's clock, so a wrong one must stop the run and not be made up for.
            .disable_clock_skew_correction(true);
        if profiles.is_asked_for() {
            // The SDK's chain would prefer keys in the environment.
            let config = ProviderConfig::without_region()
                .with_region(Some(region))
                .with_http_client(self.http.clone())
                .with_behavior_version(Some(BehaviorVersion::latest()));
            let provider = ProfileFileCredentialsProvider::builder().configure(&config);
            let provider = provider.profile_files(profiles.files.clone()).profile_name(profiles.name());
            loader = loader.credentials_provider(provider.build());
        }
        loader.load().await
    }
}

#[async_trait]
impl Cloud for Aws {
    fn default_region(&self) -> String {
        self.region.clone().unwrap_or_else(|| Partition::commercial().iam_region.to_owned())
    }

    async fn load_credentials(&self, access: &Access) -> Result<(), Problem> {
        self.sign_in(access).await
    }

    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        self.sign_in(access).await?;
        let Base { config, credentials } = self.base(access).await;
        let endpoints = Arc::new(Endpoints::new(config, access));
        let session = |credentials| {
            Session::new(config.clone(), credentials, endpoints.clone(), self.connections.clone(), access)
        };
        let assume = |from: &Arc<Session>, role: &str, id| {
            session(CredentialCache::from_role(from.client(&from.home), role, id))
        };

        let mut main = session(credentials.clone());
        if let Some(role) = &access.role {
            main = assume(&main, role, access.external_id.as_deref().map(SecretString::from));
        }
        main.identify().await?;
        let zone_session = access.zone_role.as_ref().map(|role| assume(&main, role, None));
        if let Some(other) = &zone_session {
            other.identify().await?;
        }
        Ok(Arc::new(Account { session: main, zone_session }))
    }
}

/// What all calls to one account share.
pub struct Session {
    config: Redacted<SdkConfig>,
    endpoints: Arc<Endpoints>,
    clients: Mutex<HashMap<Arc<str>, Arc<Clients>>>,
    /// Set by `identify`, before the engine sees the session.
    caller: OnceLock<Caller>,
    /// The region of the first call.
    pub home: Arc<str>,
    pub partition: &'static Partition,
    pub credentials: Arc<CredentialCache>,
    pub rate_limiter: RateLimiter<BucketKey>,
    pub retrier: Retrier,
    pub tags: TagCache,
    pub lookups: crate::lookup::LookupCache,
    pub prices: crate::pricing::Prices,
    pub rds_regions: crate::rds::AskedRegions,
    pub bulk_reads: crate::iam::BulkReads,
    pub bucket_regions: crate::s3::bucket::Regions,
    pub known_origins: crate::cloudfront::origins::KnownOrigins,
    pub known_indexes: crate::tag_index::KnownIndexes,
    pub index_searches: crate::tag_index::IndexSearches,
}

/// Whose credentials a session has, as STS tells.
struct Caller {
    account: String,
    arn: String,
}

impl Session {
    fn new(
        config: Redacted<SdkConfig>,
        credentials: Arc<CredentialCache>,
        endpoints: Arc<Endpoints>,
        connections: ConnectionLimit,
        access: &Access,
    ) -> Arc<Session> {
        Arc::new(Session {
            config,
            endpoints,
            clients: Mutex::default(),
            caller: OnceLock::new(),
            home: access.region.as_str().into(),
            partition: Partition::of(&access.region),
            credentials,
            rate_limiter: RateLimiter::new(access.rate_share),
            retrier: Retrier::new(connections),
            tags: TagCache::default(),
            bulk_reads: Default::default(),
            bucket_regions: Default::default(),
            known_origins: Default::default(),
            known_indexes: Default::default(),
            index_searches: Default::default(),
            lookups: Default::default(),
            prices: Default::default(),
            rds_regions: Default::default(),
        })
    }

    /// Proves that the credentials work, and learns whose they are.
    async fn identify(self: &Arc<Session>) -> Result<(), Problem> {
        let client = self.client(&self.home);
        let reply = send!(client, sts.get_caller_identity()).map_err(|fault| fault.problem())?;
        if reply.account().is_none_or(str::is_empty) {
            return Err(Problem::new(
                Cause::Other,
                format!("{} did not answer as AWS does", client.sts().endpoint.description),
            ));
        }
        self.caller.get_or_init(|| Caller { account: text(reply.account), arn: text(reply.arn) });
        Ok(())
    }

    pub fn account(&self) -> &str {
        self.caller.get().map_or("", |caller| &caller.account)
    }

    pub fn caller_arn(&self) -> &str {
        self.caller.get().map_or("", |caller| &caller.arn)
    }

    /// The clients for a region, which all callers share.
    pub fn client(self: &Arc<Session>, region: &str) -> RegionClient {
        let mut clients = self.clients.lock().expect("no holder panics");
        let (region, clients) = match clients.get_key_value(region) {
            Some((region, known)) => (region.clone(), known.clone()),
            None => (region.into(), clients.entry(region.into()).or_default().clone()),
        };
        RegionClient::new(self.clone(), region, clients)
    }

    pub fn iam_client(self: &Arc<Session>) -> RegionClient {
        self.client(self.partition.iam_region)
    }

    pub fn route53_client(self: &Arc<Session>) -> RegionClient {
        self.client(self.partition.route53_region)
    }
}
