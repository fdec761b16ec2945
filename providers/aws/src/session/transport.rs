//! The SDK's HTTP client: proxies from the environment, and a private CA, which the SDK does not read by itself.

use std::path::Path;
use std::time::Duration;

use aws_smithy_http_client::Connector;
use aws_smithy_http_client::proxy::ProxyConfig;
use aws_smithy_http_client::tls::rustls_provider::CryptoMode;
use aws_smithy_http_client::tls::{Provider, TlsContext, TrustStore};
use aws_smithy_runtime_api::client::http::{
    HttpConnectorSettings, SharedHttpClient, SharedHttpConnector, http_client_fn,
};
use rustls_pki_types::CertificateDer;
use rustls_pki_types::pem::PemObject;
use tagsweep_api::{Cause, Problem};
use tagsweep_kit::http::causes;

/// It includes a proxy's tunnel and the TLS handshake.
const CONNECT_TIME: Duration = Duration::from_secs(10);
/// Under the five seconds after which S3 may close an idle connection.
const IDLE_TIME: Duration = Duration::from_secs(4);
/// Every service has a host in each region, so more would pass the usual limit on open files.
const IDLE_PER_HOST: usize = 2;

/// One client, and so one pool of connections, for all services. It fails if the bundle is unusable.
pub fn client(ca_bundle: Option<&Path>) -> Result<SharedHttpClient, Problem> {
    let mut trust = TrustStore::default();
    if let Some(path) = ca_bundle {
        trust = trust.with_pem_certificate(read_bundle(path)?);
    }
    let tls = TlsContext::builder().with_trust_store(trust).build();
    let connector = Connector::builder()
        .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
        .tls_context(tls.map_err(|error| Problem::new(Cause::Other, causes(&error)))?)
        .proxy_config(ProxyConfig::from_env())
        .sleep_impl(aws_smithy_async::rt::sleep::TokioSleep::new())
        .connector_settings(HttpConnectorSettings::builder().connect_timeout(CONNECT_TIME).build())
        .pool_idle_timeout(IDLE_TIME)
        .pool_max_idle_per_host(IDLE_PER_HOST)
        .build();
    let connector = SharedHttpConnector::new(connector);
    Ok(http_client_fn(move |_, _| connector.clone()))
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
