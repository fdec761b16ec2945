//! A simulated cloud over HTTP: one request in this process, or a server on loopback.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use super::{Answer, CallFault, Failure, Sim, Simulated};

/// A world that speaks its platform's protocols over HTTP.
pub trait Wire: Simulated {
    fn decode(request: &http::Request<Bytes>) -> Self::Request;

    fn encode(request: &Self::Request, outcome: Result<Self::Reply, Failure>) -> http::Response<String>;
}

/// A running loopback server, which stops when this is dropped.
#[derive(Debug)]
pub struct Server {
    address: SocketAddr,
    task: JoinHandle<()>,
}

impl Server {
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl<W: Wire> Sim<W> {
    /// Answers one HTTP request in this process.
    pub async fn handle(&self, request: http::Request<Bytes>) -> http::Response<String> {
        let mut request = W::decode(&request);
        let Answer { outcome, fault } = self.request(&mut request).await;
        let reply = W::encode(&request, outcome);
        match fault {
            Some(CallFault::WebPage(status)) => web_page(status),
            Some(CallFault::CutBefore(text)) => reply.map(|body| body.split(text).next().unwrap_or_default().into()),
            Some(CallFault::Error(..) | CallFault::Hang) | None => reply,
        }
    }

    /// Serves HTTP/1 on a loopback port; 0 picks a free one.
    pub async fn serve(&self, port: u16) -> io::Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        let address = listener.local_addr()?;
        let sim = self.clone();
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            loop {
                if let Ok((stream, _)) = listener.accept().await {
                    connections.spawn(sim.clone().serve_connection(stream));
                }
                while connections.try_join_next().is_some() {}
            }
        });
        Ok(Server { address, task })
    }

    async fn serve_connection(self, stream: TcpStream) {
        let answer = |request: http::Request<Incoming>| {
            let sim = self.clone();
            async move {
                let (head, body) = request.into_parts();
                let request = http::Request::from_parts(head, body.collect().await?.to_bytes());
                Ok::<_, hyper::Error>(sim.handle(request).await)
            }
        };
        // A client that hangs up, or is killed, is no concern of the cloud's.
        let _ = stream.set_nodelay(true);
        let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service_fn(answer)).await;
    }
}

/// What a proxy sends in the cloud's place.
fn web_page(status: u16) -> http::Response<String> {
    let head = http::Response::builder().status(status).header("content-type", "text/html");
    head.body("<html><body>Please sign in to the network</body></html>".into()).expect("the status is valid")
}
