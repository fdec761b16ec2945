//! Takes the API server's host name from a kubeconfig. The file holds secrets, so no error quotes any of it.

use std::path::Path;

use serde::Deserialize;
use url::Url;

use super::file::{self, MEBIBYTE};
use crate::failure::{self, Failure};

/// The few fields that are read.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Kubeconfig {
    current_context: Option<String>,
    contexts: Option<Vec<NamedContext>>,
    clusters: Option<Vec<NamedCluster>>,
}

/// An entry of `contexts`.
#[derive(Deserialize)]
struct NamedContext {
    name: String,
    context: Context,
}

/// Which cluster a context is for.
#[derive(Deserialize)]
struct Context {
    cluster: Option<String>,
}

/// An entry of `clusters`.
#[derive(Deserialize)]
struct NamedCluster {
    name: String,
    cluster: Cluster,
}

/// Where a cluster's API is.
#[derive(Deserialize)]
struct Cluster {
    server: Option<String>,
}

/// The host of the current context's server.
pub fn read_host(path: &Path) -> failure::Result<String> {
    host(&file::read(path, 4 * MEBIBYTE)?).map_err(|why| Failure::bad_input(format!("{}: {why}", file::name(path))))
}

fn host(bytes: &[u8]) -> Result<String, String> {
    let config: Kubeconfig = serde_saphyr::from_str(&file::decode(bytes)?).map_err(|error| match error.location() {
        Some(place) => format!("it is not a kubeconfig; see line {}", place.line()),
        None => "it is not a kubeconfig".to_owned(),
    })?;
    let current = config.current_context.filter(|name| !name.is_empty()).ok_or("it has no current-context")?;
    let context = config.contexts.into_iter().flatten().find(|context| context.name == current);
    let name = context.ok_or("its current-context is not among its contexts")?.context.cluster;
    let cluster = config.clusters.into_iter().flatten().find(|cluster| Some(&cluster.name) == name.as_ref());
    let server =
        cluster.and_then(|named| named.cluster.server).ok_or("its current context has no cluster with a server")?;
    let url = if server.contains("://") { Url::parse(&server) } else { Url::parse(&format!("https://{server}")) };
    // A bare word, as in a tunnel's `localhost`, could be taken for the name of some other cluster.
    let domain = url.ok().and_then(|url| url.domain().filter(|domain| domain.contains('.')).map(str::to_owned));
    domain.ok_or_else(|| "its current context's server is not a full DNS name, so it names no cluster".into())
}

#[cfg(test)]
mod tests {
    use super::host;

    fn config(current: &str, server: &str) -> String {
        format!(
            "current-context: {current}\n\
             contexts: [{{name: one, context: {{cluster: a}}}}, {{name: two, context: {{cluster: b}}}}]\n\
             clusters: [{{name: a, cluster: {{server: 'https://api.a.io'}}}}, {{name: b, cluster: {{server: '{server}'}}}}]\n\
             users: [{{name: admin, user: {{token: hunter2}}}}]\n"
        )
    }

    #[test]
    fn the_current_context_counts_and_no_error_shows_a_secret() {
        for (text, expected) in [
            (config("two", "https://admin:hunter2@api.b.io:6443/x"), Ok("api.b.io")),
            (config("two", "api.b.io:6443").replace('\n', "\r\n"), Ok("api.b.io")),
            (config("two", "https://127.0.0.1:6443"), Err("not a full DNS name")),
            (config("two", "https://admin:hunter2@localhost"), Err("not a full DNS name")),
            (config("three", ""), Err("not among its contexts")),
            (config("''", ""), Err("no current-context")),
            ("contexts: hunter2\n".into(), Err("line 1")),
        ] {
            match (host(text.as_bytes()), expected) {
                (Err(why), Err(part)) => assert!(why.contains(part) && !why.contains("hunter2"), "{why}"),
                (found, expected) => assert_eq!(found.ok().as_deref(), expected.ok(), "{text}"),
            }
        }
    }
}
