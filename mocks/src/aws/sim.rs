//! What the handle on a simulated AWS adds to that of any platform, and its HTTP client for the SDK.

use std::time::Duration;

use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpRequest, HttpResponse};
use aws_smithy_runtime_api::client::result::ConnectorError;
use aws_smithy_types::body::SdkBody;
use http_body_util::BodyExt;

use crate::aws::{Cluster, ClusterSpec, Config, Sim, World};

impl Default for Sim {
    fn default() -> Self {
        Self::new(Config::default())
    }
}

impl Sim {
    /// An AWS with nothing in it.
    pub fn new(config: Config) -> Self {
        Self::of(World::new(config))
    }

    pub fn add_cluster(&self, spec: &ClusterSpec) -> Cluster {
        self.with(|world| world.add_cluster(spec))
    }

    pub fn is_alive(&self, id: &str) -> bool {
        self.with(|world| world.is_alive(id))
    }

    /// The least time in which any client could destroy these clusters. Ask before the run.
    pub fn floor(&self, going: &[&Cluster]) -> Duration {
        self.floor_at(going, 1.0)
    }

    /// The same for a client that keeps to this part of each rate limit.
    pub fn floor_at(&self, going: &[&Cluster], rate_share: f64) -> Duration {
        self.with(|world| world.floor(going, rate_share))
    }

    /// A client that answers every request in this process, whatever its host. S3 must use path style.
    pub fn http_client(&self) -> SharedHttpClient {
        let connector = SharedHttpConnector::new(self.clone());
        http_client_fn(move |_, _| connector.clone())
    }
}

impl HttpConnector for Sim {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        let sim = self.clone();
        HttpConnectorFuture::new(async move {
            let request = request.try_into_http1x().map_err(|error| ConnectorError::user(error.into()))?;
            let (head, body) = request.into_parts();
            let body = body.collect().await.map_err(ConnectorError::io)?.to_bytes();
            let response = sim.handle(http::Request::from_parts(head, body)).await;
            HttpResponse::try_from(response.map(SdkBody::from)).map_err(|error| ConnectorError::user(error.into()))
        })
    }
}
