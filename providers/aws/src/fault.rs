//! Classifies a failed call, and puts it into words for the engine.

use std::error::Error;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use tagsweep_api::{Cause, Outcome, Problem};
use tagsweep_kit::batch::BatchError;
use tagsweep_kit::http::causes;

use crate::call::Call;
use crate::handler::ResourceType;

/// The result of a call to AWS.
pub type Result<T = ()> = std::result::Result<T, Fault>;

/// What a failure means for the call as such.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// AWS wants fewer calls.
    Throttled,
    /// A server error, or a reply that was cut short.
    Transient,
    /// The connection failed, or something other than AWS answered.
    Unreachable,
    /// The request was sent, and no reply came in time.
    TimedOut,
    /// The endpoint has never answered.
    NoRoute,
    /// No endpoint of the account answers any more.
    Offline,
    /// The credentials lack a permission.
    Denied,
    /// The credentials were good, and renewing them may help.
    ExpiredCredentials,
    /// No credentials could be had, or AWS does not know them.
    BadCredentials,
    /// AWS does not accept the time in the signature.
    WrongClock,
    /// An answer about the resource itself. What it means depends on the call.
    Refused,
}

/// A failed call, or a failed item of one. It holds no secret.
#[derive(Clone, Debug)]
pub struct Fault {
    pub category: Category,
    /// The IAM action of the call, such as `ec2:DeleteVpc`.
    pub action: String,
    /// AWS's error code. Empty when there was no reply from AWS.
    pub code: String,
    pub message: String,
    /// What to do about it, where the category alone does not tell.
    pub remedy: Option<String>,
}

impl Fault {
    /// A failure that AWS reported, as an error or as an item inside a 200.
    pub fn reported(action: impl Into<String>, code: &str, message: &str) -> Fault {
        let code = code.strip_prefix("Client.").unwrap_or(code);
        let category = categorize(code, message);
        // A complaint about a signature goes on to quote the request, session token and all.
        let message = match category {
            Category::BadCredentials | Category::WrongClock => message.lines().next().unwrap_or_default(),
            _ => message.split(" Encoded authorization failure message").next().unwrap_or_default(),
        };
        let remedy = (category == Category::WrongClock)
            .then(|| "This machine's clock is wrong. Set it, then run this command again.".to_owned());
        Fault { category, action: action.into(), code: code.to_owned(), message: message.to_owned(), remedy }
    }

    /// A failure that has no error code from AWS.
    pub fn without_reply(category: Category, action: impl Into<String>, message: impl Into<String>) -> Fault {
        Fault { category, action: action.into(), code: String::new(), message: message.into(), remedy: None }
    }

    /// Classifies the SDK's error by its code or, where it has none, by the HTTP status.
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
                Fault::without_reply(Category::Transient, action, "the reply was cut off, or did not come from AWS")
            }
            (SdkError::ServiceError(_), code) => {
                let code = code.map_or_else(|| format!("HTTP {status}"), str::to_owned);
                let mut fault = Fault::reported(action, &code, error.message().unwrap_or_default());
                fault.category = match (fault.category, status) {
                    (Category::Refused, 429) => Category::Throttled,
                    (Category::Refused, 408 | 500 | 502..=599) => Category::Transient,
                    (category, _) => category,
                };
                fault
            }
            (SdkError::ResponseError(_), _) => Fault::without_reply(Category::Transient, action, causes(error)),
            (SdkError::ConstructionFailure(_), _) => Fault::without_reply(Category::Refused, action, causes(error)),
            _ => Fault::connection_failed(call, &causes(error)),
        }
    }

    /// `causes` is in the words of the HTTP and TLS libraries, which alone tell of a certificate that is not trusted.
    fn connection_failed(call: Call<'_>, causes: &str) -> Fault {
        let fault = Fault::unreachable(call, causes);
        if !causes.contains("certificate") {
            return fault;
        }
        let remedy = "If a proxy or the endpoint uses a private CA, name its PEM file in AWS_CA_BUNDLE.";
        Fault { remedy: Some(remedy.into()), ..fault }
    }

    /// A call that AWS did not answer.
    pub fn unreachable(call: Call<'_>, why: &str) -> Fault {
        let remedy = "Check the network, the region's name, HTTPS_PROXY, and any endpoint that you configured.";
        let message = format!("no answer from {}: {why}", call.endpoint.description);
        Fault { remedy: Some(remedy.into()), ..Fault::without_reply(Category::Unreachable, call.action(), message) }
    }

    /// Whether AWS's error code is one of these.
    pub fn has_code(&self, codes: &[&str]) -> bool {
        codes.contains(&self.code.as_str())
    }

    /// Whether AWS says that something does not exist. It need not be the thing that the call names.
    pub fn is_not_found(&self) -> bool {
        self.category == Category::Refused && (self.code.ends_with("NotFound") || self.code.starts_with("NoSuch"))
    }

    /// Whether the call is denied, refused or has no route, and so will fail every time.
    pub fn will_recur(&self) -> bool {
        matches!(self.category, Category::Denied | Category::Refused | Category::NoRoute)
    }

    /// Whether these credentials, or this network, cannot make the call at all.
    pub fn is_out_of_reach(&self) -> bool {
        matches!(self.listing_problem().cause, Cause::Denied | Cause::Unsupported)
    }

    /// The failure as the engine shows it.
    pub fn problem(&self) -> Problem {
        let cause = match self.category {
            Category::Throttled | Category::Transient | Category::Unreachable => Cause::Unavailable,
            Category::TimedOut | Category::NoRoute | Category::Offline => Cause::Unavailable,
            Category::Denied => Cause::Denied,
            Category::ExpiredCredentials | Category::BadCredentials => Cause::Credentials,
            Category::Refused | Category::WrongClock => Cause::Other,
        };
        self.problem_of(cause)
    }

    /// The same for a listing, where a service that cannot be asked from here differs from one that fails.
    pub fn listing_problem(&self) -> Problem {
        if self.category == Category::NoRoute || self.has_code(&["InvalidAction", "UnsupportedOperation"]) {
            self.problem_of(Cause::Unsupported)
        } else {
            self.problem()
        }
    }

    /// The same where the caller knows the cause better than the category tells.
    pub fn problem_of(&self, cause: Cause) -> Problem {
        let Fault { action, code, message, .. } = self;
        let message = match self.category {
            _ if code.is_empty() && action.is_empty() => message.clone(),
            _ if code.is_empty() => format!("{action}: {message}"),
            Category::Denied => format!("{action} was denied: {message}"),
            _ if message.is_empty() => format!("{action} failed with {code}"),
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
    pub fn outcome(&self, resource_type: &ResourceType) -> Outcome {
        if resource_type.gone_codes.iter().any(|code| code.eq_ignore_ascii_case(&self.code)) {
            Outcome::Done
        } else if self.has_code(resource_type.in_use_codes) || self.is_not_found() {
            // Where something else was not found, AWS is behind, and only a listing tells whether this one is left.
            Outcome::InUse(self.problem_of(Cause::InUse))
        } else {
            self.failure()
        }
    }

    /// What it means where no code says anything of the resource: whether the call is worth repeating.
    pub fn failure(&self) -> Outcome {
        match self.category {
            Category::Throttled | Category::Transient | Category::Unreachable => Outcome::Again(self.problem()),
            Category::ExpiredCredentials | Category::BadCredentials | Category::WrongClock | Category::Offline => {
                Outcome::Fatal(self.problem())
            }
            Category::Denied | Category::Refused | Category::TimedOut | Category::NoRoute => {
                Outcome::Final(self.problem())
            }
        }
    }
}

impl BatchError for Fault {
    fn concerns_an_item(&self) -> bool {
        matches!(self.category, Category::Refused | Category::Denied)
    }

    fn mentions(&self, id: &str) -> bool {
        self.message.contains(id)
    }
}

fn categorize(code: &str, message: &str) -> Category {
    match code {
        "RequestTimeTooSkewed" | "RequestInTheFuture" => Category::WrongClock,
        _ if ["Signature expired", "Signature not yet current"].iter().any(|words| message.contains(words)) => {
            Category::WrongClock
        }
        "RequestLimitExceeded"
        | "RequestResourceCountExceeded"
        | "SlowDown"
        | "TooManyRequestsException"
        | "TooManyUpdates"
        | "PriorRequestNotComplete" => Category::Throttled,
        _ if code.contains("Throttl") => Category::Throttled,
        "InternalError"
        | "InternalFailure"
        | "ServiceUnavailable"
        | "Unavailable"
        | "RequestTimeout"
        | "RequestTimeoutException"
        | "ServerInternal"
        | "ConcurrentModification"
        | "ConcurrentModificationException"
        | "ConcurrentTagAccess"
        | "EntityTemporarilyUnmodifiable"
        | "ResourceContention"
        | "OperationAborted"
        | "OperationAbortedException"
        | "DependencyTimeout" => Category::Transient,
        "UnauthorizedOperation" | "AccessDenied" | "AccessDeniedException" | "OptInRequired" | "AllAccessDisabled" => {
            Category::Denied
        }
        "ExpiredToken" | "ExpiredTokenException" | "RequestExpired" => Category::ExpiredCredentials,
        "InvalidClientTokenId" | "InvalidAccessKeyId" | "UnrecognizedClientException" | "InvalidToken" => {
            Category::BadCredentials
        }
        _ if code.contains("Signature") => Category::BadCredentials,
        // EC2 also says AuthFailure about a resource that another service holds.
        "AuthFailure" if message.contains("credentials") => Category::BadCredentials,
        _ => Category::Refused,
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
        let outcome = |code, resource_type| Fault::reported("ec2:ReleaseAddress", code, "No.").outcome(resource_type);
        assert!(matches!(outcome("AuthFailure", &address::TYPE), Outcome::InUse(_)));
        assert!(matches!(outcome("AuthFailure", &interface::TYPE), Outcome::Final(_)));
        assert!(matches!(outcome("InvalidNetworkInterfaceID.NotFound", &address::TYPE), Outcome::InUse(_)));
        assert_eq!(outcome("InvalidNetworkInterfaceID.NotFound", &interface::TYPE), Outcome::Done);
        assert!(matches!(outcome("ConcurrentTagAccess", &address::TYPE), Outcome::Again(_)));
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
