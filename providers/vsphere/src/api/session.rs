//! One session with a vCenter: opened once for all callers, opened again when it ends, and closed at the end.

use std::sync::Arc;

use http::Method;
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::Mutex;

use super::connection::{Authority, Connection};
use super::fault::{Category, Fault, Result};
use super::request::{Authentication, Request};
use super::xml::{ObjectRef, value};

/// SOAP and REST each need a session of their own.
#[derive(Clone)]
pub enum Protocol {
    Soap { session_manager: ObjectRef },
    Rest,
}

/// Where a session stands.
enum State {
    NotOpened,
    Open(Arc<SecretString>),
    /// No login is ever tried again: the password was refused, and accounts lock; or the command has ended.
    Barred(Fault),
}

/// Whoever holds the lock on its state is the only one to log in.
pub struct Session {
    connection: Arc<Connection>,
    protocol: Protocol,
    state: Arc<Mutex<State>>,
    /// The keys that the vCenter has stopped taking.
    ended: std::sync::Mutex<Vec<Arc<SecretString>>>,
}

impl Session {
    pub fn new(connection: Arc<Connection>, protocol: Protocol) -> Session {
        Session { connection, protocol, state: Arc::new(Mutex::new(State::NotOpened)), ended: Default::default() }
    }

    /// The key of an open session. It logs in if there is none.
    pub async fn key(&self) -> Result<Arc<SecretString>> {
        let mut state = self.state.clone().lock_owned().await;
        match &*state {
            State::Open(key) if !self.has_ended(key) => return Ok(key.clone()),
            State::Barred(fault) => return Err(fault.clone()),
            State::Open(_) | State::NotOpened => {}
        }
        let (connection, protocol) = (self.connection.clone(), self.protocol.clone());
        // It runs by itself, so that a caller who is interrupted does not leave a session that nobody knows of.
        let login = tokio::spawn(async move {
            let key = log_in(&connection, &protocol).await.map(Arc::new);
            *state = match &key {
                Ok(key) => State::Open(key.clone()),
                Err(fault) if fault.category == Category::BadLogin => State::Barred(fault.clone()),
                Err(_) => State::NotOpened,
            };
            key
        });
        login.await.expect("no login panics")
    }

    /// Makes the next caller log in again, unless another has done so since this key was given out.
    pub fn discard(&self, key: Arc<SecretString>) {
        if !self.has_ended(&key) {
            self.ended.lock().expect("no holder panics").push(key);
        }
    }

    fn has_ended(&self, key: &Arc<SecretString>) -> bool {
        self.ended.lock().expect("no holder panics").iter().any(|ended| Arc::ptr_eq(ended, key))
    }

    /// Logs out. A failure is only logged: the vCenter ends an idle session by itself in the end.
    pub async fn close(&self) {
        let closed = State::Barred(Fault::new(Category::Refused, "", "the command has ended"));
        let State::Open(key) = std::mem::replace(&mut *self.state.lock().await, closed) else { return };
        let request = match &self.protocol {
            Protocol::Soap { session_manager } => Request::core("Logout", session_manager, []),
            Protocol::Rest => Request::rest("log out", Method::DELETE, "session".into(), None),
        };
        let _ = self.connection.send(&request, Authority::Fixed(Authentication::Session(&key))).await;
    }
}

async fn log_in(connection: &Connection, protocol: &Protocol) -> Result<SecretString> {
    let login = &connection.login;
    let key = match protocol {
        Protocol::Soap { session_manager } => {
            let arguments = [value("userName", &login.user), value("password", login.password.expose_secret())];
            let request = Request::core("Login", session_manager, arguments);
            connection.send(&request, Authority::Fixed(Authentication::None)).await.map(|reply| reply.cookie)
        }
        Protocol::Rest => {
            let request = Request::rest("log in", Method::POST, "session".into(), None);
            let reply = connection.send(&request, Authority::Fixed(Authentication::Password(login))).await;
            reply.map(|reply| reply.json.as_str().map(SecretString::from))
        }
    };
    key.map_err(|fault| failed_login(connection, fault))?.ok_or_else(|| Fault::incomplete("Login", "session"))
}

/// A vCenter may quote a request that it refuses, so its own words are left out.
fn failed_login(connection: &Connection, fault: Fault) -> Fault {
    let (vcenter, user) = (connection.name(), &connection.login.user);
    match fault.category {
        Category::BadLogin | Category::SessionEnded => {
            let message = format!("{vcenter} refused the password of {user}, or that account is locked");
            Fault::new(Category::BadLogin, "", message)
        }
        Category::Denied => Fault::new(Category::Denied, "", format!("{user} has no permission on {vcenter}")),
        Category::Refused => Fault::new(Category::BadLogin, "", format!("{vcenter} refused the login of {user}")),
        Category::Transient => Fault::new(Category::Transient, "", format!("{vcenter} failed to log {user} in")),
        _ => fault,
    }
}
