//! An ordinary HTTP client. It takes proxies from the environment, trusts the system's roots and an optional bundle
//! of further ones, and follows no redirect.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use http::{Request, Response};
use reqwest::header::CONTENT_TYPE;
use reqwest::{Certificate, Client, Url, redirect};
use secrecy::{ExposeSecret, SecretString};

/// For the whole of a post, connecting included.
const POST_TIME: Duration = Duration::from_secs(10);
/// It is shorter than the time that a call may take, so that a missing route is told from a silent server.
const CONNECT_TIME: Duration = Duration::from_secs(15);
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Carries a provider's requests to its cloud. A simulator stands in for the network through this.
pub trait Transport: Send + Sync {
    /// Gives the whole reply, whatever its status. The error says why there is none, and holds no secret.
    fn send(&self, request: Request<Bytes>) -> BoxFuture<'_, Result<Response<Bytes>, String>>;
}

/// The real network.
pub struct Network(Client);

impl Network {
    pub fn new() -> Result<Network, String> {
        client(None).map(Network).map_err(|error| causes(&error))
    }

    /// It also trusts the certificates in these PEM files. The error names a file that cannot be used.
    pub fn trusting(files: &[PathBuf]) -> Result<Network, String> {
        if files.is_empty() {
            return Network::new();
        }
        let mut roots = Vec::new();
        for path in files {
            let pem =
                std::fs::read(path).map_err(|error| format!("{} cannot be read: {}", path.display(), error.kind()))?;
            let found = parse_bundle(&pem).filter(|found| !found.is_empty());
            roots.extend(found.ok_or_else(|| format!("{} holds no certificate in PEM form", path.display()))?);
        }
        builder().tls_certs_merge(roots).build().map(Network).map_err(|error| causes(&error))
    }

    /// For a service on the machine itself. It trusts no certificate.
    pub fn without_proxy() -> Result<Network, String> {
        builder().no_proxy().tls_certs_only([]).build().map(Network).map_err(|error| causes(&error))
    }

    async fn exchange(&self, request: Request<Bytes>) -> reqwest::Result<Response<Bytes>> {
        let reply = self.0.execute(request.try_into()?).await?;
        let mut response = Response::new(Bytes::new());
        *response.status_mut() = reply.status();
        *response.headers_mut() = reply.headers().clone();
        *response.body_mut() = reply.bytes().await?;
        Ok(response)
    }
}

impl Transport for Network {
    fn send(&self, request: Request<Bytes>) -> BoxFuture<'_, Result<Response<Bytes>, String>> {
        Box::pin(async { self.exchange(request).await.map_err(|error| causes(&error.without_url())) })
    }
}

/// Posts a JSON document once. `ca_bundle` names a file of PEM certificates, which is ignored if it is unusable.
///
/// A webhook's URL is its credential, so the error never holds the URL's path, query or password.
pub async fn post_json(url: &SecretString, body: String, ca_bundle: Option<&Path>) -> Result<(), String> {
    let url = Url::parse(url.expose_secret()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("its URL is not valid")?;
    let client = client(ca_bundle).map_err(|error| causes(&error))?;
    post(&client, url, body).await
}

async fn post(client: &Client, url: Url, body: String) -> Result<(), String> {
    let request = client.post(url).header(CONTENT_TYPE, "application/json").body(body);
    match tokio::time::timeout(POST_TIME, request.send()).await {
        Ok(Ok(response)) if response.status().is_success() => Ok(()),
        Ok(Ok(response)) => Err(format!("it answered {}", response.status().as_u16())),
        Ok(Err(error)) => Err(causes(&error.without_url())),
        Err(_) => Err(format!("no answer in {} s", POST_TIME.as_secs())),
    }
}

fn builder() -> reqwest::ClientBuilder {
    Client::builder().redirect(redirect::Policy::none()).connect_timeout(CONNECT_TIME)
}

fn client(ca_bundle: Option<&Path>) -> reqwest::Result<Client> {
    let further_roots = ca_bundle.and_then(read_bundle).unwrap_or_default();
    let with_bundle = builder().tls_certs_merge(further_roots).build();
    // A damaged certificate shows only when the client is built.
    let with_system_roots = with_bundle.or_else(|_| builder().build());
    // That fails on a machine with no roots, where plain HTTP can still work.
    with_system_roots.or_else(|_| builder().tls_certs_only([]).build())
}

fn read_bundle(path: &Path) -> Option<Vec<Certificate>> {
    parse_bundle(&std::fs::read(path).ok()?)
}

fn parse_bundle(pem: &[u8]) -> Option<Vec<Certificate>> {
    Certificate::from_pem_bundle(pem.strip_prefix(BYTE_ORDER_MARK).unwrap_or(pem)).ok()
}

/// An error's causes on one line, with no user or password in any URL that they quote.
///
/// The error's own text is left out if it has a cause, since an HTTP client's outermost one says nothing.
pub fn causes(error: &dyn Error) -> String {
    let chain = std::iter::successors(error.source(), |&cause| cause.source());
    let mut texts: Vec<String> = chain.map(|cause| cause.to_string()).collect();
    texts.dedup();
    without_passwords(&if texts.is_empty() { error.to_string() } else { texts.join(": ") })
}

/// A quoted URL ends at a backtick, or else at white space.
fn without_passwords(text: &str) -> String {
    let Some((before, rest)) = text.split_once("://") else { return text.to_owned() };
    let end = rest.find('`').or_else(|| rest.find(char::is_whitespace)).unwrap_or(rest.len());
    let (url, after) = rest.split_at(end);
    let host_onwards = url.rsplit('@').next().unwrap_or(url);
    format!("{before}://{host_onwards}{}", without_passwords(after))
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    async fn listen() -> (TcpListener, Url) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://me:hunter2@{}/hunter2?key=hunter2", listener.local_addr().unwrap());
        (listener, url.parse().unwrap())
    }

    /// Posts past any proxy that the machine has.
    async fn post_directly(url: Url) -> Result<(), String> {
        post(&builder().no_proxy().tls_certs_only([]).build().unwrap(), url, "{}".into()).await
    }

    /// Answers one request, and returns it.
    async fn answer(listener: &TcpListener, status: &str) -> String {
        let (mut stream, mut request) = (listener.accept().await.unwrap().0, Vec::new());
        while !request.ends_with(b"{}") {
            assert_ne!(stream.read_buf(&mut request).await.unwrap(), 0);
        }
        let reply = format!("HTTP/1.1 {status}\r\nlocation: /elsewhere\r\ncontent-length: 0\r\n\r\n");
        stream.write_all(reply.as_bytes()).await.unwrap();
        String::from_utf8(request).unwrap()
    }

    #[tokio::test]
    async fn only_a_success_counts_and_no_redirect_is_followed() {
        for (status, expected) in [
            ("204 No Content", Ok(())),
            ("307 Temporary Redirect", Err("it answered 307".to_owned())),
            ("500 Internal Server Error", Err("it answered 500".to_owned())),
        ] {
            let (listener, url) = listen().await;
            let (result, request) = tokio::join!(post_directly(url), answer(&listener, status));
            assert_eq!(result, expected);
            assert!(request.starts_with("POST /hunter2?key=hunter2 "), "{request}");
            assert!(request.contains("content-type: application/json"), "{request}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_silent_server_is_given_ten_seconds() {
        let (_listener, url) = listen().await;
        assert_eq!(post_directly(url).await.unwrap_err(), "no answer in 10 s");
    }

    #[tokio::test]
    async fn a_failed_connection_gives_its_cause_and_not_the_url() {
        let (listener, url) = listen().await;
        drop(listener);
        let error = post_directly(url).await.unwrap_err();
        assert!(error.contains("refused") && !error.contains("hunter2"), "{error}");
    }

    #[tokio::test]
    async fn a_url_that_is_not_valid_is_not_quoted() {
        for url in ["", "hunter2", "http://127.0.0.1:port/hunter2", "ftp://127.0.0.1/hunter2"] {
            assert_eq!(post_json(&url.into(), "{}".into(), None).await.unwrap_err(), "its URL is not valid");
        }
    }

    #[test]
    fn a_bundle_may_start_with_a_byte_order_mark() {
        let pem = "\u{feff}-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n";
        assert_eq!(parse_bundle(pem.as_bytes()).unwrap().len(), 1);
    }

    #[test]
    fn an_unusable_bundle_is_ignored() {
        for path in ["missing.pem", "Cargo.toml", "src"] {
            assert!(client(Some(Path::new(path))).is_ok(), "{path}");
        }
    }

    #[test]
    fn a_quoted_url_loses_its_password() {
        assert_eq!(without_passwords("`http://me:p@ss w@host:1` is bad"), "`http://host:1` is bad");
        let other = "https://sso.example.com does not know me@example.com";
        assert_eq!(without_passwords(other), other);
    }
}
