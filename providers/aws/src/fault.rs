//! Classifies a failed call.

use std::error::Error;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use tagsweep_api::{Cause, Outcome, Problem};

use crate::call::Call;

pub type Result<T = ()> = std::result::Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Throttled,
    /// A server error, or a reply that was cut short.
    Transient,
    /// No reply at all.
    Unreachable,
    Denied,
    Expired,
    /// No credentials could be had, or AWS does not know them.
    Rejected,
    /// An answer about the resource itself. What it means depends on the call.
    Refused,
}

#[derive(Clone, Debug)]
pub struct Fault {
    pub sort: Sort,
    /// The IAM action of the call, such as `ec2:DeleteVpc`.
    pub action: String,
    pub code: String,
    pub message: String,
    pub remedy: Option<String>,
}

impl Fault {
    /// A failure that AWS reported, as an error or as an item inside a 200.
    pub fn reported(action: impl Into<String>, code: &str, message: &str) -> Fault {
        let code = code.strip_prefix("Client.").unwrap_or(code);
        let sort = sort_of(code, message);
        // A complaint about a signature goes on to quote the request, session token and all.
        let message = match sort {
            Sort::Rejected => message.lines().next().unwrap_or_default(),
            _ => message.split(" Encoded authorization failure message").next().unwrap_or_default(),
        };
        Fault { sort, action: action.into(), code: code.to_owned(), message: message.to_owned(), remedy: None }
    }

    pub fn without_reply(sort: Sort, action: impl Into<String>, message: impl Into<String>) -> Fault {
        Fault { sort, action: action.into(), code: String::new(), message: message.into(), remedy: None }
    }

    pub fn from_sdk<E>(call: Call<'_>, error: &SdkError<E, HttpResponse>) -> Fault
    where
        E: ProvideErrorMetadata + Error + 'static,
    {
        let action = call.action();
        let status = error.raw_response().map_or(0, |response| response.status().as_u16());
        match (error, error.code()) {
            (SdkError::ServiceError(_), code) => {
                let code = code.map_or_else(|| format!("HTTP {status}"), str::to_owned);
                let mut fault = Fault::reported(action, &code, error.message().unwrap_or_default());
                fault.sort = match (fault.sort, status) {
                    (Sort::Refused, 429) => Sort::Throttled,
                    (Sort::Refused, 500 | 502..=599) => Sort::Transient,
                    (sort, _) => sort,
                };
                fault
            }
            (SdkError::ResponseError(_), _) => Fault::without_reply(Sort::Transient, action, causes(error)),
            (SdkError::ConstructionFailure(_), _) => Fault::without_reply(Sort::Refused, action, causes(error)),
            _ => Fault::unreachable(call, &causes(error)),
        }
    }

    pub fn unreachable(call: Call<'_>, why: &str) -> Fault {
        let remedy = if why.contains("certificate") {
            "If a proxy or the endpoint uses a private CA, name its PEM file in AWS_CA_BUNDLE."
        } else {
            "Check the network, the region's name, HTTPS_PROXY, and any endpoint that you configured."
        };
        let message = format!("no answer from {}: {why}", call.line.place);
        Fault { remedy: Some(remedy.into()), ..Fault::without_reply(Sort::Unreachable, call.action(), message) }
    }

    pub fn is(&self, codes: &[&str]) -> bool {
        codes.contains(&self.code.as_str())
    }

    /// Whether AWS says that the thing named in the call does not exist.
    pub fn is_not_found(&self) -> bool {
        self.sort == Sort::Refused && (self.code.ends_with("NotFound") || self.code.starts_with("NoSuch"))
    }

    /// Whether it concerns a resource of the call, and not the call as such.
    pub fn concerns_an_item(&self) -> bool {
        matches!(self.sort, Sort::Refused | Sort::Denied)
    }

    pub fn problem(&self) -> Problem {
        let cause = match self.sort {
            Sort::Throttled | Sort::Transient | Sort::Unreachable => Cause::Unavailable,
            Sort::Denied => Cause::Denied,
            Sort::Expired | Sort::Rejected => Cause::Credentials,
            Sort::Refused => Cause::Other,
        };
        self.problem_of(cause)
    }

    pub fn problem_of(&self, cause: Cause) -> Problem {
        let Fault { action, code, message, .. } = self;
        let message = match (self.sort, code.is_empty(), message.is_empty()) {
            (_, true, _) if action.is_empty() => message.clone(),
            (_, true, _) => format!("{action}: {message}"),
            (Sort::Denied, ..) => format!("{action} was denied: {message}"),
            (_, _, true) => format!("{action} failed with {code}"),
            _ => format!("{action} failed with {code}: {message}"),
        };
        let remedy = match cause {
            Cause::Denied if self.remedy.is_none() => {
                Some(format!("Allow {action} for these credentials, then run this command again."))
            }
            _ => self.remedy.clone(),
        };
        Problem { cause, message, remedy }
    }

    /// What it means for a call about one resource, given the codes with which that call says "in use".
    pub fn outcome(&self, in_use: &[&str]) -> Outcome {
        match self.sort {
            _ if self.is(in_use) => Outcome::InUse(self.problem_of(Cause::InUse)),
            _ if self.is_not_found() => Outcome::Done,
            Sort::Throttled | Sort::Transient | Sort::Unreachable => Outcome::Again(self.problem()),
            Sort::Expired | Sort::Rejected => Outcome::Fatal(self.problem()),
            Sort::Denied | Sort::Refused => Outcome::Final(self.problem()),
        }
    }
}

fn sort_of(code: &str, message: &str) -> Sort {
    match code {
        "RequestLimitExceeded" | "SlowDown" | "TooManyRequestsException" | "PriorRequestNotComplete" => Sort::Throttled,
        _ if code.contains("Throttl") => Sort::Throttled,
        "InternalError"
        | "InternalFailure"
        | "ServiceUnavailable"
        | "Unavailable"
        | "RequestTimeout"
        | "ConcurrentModification"
        | "ResourceContention"
        | "OperationAborted"
        | "DependencyTimeout" => Sort::Transient,
        "UnauthorizedOperation" | "AccessDenied" | "AccessDeniedException" | "OptInRequired" | "AllAccessDisabled" => {
            Sort::Denied
        }
        "ExpiredToken" | "ExpiredTokenException" | "RequestExpired" => Sort::Expired,
        "InvalidClientTokenId" | "InvalidAccessKeyId" | "UnrecognizedClientException" | "InvalidToken" => {
            Sort::Rejected
        }
        _ if code.contains("Signature") => Sort::Rejected,
        // EC2 also says AuthFailure about a resource that another service holds.
        "AuthFailure" if message.contains("credentials") => Sort::Rejected,
        _ => Sort::Refused,
    }
}

/// An error's causes on one line. Its own text is left out, since the SDK's outermost one says nothing.
pub fn causes(error: &dyn Error) -> String {
    let mut texts: Vec<String> =
        std::iter::successors(error.source(), |&e| e.source()).map(|e| e.to_string()).collect();
    texts.dedup();
    if texts.is_empty() { error.to_string() } else { texts.join(": ") }
}

/// For a step that may already have been taken: "not found" is as good as success.
pub fn or_missing<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(fault) if fault.is_not_found() => Ok(None),
        Err(fault) => Err(fault),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_error_does_not_quote_the_request() {
        let message = "The signature does not match.\n\nThe Canonical String was 'x-amz-security-token:SECRET'";
        let problem = Fault::reported("sts:GetCallerIdentity", "SignatureDoesNotMatch", message).problem();
        assert_eq!(problem.cause, Cause::Credentials);
        assert!(!problem.message.contains("SECRET"));
    }

    #[test]
    fn a_code_means_what_its_call_says() {
        let fault = Fault::reported("ec2:ReleaseAddress", "AuthFailure", "You do not have permission.");
        assert!(matches!(fault.outcome(&["AuthFailure"]), Outcome::InUse(_)));
        assert!(matches!(fault.outcome(&[]), Outcome::Final(_)));
    }
}
