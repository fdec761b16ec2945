//! Classifies a failed call.

use std::error::Error;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use tagsweep_api::{Cause, Outcome, Problem};
use tagsweep_kit::batch::BatchError;
use tagsweep_kit::http::causes;

use crate::call::Call;
use crate::handler::Spec;

pub type Result<T = ()> = std::result::Result<T, Fault>;

/// What a failure means for the call as such.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Throttled,
    /// A server error, or a reply that was cut short.
    Transient,
    /// The connection failed, or something other than AWS answered.
    Unreachable,
    /// The request was sent, and no reply came in time.
    Silent,
    /// The endpoint has never answered.
    NoRoute,
    /// No endpoint of the account answers any more.
    Offline,
    Denied,
    Expired,
    /// No credentials could be had, or AWS does not know them.
    Rejected,
    /// AWS does not accept the time in the signature.
    WrongClock,
    /// An answer about the resource itself. What it means depends on the call.
    Refused,
}

/// A failed call, or a failed item of one. It holds no secret.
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
            Sort::Rejected | Sort::WrongClock => message.lines().next().unwrap_or_default(),
            _ => message.split(" Encoded authorization failure message").next().unwrap_or_default(),
        };
        let remedy = (sort == Sort::WrongClock)
            .then(|| "This machine's clock is wrong. Set it, then run this command again.".to_owned());
        Fault { sort, action: action.into(), code: code.to_owned(), message: message.to_owned(), remedy }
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
            (SdkError::ServiceError(_), None) if matches!(status, 300..=428 | 430..=499) => {
                Fault::unreachable(call, &format!("something that is not AWS, such as a proxy, said HTTP {status}"))
            }
            (SdkError::ServiceError(_), None) | (SdkError::ResponseError(_), _) if matches!(status, 200..=299) => {
                Fault::without_reply(Sort::Transient, action, "the reply was cut off, or did not come from AWS")
            }
            (SdkError::ServiceError(_), code) => {
                let code = code.map_or_else(|| format!("HTTP {status}"), str::to_owned);
                let mut fault = Fault::reported(action, &code, error.message().unwrap_or_default());
                fault.sort = match (fault.sort, status) {
                    (Sort::Refused, 429) => Sort::Throttled,
                    (Sort::Refused, 408 | 500 | 502..=599) => Sort::Transient,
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

    /// Whether AWS says that something does not exist. It need not be the thing that the call names.
    pub fn is_not_found(&self) -> bool {
        self.sort == Sort::Refused && (self.code.ends_with("NotFound") || self.code.starts_with("NoSuch"))
    }

    pub fn problem(&self) -> Problem {
        let cause = match self.sort {
            Sort::Throttled | Sort::Transient | Sort::Unreachable => Cause::Unavailable,
            Sort::Silent | Sort::NoRoute | Sort::Offline => Cause::Unavailable,
            Sort::Denied => Cause::Denied,
            Sort::Expired | Sort::Rejected => Cause::Credentials,
            Sort::Refused | Sort::WrongClock => Cause::Other,
        };
        self.problem_of(cause)
    }

    /// The same for a listing, where a service that cannot be asked from here differs from one that fails.
    pub fn listing_problem(&self) -> Problem {
        if self.sort == Sort::NoRoute || self.is(&["InvalidAction", "UnsupportedOperation"]) {
            self.problem_of(Cause::Unsupported)
        } else {
            self.problem()
        }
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

    /// What it means for a call that changes one resource of this kind.
    pub fn outcome(&self, spec: &Spec) -> Outcome {
        if spec.gone.iter().any(|code| code.eq_ignore_ascii_case(&self.code)) {
            Outcome::Done
        } else if self.is(spec.in_use) || self.is_not_found() {
            // Where something else was not found, AWS is behind, and only a listing tells whether this one is left.
            Outcome::InUse(self.problem_of(Cause::InUse))
        } else {
            self.failure()
        }
    }

    /// What it means where no code says anything of the resource: whether the call is worth repeating.
    pub fn failure(&self) -> Outcome {
        match self.sort {
            Sort::Throttled | Sort::Transient | Sort::Unreachable => Outcome::Again(self.problem()),
            Sort::Expired | Sort::Rejected | Sort::WrongClock | Sort::Offline => Outcome::Fatal(self.problem()),
            Sort::Denied | Sort::Refused | Sort::Silent | Sort::NoRoute => Outcome::Final(self.problem()),
        }
    }
}

impl BatchError for Fault {
    fn concerns_an_item(&self) -> bool {
        matches!(self.sort, Sort::Refused | Sort::Denied)
    }

    fn mentions(&self, id: &str) -> bool {
        self.message.contains(id)
    }
}

fn sort_of(code: &str, message: &str) -> Sort {
    match code {
        "RequestTimeTooSkewed" | "RequestInTheFuture" => Sort::WrongClock,
        _ if ["Signature expired", "Signature not yet current"].iter().any(|words| message.contains(words)) => {
            Sort::WrongClock
        }
        "RequestLimitExceeded"
        | "RequestResourceCountExceeded"
        | "SlowDown"
        | "TooManyRequestsException"
        | "PriorRequestNotComplete" => Sort::Throttled,
        _ if code.contains("Throttl") => Sort::Throttled,
        "InternalError"
        | "InternalFailure"
        | "ServiceUnavailable"
        | "Unavailable"
        | "RequestTimeout"
        | "RequestTimeoutException"
        | "ServerInternal"
        | "ConcurrentModification"
        | "ConcurrentTagAccess"
        | "EntityTemporarilyUnmodifiable"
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
    use crate::ec2::{address, interface};

    #[test]
    fn a_signature_error_does_not_quote_the_request() {
        let message = "The signature does not match.\n\nThe Canonical String was 'x-amz-security-token:SECRET'";
        let problem = Fault::reported("sts:GetCallerIdentity", "SignatureDoesNotMatch", message).problem();
        assert_eq!(problem.cause, Cause::Credentials);
        assert!(!problem.message.contains("SECRET"));
    }

    #[test]
    fn a_code_means_what_its_kind_says() {
        let outcome = |code, spec| Fault::reported("ec2:ReleaseAddress", code, "No.").outcome(spec);
        assert!(matches!(outcome("AuthFailure", &address::SPEC), Outcome::InUse(_)));
        assert!(matches!(outcome("AuthFailure", &interface::SPEC), Outcome::Final(_)));
        assert!(matches!(outcome("InvalidNetworkInterfaceID.NotFound", &address::SPEC), Outcome::InUse(_)));
        assert_eq!(outcome("InvalidNetworkInterfaceID.NotFound", &interface::SPEC), Outcome::Done);
        assert!(matches!(outcome("ConcurrentTagAccess", &address::SPEC), Outcome::Again(_)));
    }

    #[test]
    fn a_wrong_clock_is_not_blamed_on_the_credentials() {
        for (code, message) in [
            ("SignatureDoesNotMatch", "Signature not yet current: 20260821T140500Z is still later than ..."),
            ("InvalidSignatureException", "Signature expired: 20260821T140500Z is now earlier than ..."),
            ("RequestTimeTooSkewed", "The difference between the request time and the current time is too large."),
        ] {
            let problem = Fault::reported("sts:GetCallerIdentity", code, message).problem();
            assert!(problem.cause == Cause::Other && problem.remedy.unwrap().contains("clock"), "{code}");
        }
    }
}
