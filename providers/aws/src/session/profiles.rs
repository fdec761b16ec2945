//! Reads the shared `config` and `credentials` files, and chooses the profile, as the AWS CLI does.

use std::path::PathBuf;

use aws_config::profile::{Profile, ProfileSet};
use aws_runtime::env_config::file::{EnvConfigFileKind, EnvConfigFiles};
use aws_types::os_shim_internal::{Env, Fs};
use tagsweep_api::{Cause, Problem};
use tagsweep_kit::http::causes;

use super::redacted::Redacted;

/// The user's profiles, and which of them applies.
pub struct Profiles {
    /// The files' contents, in the form that the SDK accepts and does not print.
    pub files: EnvConfigFiles,
    all: Redacted<ProfileSet>,
    /// From `--profile`, which wins over keys in the environment.
    is_asked_for: bool,
}

/// The CA bundle that the environment names, whatever the profile says.
pub fn ca_bundle_from_environment() -> Option<PathBuf> {
    variable("AWS_CA_BUNDLE").map(PathBuf::from)
}

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

impl Profiles {
    /// `asked_for` is the value of `--profile`. A profile other than `default` must exist.
    pub async fn read(asked_for: Option<String>) -> Result<Profiles, Problem> {
        let is_asked_for = asked_for.is_some();
        let name = asked_for.or_else(|| variable("AWS_PROFILE")).or_else(|| variable("AWS_DEFAULT_PROFILE"));
        let name = name.unwrap_or_else(|| "default".into());
        let files = EnvConfigFiles::builder()
            .with_contents(EnvConfigFileKind::Config, contents("AWS_CONFIG_FILE", "~/.aws/config"))
            .with_contents(
                EnvConfigFileKind::Credentials,
                contents("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"),
            )
            .build();
        let loaded = aws_config::profile::load(&Fs::real(), &Env::real(), &files, Some(name.clone().into())).await;
        let all = loaded.map_err(|error| {
            let why = causes(&error);
            Problem::new(Cause::Credentials, format!("the AWS config or credentials file cannot be read: {why}"))
                .with_remedy("Fix that file, then run this command again.")
        })?;
        if name != "default" && all.get_profile(&name).is_none() {
            return Err(Problem::new(Cause::Credentials, format!("there is no AWS profile named {name}"))
                .with_remedy("`aws configure list-profiles` shows those that exist."));
        }
        Ok(Profiles { files, all: Redacted::new(all), is_asked_for })
    }

    pub fn name(&self) -> &str {
        self.all.selected_profile()
    }

    pub fn is_asked_for(&self) -> bool {
        self.is_asked_for
    }

    /// The region that the environment names, or else the profile.
    pub fn region(&self) -> Option<String> {
        let from_environment = variable("AWS_REGION").or_else(|| variable("AWS_DEFAULT_REGION"));
        from_environment.or_else(|| self.all.get("region").map(str::to_owned))
    }

    /// The CA bundle that the environment names, or else the profile.
    pub fn ca_bundle(&self) -> Option<PathBuf> {
        ca_bundle_from_environment().or_else(|| self.all.get("ca_bundle").map(PathBuf::from))
    }

    /// The profile, its `source_profile`, and so on. Empty when keys in the environment are used instead.
    pub fn chain(&self) -> Vec<&Profile> {
        let is_overruled = !self.is_asked_for && variable("AWS_ACCESS_KEY_ID").is_some();
        let mut chain: Vec<&Profile> = Vec::new();
        let mut next = self.all.get_profile(self.name()).filter(|_| !is_overruled);
        while let Some(profile) = next.filter(|next| chain.iter().all(|seen| seen.name() != next.name())) {
            chain.push(profile);
            let source = profile.get("role_arn").and(profile.get("source_profile"));
            next = source.and_then(|name| self.all.get_profile(name));
        }
        chain
    }

    /// Which of the standard sources of credentials applies.
    pub fn describe(&self) -> String {
        let name = self.name();
        if self.is_asked_for {
            format!("the profile {name}")
        } else if variable("AWS_ACCESS_KEY_ID").is_some() {
            "the environment (AWS_ACCESS_KEY_ID)".into()
        } else {
            format!(
                "the environment, the profile {name}, a web identity token, the container's role and the instance's role"
            )
        }
    }

    /// The way round a role that wants an MFA code, for which the SDK cannot ask.
    pub fn mfa_advice(&self) -> Option<String> {
        self.chain().iter().any(|profile| profile.get("mfa_serial").is_some()).then(|| {
            format!(
                "It has mfa_serial, and tagsweep cannot ask for an MFA code. Let the AWS CLI ask, with \
                 `eval \"$(aws configure export-credentials --profile {} --format env)\"`, \
                 then run this command again without --profile.",
                self.name()
            )
        })
    }
}

/// A file that cannot be read counts as empty, as it does for the SDK.
fn contents(variable_name: &str, usual_path: &str) -> String {
    let path = std::env::var(variable_name).unwrap_or_else(|_| usual_path.into());
    let in_home = path.strip_prefix("~/").zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
    let bytes = std::fs::read(in_home.unwrap_or(PathBuf::from(&path))).unwrap_or_default();
    unindented(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'))
}

/// For the AWS CLI a line continues a setting only if it is indented further. For the SDK any indented line does.
fn unindented(text: &str) -> String {
    let mut setting_indent = None;
    let mut plain = String::new();
    for line in text.lines() {
        let bare = line.trim_start();
        let indent = line.len() - bare.len();
        if bare.is_empty() || bare.starts_with(['#', ';']) {
            plain += bare;
        } else if setting_indent.is_some_and(|setting| indent > setting) {
            plain += line;
        } else {
            setting_indent = (!bare.starts_with('[')).then_some(indent);
            plain += bare;
        }
        plain.push('\n');
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::unindented;

    #[test]
    fn only_what_is_indented_further_continues_a_setting() {
        let indented =
            "  [profile ci]\n    region = a\n    # note\n    s3 =\n      size = 1\n    output = b\n [default]\n\tx = y";
        let plain = "[profile ci]\nregion = a\n# note\ns3 =\n      size = 1\noutput = b\n[default]\nx = y\n";
        assert_eq!(unindented(indented), plain);
        assert_eq!(unindented(plain), plain);
    }
}
