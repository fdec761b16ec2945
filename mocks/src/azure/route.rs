//! What a method and a path ask for, and the permission that it needs.

use crate::azure::Kind;
use crate::azure::kind::{RESOURCES_VERSION, SUBSCRIPTIONS_VERSION, api_version};

/// One of Azure's APIs. All but the first two are behind ARM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Login,
    Graph,
    Resources,
    Compute,
    Network,
    Storage,
    Identity,
    Authorization,
    Other,
}

impl Service {
    fn of_namespace(namespace: &str) -> Service {
        match namespace.to_lowercase().as_str() {
            "microsoft.compute" => Service::Compute,
            "microsoft.network" => Service::Network,
            "microsoft.storage" => Service::Storage,
            "microsoft.managedidentity" => Service::Identity,
            "microsoft.authorization" => Service::Authorization,
            _ => Service::Other,
        }
    }
}

/// What a request asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verb {
    Token,
    /// A request to the metadata service for a managed identity's token.
    IdentityToken,
    ListSubscriptions,
    GetSubscription,
    ListLocations,
    GetProvider,
    /// What the caller's roles allow.
    ListPermissions,
    /// The resources of every type.
    ListResources,
    List,
    Get,
    Delete,
    PutSubnet,
    PatchMachine,
    GetTags,
    PatchTags,
    /// The URL in an `Azure-AsyncOperation` header.
    PollStatus,
    /// The URL in a `Location` header.
    PollLocation,
    Unknown,
}

/// A request's meaning.
pub(super) struct Route {
    pub service: Service,
    pub verb: Verb,
    pub action: String,
    pub permission: Option<String>,
    /// The one that ARM accepts here.
    pub api_version: Option<&'static str>,
    pub subscription: String,
    /// In lower case, the resource that it names or the scope that it lists.
    pub id: String,
    /// The ARM type that it is about.
    pub arm_type: String,
    pub kind: Kind,
}

impl Route {
    fn new(service: Service, verb: Verb, action: impl Into<String>, id: &[&str]) -> Self {
        Self {
            service,
            verb,
            action: action.into(),
            permission: None,
            api_version: None,
            subscription: String::new(),
            id: format!("/{}", id.join("/")).to_lowercase(),
            arm_type: String::new(),
            kind: Kind::Other,
        }
    }

    /// A call to ARM itself, which needs this action of `Microsoft.Resources`.
    fn to_arm(verb: Verb, action: &str, id: &[&str], permission: Option<&str>) -> Self {
        let is_about_subscriptions =
            matches!(verb, Verb::ListSubscriptions | Verb::GetSubscription | Verb::ListLocations);
        Self {
            permission: permission.map(|permission| format!("Microsoft.Resources/{permission}")),
            api_version: Some(if is_about_subscriptions { SUBSCRIPTIONS_VERSION } else { RESOURCES_VERSION }),
            ..Self::new(Service::Resources, verb, action, id)
        }
    }

    fn unknown(method: &str, path: &[&str]) -> Self {
        Self::new(Service::Other, Verb::Unknown, format!("{method} /{}", path.join("/")), path)
    }

    pub fn is_write(&self) -> bool {
        matches!(self.verb, Verb::Delete | Verb::PutSubnet | Verb::PatchMachine | Verb::PatchTags)
    }

    /// Whether its id is that of one resource.
    pub fn names_a_resource(&self) -> bool {
        self.is_write() || matches!(self.verb, Verb::Get | Verb::GetTags)
    }

    pub fn of(method: &str, path: &[&str]) -> Self {
        let lower: Vec<String> = path.iter().map(|segment| segment.to_lowercase()).collect();
        let lower: Vec<&str> = lower.iter().map(String::as_str).collect();
        let route = match (method, &lower[..]) {
            ("POST", [_, "oauth2", "v2.0", "token"]) => Some(Self::new(Service::Login, Verb::Token, "token", &[])),
            ("GET", ["metadata", "identity", "oauth2", "token"]) => {
                Some(Self::new(Service::Login, Verb::IdentityToken, "identityToken", &[]))
            }
            (_, ["v1.0", rest @ ..]) => graph(method, rest),
            ("GET", ["subscriptions"]) => Some(Self::to_arm(Verb::ListSubscriptions, "subscriptions.list", &[], None)),
            (_, ["subscriptions", subscription, ..]) => {
                let route = resource_manager(method, &lower).or_else(|| resource_provider(method, path, &lower));
                route.map(|route| Self { subscription: subscription.to_string(), ..route })
            }
            _ => None,
        };
        route.unwrap_or_else(|| Self::unknown(method, path))
    }
}

fn graph(method: &str, path: &[&str]) -> Option<Route> {
    let (kind, collection) = match *path.first()? {
        "applications" => (Kind::Application, "applications"),
        "serviceprincipals" => (Kind::ServicePrincipal, "servicePrincipals"),
        _ => return None,
    };
    let (verb, action, permission) = match (method, path.len()) {
        ("GET", 1) => (Verb::List, "list", "Application.Read.All"),
        ("GET", 2) => (Verb::Get, "get", "Application.Read.All"),
        ("DELETE", 2) => (Verb::Delete, "delete", "Application.ReadWrite.All"),
        _ => return None,
    };
    let route = Route::new(Service::Graph, verb, format!("{collection}.{action}"), path);
    Some(Route { kind, permission: Some(permission.into()), ..route })
}

/// The calls in a subscription that are the same for every type.
fn resource_manager(method: &str, path: &[&str]) -> Option<Route> {
    const READ_GROUPS: &str = "subscriptions/resourceGroups/read";
    let without_last = |count: usize| &path[..path.len() - count];
    let on_groups =
        |verb, action, id, permission| Route { kind: Kind::Group, ..Route::to_arm(verb, action, id, Some(permission)) };
    let poll = |verb| Route::new(Service::Resources, verb, "operations.get", path);
    Some(match (method, &path[2..]) {
        ("GET", []) => Route::to_arm(Verb::GetSubscription, "subscriptions.get", path, Some("subscriptions/read")),
        ("GET", ["locations"]) => {
            Route::to_arm(Verb::ListLocations, "locations.list", path, Some("subscriptions/locations/read"))
        }
        ("GET", ["providers", _]) => Route::to_arm(Verb::GetProvider, "providers.get", path, None),
        ("GET", ["providers", "microsoft.authorization", "permissions"]) => Route {
            permission: Some("Microsoft.Authorization/permissions/read".into()),
            api_version: Some("2022-04-01"),
            ..Route::new(Service::Authorization, Verb::ListPermissions, "permissions.list", without_last(3))
        },
        ("GET", ["resourcegroups"]) => on_groups(Verb::List, "resourceGroups.list", without_last(1), READ_GROUPS),
        ("GET", ["resourcegroups", _]) => on_groups(Verb::Get, "resourceGroups.get", path, READ_GROUPS),
        ("DELETE", ["resourcegroups", _]) => {
            on_groups(Verb::Delete, "resourceGroups.delete", path, "subscriptions/resourceGroups/delete")
        }
        ("GET", ["resources"]) => {
            Route::to_arm(Verb::ListResources, "resources.list", without_last(1), Some("subscriptions/resources/read"))
        }
        ("GET", ["resourcegroups", _, "resources"]) => {
            let permission = Some("subscriptions/resourceGroups/resources/read");
            Route::to_arm(Verb::ListResources, "resources.list", without_last(1), permission)
        }
        ("GET", ["providers", _, "locations", _, "operations", _]) => poll(Verb::PollStatus),
        ("GET", ["operationresults", _]) => poll(Verb::PollLocation),
        ("GET", [.., "providers", "microsoft.resources", "tags", "default"]) => {
            Route::to_arm(Verb::GetTags, "tags.get", without_last(4), Some("tags/read"))
        }
        ("PATCH", [.., "providers", "microsoft.resources", "tags", "default"]) => {
            Route::to_arm(Verb::PatchTags, "tags.patch", without_last(4), Some("tags/write"))
        }
        _ => return None,
    })
}

/// A path of the form `SCOPE/providers/NAMESPACE/TYPE[/NAME[/TYPE...]]`.
fn resource_provider(method: &str, path: &[&str], lower: &[&str]) -> Option<Route> {
    let start = (2..lower.len()).step_by(2).rfind(|&index| lower[index] == "providers")?;
    let (namespace, rest) = path[start + 1..].split_first().filter(|(_, rest)| !rest.is_empty())?;
    let types: Vec<&str> = rest.iter().copied().step_by(2).collect();
    let as_written = format!("{namespace}/{}", types.join("/"));
    let kind = Kind::of_type(&as_written);
    let arm_type = kind.arm_type().map_or(as_written, String::from);

    let is_a_collection = !rest.len().is_multiple_of(2);
    let scope = if rest.len() == 1 { &path[..start] } else { &path[..path.len() - 1] };
    let (verb, action, needs, id) = match (method, is_a_collection) {
        ("GET", true) => (Verb::List, "list", "read", scope),
        ("GET", false) => (Verb::Get, "get", "read", path),
        ("DELETE", false) => (Verb::Delete, "delete", "delete", path),
        ("PATCH", false) if kind == Kind::Machine => (Verb::PatchMachine, "patch", "write", path),
        ("PUT", false) if kind == Kind::Subnet => (Verb::PutSubnet, "put", "write", path),
        _ => return None,
    };
    let (collection, permission) = match (kind, arm_type.rsplit_once('/')?) {
        (Kind::PublicRecord, (_, last)) => ("recordsets", record_permission("dnszones", last, needs)),
        (Kind::PrivateRecord, (_, last)) => ("privateRecordsets", record_permission("privateDnsZones", last, needs)),
        (Kind::GalleryImage, _) => ("galleryImages", format!("{arm_type}/{needs}")),
        (_, (_, last)) => (last, format!("{arm_type}/{needs}")),
    };
    let route = Route::new(Service::of_namespace(namespace), verb, format!("{collection}.{action}"), id);
    Some(Route { permission: Some(permission), api_version: Some(api_version(&arm_type)), arm_type, kind, ..route })
}

fn record_permission(zones: &str, record_type: &str, needs: &str) -> String {
    let record_type = record_type.to_uppercase().replace("RECORDSETS", "recordsets");
    format!("Microsoft.Network/{zones}/{record_type}/{needs}")
}
