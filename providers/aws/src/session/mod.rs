//! Opens an account: configuration, credentials, and the proof that they work.

mod clients;
mod endpoints;
mod keys;
mod transport;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use async_trait::async_trait;
use aws_config::profile::{ProfileFileCredentialsProvider, ProfileSet};
use aws_config::provider_config::ProviderConfig;
use aws_config::{BehaviorVersion, Region, SdkConfig};
use aws_credential_types::Credentials;
use aws_credential_types::provider::SharedCredentialsProvider;
use aws_smithy_async::rt::sleep::{SharedAsyncSleep, TokioSleep};
use aws_smithy_runtime_api::client::http::{SharedHttpClient, SharedHttpConnector};
use aws_types::os_shim_internal::{Env, Fs};
use tagsweep_api::{Access, Cause, Cloud, Problem, Provider};
use tokio::sync::{OnceCell, Semaphore};

pub use clients::{Cx, Line, Service};

use crate::cache::TagCache;
use crate::handler::text;
use crate::partition::Partition;
use crate::provider::Account;
use crate::throttle::Throttle;
use clients::Clients;
use endpoints::Endpoints;
use keys::Keys;

/// Calls in flight at once, which keeps the open sockets under the usual limit on files.
const CONCURRENT_CALLS: usize = 64;

/// AWS, as reached with the user's configuration.
pub struct Aws {
    profile: Option<String>,
    region: Option<String>,
    http: SharedHttpClient,
    /// What `http` is made of, unless that is a simulator's.
    connector: Option<SharedHttpConnector>,
    /// Loaded at the first connection, because a profile's role cannot be assumed without a region.
    base: OnceCell<(SdkConfig, Arc<Keys>)>,
    slots: Arc<Semaphore>,
}

impl Aws {
    /// Reads the environment and the shared configuration. Makes no call.
    pub async fn from_environment(profile: Option<String>) -> Result<Aws, Problem> {
        let profiles = read_profiles(profile.clone()).await?;
        let setting = |variables: &[&str], key| {
            let mut values = variables.iter().filter_map(|name| std::env::var(name).ok());
            values.find(|value| !value.is_empty()).or_else(|| profiles.get(key).map(str::to_owned))
        };
        let connector = transport::connector(setting(&["AWS_CA_BUNDLE"], "ca_bundle").as_deref())?;
        let (http, connector) = (transport::client(connector.clone()), Some(connector));
        let region = setting(&["AWS_REGION", "AWS_DEFAULT_REGION"], "region");
        Ok(Aws {
            profile,
            region,
            http,
            connector,
            base: OnceCell::new(),
            slots: Arc::new(Semaphore::new(CONCURRENT_CALLS)),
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
        let base = OnceCell::new_with(Some((config, Keys::from_chain(dummy, "the dummy key".into()))));
        Aws {
            profile: None,
            region: None,
            http,
            connector: None,
            base,
            slots: Arc::new(Semaphore::new(CONCURRENT_CALLS)),
        }
    }

    /// Posts JSON through the same proxy and trust as the calls to AWS. The error never holds the URL.
    pub async fn post_json(&self, url: &str, body: String) -> Result<(), String> {
        transport::post_json(self.connector.as_ref().ok_or("a simulated cloud has no network")?, url, body).await
    }

    async fn load(&self, region: &str) -> (SdkConfig, Arc<Keys>) {
        let region = Region::new(region.to_owned());
        let mut loader =
            aws_config::defaults(BehaviorVersion::latest()).http_client(self.http.clone()).region(region.clone());
        if let Some(name) = &self.profile {
            // The SDK's chain would prefer keys in the environment to a profile that was asked for by name.
            let config = ProviderConfig::without_region()
                .with_region(Some(region))
                .with_http_client(self.http.clone())
                .with_behavior_version(Some(BehaviorVersion::latest()));
            let provider = ProfileFileCredentialsProvider::builder().configure(&config).profile_name(name).build();
            loader = loader.profile_name(name).credentials_provider(provider);
        }
        let config = loader.load().await;
        let chain = config.credentials_provider().expect("the loader sets one unless told not to");
        (config, Keys::from_chain(chain, keys::describe_chain(self.profile.as_deref())))
    }
}

async fn read_profiles(name: Option<String>) -> Result<ProfileSet, Problem> {
    let name = name.or_else(|| std::env::var("AWS_PROFILE").ok().filter(|name| !name.is_empty()));
    let loaded =
        aws_config::profile::load(&Fs::real(), &Env::real(), &Default::default(), name.clone().map(Into::into)).await;
    let profiles = loaded.map_err(|error| {
        let why = crate::fault::causes(&error);
        Problem::new(Cause::Credentials, format!("the AWS configuration cannot be read: {why}"))
            .with_remedy("Mend that file, then run this command again.")
    })?;
    match name {
        Some(name) if name != "default" && profiles.get_profile(&name).is_none() => {
            Err(Problem::new(Cause::Credentials, format!("there is no AWS profile named {name}"))
                .with_remedy("`aws configure list-profiles` shows those that exist."))
        }
        _ => Ok(profiles),
    }
}

#[async_trait]
impl Cloud for Aws {
    fn default_region(&self) -> String {
        self.region.clone().unwrap_or_else(|| Partition::commercial().iam_region.to_owned())
    }

    async fn connect(&self, access: &Access) -> Result<Arc<dyn Provider>, Problem> {
        let (config, keys) = self.base.get_or_init(|| self.load(&access.region)).await;
        let endpoints = Arc::new(Endpoints::new(config, access));
        let session = |keys| Session::new(config.clone(), keys, endpoints.clone(), self.slots.clone(), access);
        let assume = |from: &Arc<Session>, role: &str, id| session(Keys::from_role(from.cx(&from.home), role, id));

        let mut main = session(keys.clone());
        if let Some(role) = &access.role {
            main = assume(&main, role, access.external_id.clone());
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
    config: SdkConfig,
    endpoints: Arc<Endpoints>,
    clients: Mutex<HashMap<Arc<str>, Arc<Clients>>>,
    /// The account's id and the caller's ARN.
    caller: OnceLock<(String, String)>,
    random: Mutex<fastrand::Rng>,
    pub home: Arc<str>,
    pub partition: &'static Partition,
    pub keys: Arc<Keys>,
    pub throttle: Throttle,
    pub slots: Arc<Semaphore>,
    pub tags: TagCache,
    pub scans: crate::iam::Scans,
    pub bucket_regions: crate::s3::bucket::Regions,
}

impl Session {
    fn new(
        config: SdkConfig,
        keys: Arc<Keys>,
        endpoints: Arc<Endpoints>,
        slots: Arc<Semaphore>,
        access: &Access,
    ) -> Arc<Session> {
        Arc::new(Session {
            config,
            endpoints,
            clients: Mutex::default(),
            caller: OnceLock::new(),
            random: Mutex::new(fastrand::Rng::new()),
            home: access.region.as_str().into(),
            partition: Partition::of(&access.region),
            keys,
            throttle: Throttle::new(access.rate_share),
            slots,
            tags: TagCache::default(),
            scans: Default::default(),
            bucket_regions: Default::default(),
        })
    }

    async fn identify(self: &Arc<Session>) -> Result<(), Problem> {
        let cx = self.cx(&self.home);
        let reply = send!(cx, sts.get_caller_identity()).map_err(|fault| fault.problem())?;
        if reply.account().is_none_or(str::is_empty) {
            return Err(Problem::new(Cause::Other, format!("{} did not answer as AWS does", cx.sts().line.place)));
        }
        self.caller.get_or_init(|| (text(reply.account), text(reply.arn)));
        Ok(())
    }

    pub fn account(&self) -> &str {
        self.caller.get().map_or("", |(account, _)| account)
    }

    pub fn caller_arn(&self) -> &str {
        self.caller.get().map_or("", |(_, arn)| arn)
    }

    pub fn jitter(&self) -> f64 {
        self.random.lock().expect("no holder panics").f64()
    }

    pub fn cx(self: &Arc<Session>, region: &str) -> Cx {
        let mut clients = self.clients.lock().expect("no holder panics");
        let (region, clients) = match clients.get_key_value(region) {
            Some((region, known)) => (region.clone(), known.clone()),
            None => (region.into(), clients.entry(region.into()).or_default().clone()),
        };
        Cx::new(self.clone(), region, clients)
    }

    pub fn iam_cx(self: &Arc<Session>) -> Cx {
        self.cx(self.partition.iam_region)
    }

    pub fn route53_cx(self: &Arc<Session>) -> Cx {
        self.cx(self.partition.route53_region)
    }
}
