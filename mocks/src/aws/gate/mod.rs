//! How AWS takes a call: who made it, what it counts against, and the words in which it fails.

mod access;
pub(crate) mod limits;

use std::time::Duration;

use bytes::Bytes;

pub(crate) use access::Session;

use crate::aws::wire::{Failure, Outcome, Reply, Request, Service, encode};
use crate::aws::{Call, World, services};
use crate::common::{Charge, Core, Simulated, Wire};

/// Who signed a call.
#[derive(Clone, Debug)]
pub struct Caller {
    /// Empty when the request is not signed.
    pub access_key: String,
}

impl Simulated for World {
    type Service = Service;
    type Caller = Caller;
    type Request = Request;
    type Reply = Reply;

    fn core(&self) -> &Core<Self> {
        &self.core
    }

    fn core_mut(&mut self) -> &mut Core<Self> {
        &mut self.core
    }

    fn round_trip(&self, request: &Request) -> Duration {
        let latency = &self.config.latency;
        match request.action.as_str() {
            "GetAccountAuthorizationDetails" => latency.iam_bulk,
            _ if request.is_write() => latency.write,
            _ => latency.read,
        }
    }

    fn receive(&mut self, request: &mut Request) -> Call {
        let account = self.account_of(&request.access_key).unwrap_or_default();
        request.place = self.place(&account, &request.region);
        let caller = Caller { access_key: request.access_key.clone() };
        Call {
            account,
            region: request.region.clone(),
            permissions: access::permissions(request),
            resources: access::resources(request),
            write: request.is_write(),
            ..Call::new(caller, request.service, &request.action)
        }
    }

    fn authenticate(&self, request: &Request, call: &Call) -> Outcome<()> {
        self.check_credentials(call, &request.host)
    }

    fn charges(&self, request: &Request) -> Vec<Charge> {
        limits::charges(&self.config.limits, request)
    }

    fn authorize(&self, call: &Call) -> Outcome<()> {
        self.check_permissions(call)
    }

    fn perform(&mut self, request: &Request) -> Outcome {
        services::dispatch(self, request)
    }

    fn throttling(service: Service) -> Failure {
        match service {
            Service::Ec2 => Failure::new("RequestLimitExceeded", "Request limit exceeded.").status(503),
            Service::S3 => Failure::new("SlowDown", "Please reduce your request rate.").status(503),
            Service::Tagging => Failure::new("ThrottledException", "Rate exceeded"),
            Service::Efs | Service::Eks => Failure::new("ThrottlingException", "Rate exceeded").status(429),
            Service::Sqs => Failure::new("RequestThrottled", "Request is throttled.").status(403),
            _ if service.is_json_rpc() => Failure::new("ThrottlingException", "Rate exceeded"),
            _ => Failure::new("Throttling", "Rate exceeded"),
        }
    }

    fn server_error(service: Service) -> Failure {
        let code = match service {
            Service::Ec2 | Service::S3 => "InternalError",
            Service::Iam => "ServiceFailure",
            Service::Efs | Service::Ssm => "InternalServerError",
            Service::EventBridge => "InternalException",
            Service::SecretsManager => "InternalServiceError",
            Service::Logs => "ServiceUnavailableException",
            Service::Kms => "KMSInternalException",
            Service::Eks => "ServerException",
            Service::Tagging => "InternalServiceException",
            _ => "InternalFailure",
        };
        Failure::new(code, "An internal error has occurred").status(500)
    }
}

impl Wire for World {
    fn decode(request: &http::Request<Bytes>) -> Request {
        Request::parse(request)
    }

    fn encode(request: &Request, outcome: Outcome) -> http::Response<String> {
        encode(request, outcome)
    }
}
