//! A webhook on loopback that works under the paused clock.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::support::Output;

pub struct Chat {
    listener: TcpListener,
    accepted: Arc<Mutex<Vec<String>>>,
}

impl Chat {
    pub fn new() -> Chat {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Chat { listener, accepted: Arc::default() }
    }

    pub fn flag(&self) -> String {
        format!("--webhook http://{}/hook", self.listener.local_addr().unwrap())
    }

    /// The notices that it has accepted since this was last called.
    pub fn take_notices(&self) -> String {
        self.accepted.lock().unwrap().drain(..).filter(|body| body.contains("To keep it")).collect()
    }

    /// Runs a command, and answers each of its posts with this status.
    pub async fn answering(&self, status: u16, command: impl Future<Output = Output>) -> Output {
        let serve = async {
            loop {
                tokio::time::sleep(Duration::from_secs(1)).await;
                let Ok((stream, _)) = self.listener.accept() else { continue };
                let accepted = self.accepted.clone();
                // The paused clock stands still while a blocking task runs, so the post cannot time out.
                tokio::task::spawn_blocking(move || answer(stream, status, &accepted));
            }
        };
        tokio::select! {
            output = command => output,
            () = serve => unreachable!(),
        }
    }
}

fn answer(mut stream: TcpStream, status: u16, accepted: &Mutex<Vec<String>>) {
    stream.set_nonblocking(false).unwrap();
    let (mut request, mut buffer) = (Vec::new(), [0; 4096]);
    while !request.ends_with(b"\"}") {
        match stream.read(&mut buffer) {
            Ok(0) | Err(_) => return,
            Ok(length) => request.extend(&buffer[..length]),
        }
    }
    if status == 200 {
        accepted.lock().unwrap().push(String::from_utf8(request).unwrap());
    }
    let _ = write!(stream, "HTTP/1.1 {status} X\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    let _ = stream.read_to_end(&mut Vec::new());
}
