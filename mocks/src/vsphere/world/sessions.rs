//! Logins, and what lives only as long as one.

use std::collections::HashMap;

use crate::common::{Key, Xml};
use crate::vsphere::{USER, World, password};

/// What a session is good for. Neither API accepts the other's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Soap,
    Rest,
}

/// One login.
pub struct Session {
    pub key: String,
    vcenter: &'static str,
    api: Api,
    pub is_open: bool,
    pub views: HashMap<String, View>,
    /// The objects that each token still has to give, and the size of its pages.
    pub pages: HashMap<String, (Vec<Xml>, usize)>,
}

/// A container view.
pub struct View {
    pub container: Key,
    /// None means all.
    pub types: Vec<String>,
    pub is_recursive: bool,
}

impl World {
    pub fn open_sessions(&self) -> usize {
        self.sessions.iter().filter(|session| session.is_open).count()
    }

    pub fn failed_logins(&self) -> usize {
        self.failed_logins
    }

    /// Ends every session, as a restart of the vCenters would.
    pub fn end_sessions(&mut self) {
        self.sessions.iter_mut().for_each(|session| session.is_open = false);
    }

    /// Every session key that was ever issued.
    pub fn session_keys(&self) -> Vec<String> {
        self.sessions.iter().map(|session| session.key.clone()).collect()
    }

    /// The key of a new session, if the credentials are right.
    pub(in crate::vsphere) fn log_in(
        &mut self,
        vcenter: &'static str,
        api: Api,
        user: &str,
        secret: &str,
    ) -> Option<String> {
        if user != USER || secret != password(vcenter) {
            self.failed_logins += 1;
            return None;
        }
        let key = self.uuid().replace('-', "");
        let (views, pages) = Default::default();
        self.sessions.push(Session { key: key.clone(), vcenter, api, is_open: true, views, pages });
        Some(key)
    }

    /// The position of the open session with this key.
    pub(in crate::vsphere) fn open_session(&self, vcenter: &str, api: Api, key: &str) -> Option<usize> {
        self.sessions.iter().position(|it| it.is_open && it.vcenter == vcenter && it.api == api && it.key == key)
    }
}
