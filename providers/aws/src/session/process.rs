//! Runs a profile's `credential_process`. The SDK's own provider would swallow a prompt on standard error.

use std::process::Stdio;

use aws_config::SdkConfig;
use aws_config::profile::Profile;
use aws_config::sts::AssumeRoleProvider;
use aws_credential_types::Credentials;
use aws_credential_types::provider::error::CredentialsError;
use aws_credential_types::provider::{ProvideCredentials, SharedCredentialsProvider, future};
use aws_smithy_types::date_time::{DateTime, Format};
use secrecy::{ExposeSecret, SecretSlice, SecretString};
use serde_json::Value;
use tokio::process::Command;

/// The settings that the SDK prefers to a `credential_process` in the same profile.
const PREFERRED: [&str; 5] =
    ["credential_source", "web_identity_token_file", "sso_start_url", "sso_session", "login_session"];

/// The provider for a chain of profiles that ends in a process, with the roles that the chain assumes from there.
pub async fn provider(chain: &[&Profile], config: &SdkConfig) -> Option<SharedCredentialsProvider> {
    let source = chain.last()?;
    let has_keys = chain.iter().skip(1).any(|profile| profile.get("aws_access_key_id").is_some());
    let has_other_source = source.get("source_profile").is_some_and(|name| name != source.name());
    if has_keys || has_other_source || PREFERRED.iter().any(|key| source.get(key).is_some()) {
        return None;
    }
    let mut provider =
        SharedCredentialsProvider::new(Process { command_line: source.get("credential_process")?.into() });
    for profile in chain.iter().rev() {
        let Some(arn) = profile.get("role_arn") else { continue };
        let session = profile.get("role_session_name").unwrap_or("tagsweep");
        let mut role = AssumeRoleProvider::builder(arn).configure(config).session_name(session);
        if let Some(id) = profile.get("external_id") {
            role = role.external_id(id);
        }
        provider = SharedCredentialsProvider::new(role.build_from_provider(provider).await);
    }
    Some(provider)
}

/// A program that prints credentials. No error quotes its command line or its output.
#[derive(Debug)]
struct Process {
    command_line: SecretString,
}

impl Process {
    async fn run(&self) -> Result<Credentials, String> {
        let child = Command::new("sh")
            .args(["-c", self.command_line.expose_secret()])
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn();
        let cannot_run = |error: std::io::Error| format!("could not be run: {error}");
        let output = child.map_err(cannot_run)?.wait_with_output().await.map_err(cannot_run)?;
        let printed = SecretSlice::from(output.stdout);
        if !output.status.success() {
            return Err(format!("failed, with {}", output.status));
        }
        parse(&printed).ok_or_else(|| "did not print credentials in AWS's JSON format, version 1".into())
    }
}

fn parse(output: &SecretSlice<u8>) -> Option<Credentials> {
    let fields: serde_json::Map<String, Value> = serde_json::from_slice(output.expose_secret()).ok()?;
    let field = |name: &str| fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    let text = |name: &str| field(name)?.as_str();
    field("Version").filter(|version| version.as_u64() == Some(1))?;
    let expiry = match text("Expiration") {
        Some(time) => Some(DateTime::from_str(time, Format::DateTimeWithOffset).ok()?.try_into().ok()?),
        None => None,
    };
    let token = text("SessionToken").map(str::to_owned);
    Some(Credentials::new(text("AccessKeyId")?, text("SecretAccessKey")?, token, expiry, "credential_process"))
}

impl ProvideCredentials for Process {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        future::ProvideCredentials::new(async {
            self.run().await.map_err(|why| CredentialsError::provider_error(format!("the credential_process {why}")))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn neither_the_command_line_nor_the_output_is_shown() {
        for command_line in ["echo hunter2", "echo hunter2; exit 1"] {
            let process = Process { command_line: command_line.into() };
            let error = process.provide_credentials().await.unwrap_err();
            assert!(!format!("{process:?} {error:?}").contains("hunter2"), "{command_line}");
        }
    }
}
