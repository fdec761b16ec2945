//! A real proxy program, a TLS endpoint with a private CA, and the ways to name an endpoint.

use std::sync::Arc;

use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::process::{Child, Command};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::aws_lc_rs;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use crate::support::*;

/// Puts TLS in front of the simulator, under a CA that is written to `ca.pem`. Returns the URL.
async fn behind_tls(scene: &Scene) -> String {
    let new = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2";
    let leaf =
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE -CA ca.pem -CAkey ca.key";
    for line in [
        format!("{new} -subj /CN=ca -keyout ca.key -out ca.pem"),
        format!("{new} -subj /CN=aws -keyout aws.key -out aws.pem {leaf}"),
    ] {
        exits(0, &mut command("openssl", &line, scene.folder.path(), "")).await;
    }
    let chain = vec![CertificateDer::from_pem_file(scene.path("aws.pem")).unwrap()];
    let config = ServerConfig::builder_with_provider(Arc::new(aws_lc_rs::default_provider()))
        .with_safe_default_protocol_versions();
    let config = config
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, PrivateKeyDer::from_pem_file(scene.path("aws.key")).unwrap());
    let (acceptor, listener) =
        (TlsAcceptor::from(Arc::new(config.unwrap())), TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (url, behind) =
        (format!("https://{}", listener.local_addr().unwrap()), scene.server.url().replace("http://", ""));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (handshake, behind) = (acceptor.accept(stream), behind.clone());
            tokio::spawn(async move {
                tokio::io::copy_bidirectional(&mut handshake.await?, &mut TcpStream::connect(behind).await?).await
            });
        }
    });
    url
}

/// Starts a proxy that wants a password and logs to `proxy.log`. Returns it and its URL.
async fn proxy(scene: &Scene) -> (Child, String) {
    let (port, log) = (free_port(), scene.path("proxy.log"));
    let config = format!(
        "Port {port}\nListen 127.0.0.1\nMaxClients 200\nLogLevel Connect\nLogFile {log:?}\nBasicAuth me hunter2\n"
    );
    let child = Command::new("tinyproxy")
        .args(["-d", "-c"])
        .arg(scene.write("proxy.conf", config))
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    until_listening(port).await;
    (child, format!("http://me:hunter2@127.0.0.1:{port}"))
}

#[tokio::test]
async fn a_private_ca_is_trusted_from_the_variable_or_the_profile_and_not_otherwise() {
    if !has("openssl") {
        return;
    }
    let scene = Scene::new().await;
    let url = behind_tls(&scene).await;
    let over_tls = || command(BINARY, DRY_RUN, scene.folder.path(), &url);
    assert_has(&exits(1, &mut over_tls()).await, &["certificate", "AWS_CA_BUNDLE"]);
    assert_has(&exits(1, over_tls().env("AWS_CA_BUNDLE", "metadata.json")).await, &["holds no certificate"]);
    exits(0, over_tls().env("AWS_CA_BUNDLE", "ca.pem")).await;
    scene.write(".aws/config", "[default]\nca_bundle = ca.pem\n");
    exits(0, &mut over_tls()).await;
}

#[tokio::test]
async fn a_proxy_carries_plain_calls_unless_no_proxy_says_otherwise() {
    if !has("tinyproxy") {
        return;
    }
    let scene = Scene::new().await;
    let (_proxy, url) = proxy(&scene).await;
    exits(0, scene.tagsweep(DRY_RUN).env("HTTP_PROXY", &url).env("NO_PROXY", "127.0.0.1")).await;
    assert!(!scene.read("proxy.log").contains("POST"));
    exits(0, scene.tagsweep(DRY_RUN).env("HTTP_PROXY", &url)).await;
    assert_has(&scene.read("proxy.log"), &[&format!("POST {}", scene.server.url())]);
}

#[tokio::test]
async fn a_whole_destroy_goes_through_a_proxy_to_a_private_ca() {
    if !has("tinyproxy") || !has("openssl") {
        return;
    }
    let scene = Scene::new().await;
    let ((_proxy, proxy_url), url) = (proxy(&scene).await, behind_tls(&scene).await);
    let mut destroy = command(BINARY, "destroy -v --metadata metadata.json", scene.folder.path(), &url);
    exits(0, destroy.env("HTTPS_PROXY", proxy_url).env("AWS_CA_BUNDLE", "ca.pem")).await;
    assert_has(&scene.read("proxy.log"), &[&url.replace("https://", "CONNECT ")]);
    scene.assert_destroyed();
}

#[tokio::test]
async fn endpoints_come_from_the_file_under_either_set_of_names_or_from_a_variable_each() {
    let scene = Scene::new().await;
    let (url, nowhere) = (scene.server.url(), format!("http://127.0.0.1:{}", free_port()));
    let short = "ec2,elasticloadbalancing,elasticfilesystem,iam,route53,s3,sts,tagging,autoscaling";
    let long = "EC2,Elastic Load Balancing,Elastic Load Balancing v2,EFS,IAM,Route 53,S3,STS,Resource Groups Tagging API,Auto Scaling";
    let variables =
        long.split(',').map(|id| (format!("AWS_ENDPOINT_URL_{}", id.to_uppercase().replace(' ', "_")), &url));
    let mut texts = vec![exits(0, scene.tagsweep(DRY_RUN).env("AWS_ENDPOINT_URL", &nowhere).envs(variables)).await];
    for names in [short, long] {
        let mut file: serde_json::Value = serde_json::from_str(&scene.account.target().metadata()).unwrap();
        file["aws"]["serviceEndpoints"] = names.split(',').map(|name| json!({"name": name, "url": url})).collect();
        scene.write("metadata.json", file.to_string());
        texts.push(exits(0, scene.tagsweep(DRY_RUN).env("AWS_ENDPOINT_URL", &nowhere)).await);
        assert_has(&texts[texts.len() - 1], &[&format!("Endpoint {} at {url}", &names[..3])]);
    }
    assert!(texts.iter().all(|text| text.contains("Plan:") && !text.contains("could not list")), "{texts:?}");
}

#[tokio::test]
async fn fips_and_dual_stack_yield_to_a_named_endpoint() {
    let scene = Scene::new().await;
    for variable in ["AWS_USE_FIPS_ENDPOINT", "AWS_USE_DUALSTACK_ENDPOINT"] {
        let text = exits(0, scene.tagsweep(DRY_RUN).env(variable, "true")).await;
        assert!(text.contains("Plan:") && !text.contains("could not list"), "{text}");
    }
}

#[tokio::test]
async fn an_endpoint_that_refuses_or_stays_silent_is_named() {
    let (scene, silent) = (Scene::new().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    for port in [free_port(), silent.local_addr().unwrap().port()] {
        let url = format!("http://127.0.0.1:{port}");
        assert_has(
            &exits(1, scene.tagsweep(DRY_RUN).env("AWS_ENDPOINT_URL", &url)).await,
            &[&format!("no answer from {url}")],
        );
    }
}
