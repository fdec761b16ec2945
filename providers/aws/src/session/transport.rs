//! The SDK's HTTP client: proxies from the environment, and a private CA, which the SDK does not read by itself.

use std::path::Path;
use std::time::Duration;

use aws_smithy_http_client::Connector;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext, TrustStore};
use aws_smithy_runtime_api::client::http::{
    HttpConnector, HttpConnectorFuture, HttpConnectorSettings, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use aws_smithy_runtime_api::client::orchestrator::HttpRequest;
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use tagsweep_api::{Cause, Problem};
use tagsweep_kit::http::causes;

/// It includes a proxy's tunnel and the TLS handshake.
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Under the five seconds after which S3 may close an idle connection.
const IDLE_TIME: Duration = Duration::from_secs(4);
/// With the calls in flight, the idle connections to 17 regions stay under the usual limit of 256 open files.
const IDLE_PER_HOST: usize = 2;
/// How the hosts begin that get enough calls to be worth an idle connection. Every other service has a host in each
/// region too, and each bucket has its own.
const BUSY_HOSTS: [&str; 5] = ["ec2", "elasticloadbalancing", "iam", "route53", "tagging"];

/// One client for all services. It fails if the bundle is unusable.
pub fn client(ca_bundle: Option<&Path>) -> Result<SharedHttpClient, Problem> {
    let mut trust = TrustStore::default();
    if let Some(path) = ca_bundle {
        trust = trust.with_pem_certificate(read_bundle(path)?);
    }
    let tls = TlsContext::builder().with_trust_store(trust).build();
    let tls = tls.map_err(|error| Problem::new(Cause::Other, causes(&error)))?;
    let keeping_idle = |per_host| {
        Connector::builder()
            .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
            .tls_context(tls.clone())
            .proxy_config(ProxyConfig::from_env())
            .sleep_impl(aws_smithy_async::rt::sleep::TokioSleep::new())
            .connector_settings(HttpConnectorSettings::builder().connect_timeout(CONNECT_TIME).build())
            .pool_idle_timeout(IDLE_TIME)
            .pool_max_idle_per_host(per_host)
            .build()
    };
    let connector =
        SharedHttpConnector::new(Connectors { pooled: keeping_idle(IDLE_PER_HOST), unpooled: keeping_idle(0) });
    Ok(http_client_fn(move |_, _| connector.clone()))
}

/// Keeps connections open to some hosts only, since a pool has no limit for all its hosts together.
#[derive(Debug)]
struct Connectors {
    pooled: Connector,
    unpooled: Connector,
}

impl HttpConnector for Connectors {
    fn call(&self, request: HttpRequest) -> HttpConnectorFuture {
        if is_worth_keeping_open(request.uri()) { self.pooled.call(request) } else { self.unpooled.call(request) }
    }
}

/// An endpoint that the user has named is one of few.
fn is_worth_keeping_open(url: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or_default();
    let service = host.split('.').next().unwrap_or_default().trim_end_matches("-fips");
    let is_at_aws = host.contains(".amazonaws.") || host.ends_with(".api.aws");
    let is_named_by_user = !is_at_aws || service.starts_with("vpce-");
    is_named_by_user || BUSY_HOSTS.contains(&service)
}

/// The SDK panics on a bundle that it cannot use, so the bundle is checked here first.
fn read_bundle(path: &Path) -> Result<Vec<u8>, Problem> {
    let unusable = |why: String| {
        Problem::new(Cause::Other, format!("the CA bundle {} cannot be used: {why}", path.display()))
            .with_remedy("AWS_CA_BUNDLE, or the profile's ca_bundle, must name a file of PEM certificates.")
    };
    let pem = std::fs::read(path).map_err(|error| unusable(error.to_string()))?;
    let pem = pem.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&pem);
    let certificates: Vec<_> =
        CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().map_err(|error| unusable(error.to_string()))?;
    if certificates.is_empty() {
        return Err(unusable("it holds no certificate".into()));
    }
    for (n, certificate) in certificates.iter().enumerate() {
        webpki::anchor_from_trusted_cert(certificate)
            .map_err(|_| unusable(format!("certificate {} is damaged", n + 1)))?;
    }
    Ok(pem.to_vec())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_few_busy_hosts_keep_idle_connections() {
        let named = ["http://127.0.0.1:1/a", "https://vpce-1-a.sqs.us-east-1.vpce.amazonaws.com/"];
        for url in named.into_iter().chain(["https://ec2.eu-west-1.amazonaws.com/", "https://iam-fips.amazonaws.com/"])
        {
            assert!(is_worth_keeping_open(url), "{url}");
        }
        for url in ["https://sqs.eu-west-1.amazonaws.com/", "https://logs-1.s3.us-east-1.amazonaws.com/?tagging"] {
            assert!(!is_worth_keeping_open(url), "{url}");
        }
    }
}
