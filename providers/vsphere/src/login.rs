//! As whom to log in to which vCenters: from `metadata.json`, or else from govc's variables.

use secrecy::SecretString;
use tagsweep_api::json::Object;

use crate::address::Address;

pub const URL_VARIABLE: &str = "GOVC_URL";
const USER_VARIABLE: &str = "GOVC_USERNAME";
const PASSWORD_VARIABLE: &str = "GOVC_PASSWORD";

/// All that it takes to log in to one vCenter.
#[derive(Clone)]
pub struct Login {
    pub address: Address,
    pub user: String,
    pub password: SecretString,
}

/// A vCenter as one source names it, with as much of a login as that source has.
#[derive(Clone)]
pub struct NamedVCenter {
    pub address: Address,
    user: Option<String>,
    password: Option<SecretString>,
}

impl NamedVCenter {
    /// The vCenters of the `vsphere` part of `metadata.json`, each once. The error is a whole clause.
    pub fn in_section(section: &Object) -> Result<Vec<NamedVCenter>, String> {
        let listed = section.objects("VCenters")?.filter(|listed| !listed.is_empty());
        let mut all: Vec<NamedVCenter> = Vec::new();
        for entry in listed.as_deref().unwrap_or(std::slice::from_ref(section)) {
            let named = NamedVCenter::in_entry(entry)?;
            if all.iter().all(|earlier| earlier.address.name != named.address.name) {
                all.push(named);
            }
        }
        Ok(all)
    }

    fn in_entry(entry: &Object) -> Result<NamedVCenter, String> {
        let text = entry.text("vCenter")?.ok_or("the field vCenter, in vsphere, is missing or empty")?;
        let (address, within) = Address::parse(&text).map_err(|why| format!("the field vCenter {why}"))?;
        let password = entry.exact_text("password")?.map(SecretString::from);
        Ok(NamedVCenter {
            address,
            user: entry.text("username")?.or(within.user),
            password: password.or(within.password),
        })
    }

    /// The vCenter that govc would use. `variable` reads the environment.
    pub fn in_environment(variable: &dyn Fn(&str) -> Option<String>) -> Result<Option<NamedVCenter>, String> {
        let Some(url) = variable(URL_VARIABLE) else { return Ok(None) };
        let (address, within) = Address::parse(&url).map_err(|why| format!("{URL_VARIABLE} {why}"))?;
        let password = variable(PASSWORD_VARIABLE).map(SecretString::from);
        Ok(Some(NamedVCenter {
            address,
            user: variable(USER_VARIABLE).or(within.user),
            password: password.or(within.password),
        }))
    }

    pub fn has_password(&self) -> bool {
        self.password.is_some()
    }

    /// Takes the environment's login in place of a missing one. A file must not be able to send that password to
    /// another host, so the two must name the same vCenter.
    pub fn or(self, environment: Option<&NamedVCenter>) -> NamedVCenter {
        match environment.filter(|other| !self.has_password() && other.address.name == self.address.name) {
            Some(other) => NamedVCenter { user: other.user.clone().or(self.user), ..other.clone() },
            None => self,
        }
    }

    pub fn into_login(self) -> Result<Login, String> {
        match self {
            NamedVCenter { address, user: Some(user), password: Some(password) } => {
                Ok(Login { address, user, password })
            }
            NamedVCenter { address, password: None, .. } => Err(format!("no password is given for {}", address.name)),
            NamedVCenter { address, .. } => Err(format!("no user is given for {}", address.name)),
        }
    }
}

#[cfg(test)]
mod tests {
    use secrecy::ExposeSecret;

    use super::*;

    fn in_file(text: &str) -> Vec<NamedVCenter> {
        NamedVCenter::in_section(&Object::parse(text).unwrap()).unwrap()
    }

    fn environment(url: &str) -> NamedVCenter {
        let variables = [(URL_VARIABLE, url), (USER_VARIABLE, "reaper"), (PASSWORD_VARIABLE, "from-variable")];
        let variable = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| value.to_string());
        NamedVCenter::in_environment(&variable).unwrap().unwrap()
    }

    #[test]
    fn the_older_form_counts_only_without_a_list() {
        for list in ["", r#", "VCenters": null"#, r#", "VCenters": []"#] {
            assert_eq!(in_file(&format!(r#"{{"vCenter": "old"{list}}}"#))[0].address.name, "old");
        }
        let both = in_file(r#"{"vCenter": "old", "VCenters": [{"vCenter": "a"}, {"vCenter": "b"}, {"vCenter": "A"}]}"#);
        assert_eq!(Vec::from_iter(both.iter().map(|named| &named.address.name)), ["a", "b"]);
    }

    #[test]
    fn a_files_password_keeps_its_spaces_and_outweighs_the_environments() {
        let named = in_file(r#"{"vCenter": "vc", "username": "me", "password": " pw "}"#).remove(0);
        let login = named.or(Some(&environment("vc"))).into_login().unwrap();
        assert_eq!((&*login.user, login.password.expose_secret()), ("me", " pw "));
    }

    #[test]
    fn the_environments_password_goes_only_to_its_own_vcenter() {
        let login = |url| in_file(r#"{"vCenter": "vc"}"#).remove(0).or(Some(&environment(url))).into_login();
        assert_eq!(login("https://me:in-url@VC/sdk").unwrap().password.expose_secret(), "from-variable");
        assert_eq!(login("vc:8443").err().unwrap(), "no password is given for vc");
    }
}
