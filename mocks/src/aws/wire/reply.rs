//! Puts results and errors into each protocol's envelope.

use http::Response;
use serde_json::{Value, json};

use super::{Failure, Request, Service, Xml, xml};

const REQUEST_ID: &str = "00000000-0000-4000-8000-000000000000";

/// How a call, or a step of one, ends.
pub(crate) type Outcome<T = Reply> = Result<T, Failure>;

/// The result of a call, before it is put into its envelope.
pub enum Reply {
    /// The members of a query service's result, or a REST service's whole document.
    Xml(Xml),
    /// A whole document, and the ETag of what it describes.
    Versioned(Xml, String),
    Json(Value),
    Empty,
}

impl Reply {
    pub(crate) fn document(root: &str, inner: Xml) -> Self {
        Self::Xml(xml![].node(root, inner))
    }
}

/// The failure of an action that the simulator does not know, and so that no client of ours may send.
pub(crate) fn unknown_action(action: &str) -> Failure {
    Failure::violation("InvalidAction", format!("The action {action} is not valid for this web service."))
}

pub(crate) fn encode(request: &Request, outcome: Outcome) -> Response<String> {
    let Request { service, action, .. } = request;
    let mut response = Response::builder().header("x-amzn-requestid", REQUEST_ID);
    let (status, body) = match outcome {
        Ok(Reply::Json(value)) => (200, value.to_string()),
        Ok(Reply::Xml(inner)) => (200, envelope(*service, action, inner).0),
        Ok(Reply::Versioned(document, etag)) => {
            response = response.header("etag", etag);
            (200, document.0)
        }
        Ok(Reply::Empty) if service.is_json_rpc() => (200, "{}".into()),
        Ok(Reply::Empty) if *service == Service::CloudFront => (204, String::new()),
        Ok(Reply::Empty) if action == "UntagResource" || action == "TagResource" => (200, String::new()),
        Ok(Reply::Empty) if matches!(service, Service::S3 | Service::Efs) => (204, String::new()),
        Ok(Reply::Empty) if *service == Service::Ec2 => (200, envelope(*service, action, xml!["return" => true]).0),
        Ok(Reply::Empty) => (200, envelope(*service, action, xml![]).0),
        // SQS was once a query service, and still gives the code from that time in a header.
        Err(failure) if *service == Service::Sqs => {
            let party = if failure.status < 500 { "Sender" } else { "Receiver" };
            response = response.header("x-amzn-query-error", format!("{};{party}", failure.code));
            (failure.status, error_body(*service, &failure))
        }
        Err(failure) => {
            response = response.header("x-amzn-errortype", failure.code);
            (failure.status, error_body(*service, &failure))
        }
    };
    let content_type = match service {
        Service::Efs | Service::Eks => "application/json",
        Service::Sqs => "application/x-amz-json-1.0",
        _ if service.is_json_rpc() => "application/x-amz-json-1.1",
        _ => "text/xml",
    };
    response.status(status).header("content-type", content_type).body(body).expect("the head is made of constants")
}

fn envelope(service: Service, action: &str, inner: Xml) -> Xml {
    let inner = match service {
        Service::S3 | Service::Route53 | Service::CloudFront => return inner,
        Service::Ec2 => inner.text("requestId", REQUEST_ID),
        _ => xml![].node(&format!("{action}Result"), inner).node("ResponseMetadata", xml!["RequestId" => REQUEST_ID]),
    };
    xml![].node(&format!("{action}Response"), inner)
}

fn error_body(service: Service, Failure { code, message, .. }: &Failure) -> String {
    let error = xml!["Code" => code, "Message" => message];
    match service {
        Service::Efs => json!({ "ErrorCode": code, "Message": message }).to_string(),
        Service::Tagging => json!({ "__type": code, "Message": message }).to_string(),
        Service::Sqs => json!({ "__type": sqs_error_type(code), "message": message }).to_string(),
        Service::Eks => json!({ "message": message }).to_string(),
        _ if service.is_json_rpc() => json!({ "__type": code, "message": message }).to_string(),
        Service::S3 => xml![].node("Error", error).0,
        Service::Ec2 => xml![].node("Response", xml![].list("Errors", "Error", [error])).0,
        _ => xml![].node("ErrorResponse", xml![].node("Error", error)).0,
    }
}

/// The name that SQS's JSON protocol has for an error code.
fn sqs_error_type(code: &str) -> String {
    match code {
        "AWS.SimpleQueueService.NonExistentQueue" => "com.amazonaws.sqs#QueueDoesNotExist".into(),
        "AccessDenied" => "com.amazon.coral.service#AccessDeniedException".into(),
        _ => format!("com.amazonaws.sqs#{code}"),
    }
}
