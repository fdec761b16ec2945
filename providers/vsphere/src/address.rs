//! Where a vCenter is, as `metadata.json`, `GOVC_URL` and `--vcenter` give it.

use percent_encoding::percent_decode_str;
use secrecy::SecretString;
use tagsweep_api::text::is_placeholder;
use url::{Host, Url};

/// One vCenter's address. It holds no user or password.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The host in lower case, with its port unless that is the usual one. It is the account's ID.
    pub name: String,
    /// What a request's path follows.
    pub origin: String,
}

/// The user and password that an address may begin with.
#[derive(Default)]
pub struct UserInfo {
    pub user: Option<String>,
    pub password: Option<SecretString>,
}

impl Address {
    /// Takes a host or a URL. The error is a predicate, and quotes nothing, since the text may hold a password.
    pub fn parse(text: &str) -> Result<(Address, UserInfo), String> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("https", text.trim()));
        // People write a password's own `@`, `/` and `#` as they are, which no URL parser takes.
        let (user_info, host_onwards) = rest.rsplit_once('@').unwrap_or(("", rest));
        if is_placeholder(host_onwards) {
            return Err("has a variable or placeholder that was never filled in".into());
        }
        let malformed = || "is not a vCenter's host or URL, such as vcenter.example.com".to_owned();
        let url = Url::parse(&format!("{scheme}://{host_onwards}")).map_err(|_| malformed())?;
        let host = url.host().filter(|host| is_plain(host)).ok_or_else(malformed)?;
        match url.scheme() {
            "https" => {}
            "http" if is_loopback(&host) => {}
            "http" => return Err("begins with http://, which would send the password in clear; use https://".into()),
            _ => return Err(malformed()),
        }
        let name = url.port().map_or(host.to_string(), |port| format!("{host}:{port}"));
        Ok((Address { origin: format!("{}://{name}", url.scheme()), name }, UserInfo::parse(user_info)))
    }
}

impl UserInfo {
    fn parse(text: &str) -> UserInfo {
        let (user, password) = text.split_once(':').unwrap_or((text, ""));
        let decoded =
            |part: &str| (!part.is_empty()).then(|| percent_decode_str(part).decode_utf8_lossy().into_owned());
        UserInfo { user: decoded(user), password: decoded(password).map(SecretString::from) }
    }
}

/// A URL's host may hold commas and quotes, and a vCenter's name stands in lists and in commands.
fn is_plain(host: &Host<&str>) -> bool {
    let Host::Domain(name) = host else { return true };
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte))
}

fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    #[test]
    fn every_way_to_write_a_vcenter_gives_one_name() {
        for text in ["vc.example.com", " VC.Example.com:443 ", "https://vc.example.com/sdk", "me:pw@vc.example.com/"] {
            let (address, _) = Address::parse(text).unwrap();
            assert_eq!((&*address.name, &*address.origin), ("vc.example.com", "https://vc.example.com"), "{text}");
        }
        assert_eq!(Address::parse("[fd00::1]:8443").unwrap().0.name, "[fd00::1]:8443");
    }

    #[test]
    fn a_password_may_be_escaped_or_not() {
        for text in ["https://me@vsphere.local:a/b#@c@vc/sdk", "me%40vsphere.local:a%2Fb%23%40c@vc"] {
            let (address, UserInfo { user, password }) = Address::parse(text).unwrap();
            assert_eq!((&*address.name, user.as_deref()), ("vc", Some("me@vsphere.local")));
            assert_eq!(password.unwrap().expose_secret(), "a/b#@c");
        }
    }

    #[test]
    fn plain_http_is_only_for_this_machine_and_no_error_quotes_the_text() {
        assert_eq!(Address::parse("http://127.0.0.1:80").unwrap().0.origin, "http://127.0.0.1");
        for text in ["http://me:hunter2@vc.example.com", "ftp://hunter2", "me:hunter2", "", "a,hunter2", "${VC}"] {
            assert!(!Address::parse(text).err().unwrap().contains("hunter2"), "{text}");
        }
    }
}
