//! What a failed call means, or a fault within a task, a result or a property.

use tagsweep_api::{Cause, Outcome, Problem};

use super::xml::{Element, ObjectRef};

/// The outcome of a call.
pub type Result<T = ()> = std::result::Result<T, Fault>;

/// Why a call failed, as far as it decides what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    NotFound,
    /// Something holds it, another task is at work on it, or it has changed since it was read.
    InUse,
    /// The virtual machine is off already, or still runs.
    PowerState,
    Denied,
    /// Any other answer that a repetition would get too.
    Refused,
    Throttled,
    /// A server error, or a reply that was cut short.
    Transient,
    /// The connection failed, or something other than a vCenter answered.
    Unreachable,
    /// Nothing vouches for the vCenter's certificate.
    Untrusted,
    TimedOut,
    /// The vCenter does not answer, or never has.
    Offline,
    SessionEnded,
    /// The user or the password is wrong.
    BadLogin,
}

/// A failure. It holds no secret.
#[derive(Clone, Debug)]
pub struct Fault {
    pub category: Category,
    /// What was called. Empty for a failure that is not a call's.
    pub action: String,
    pub message: String,
    /// The task that is at work on the object, if that is the cause.
    pub other_task: Option<Box<ObjectRef>>,
}

const GRANT: &str = "Grant the privilege, then run this command again. `tagsweep iam-policy --platform vsphere` prints all that are needed.";
const CHECK_NETWORK: &str = "Check the vCenter's name, the network and HTTPS_PROXY.";
const ADD_CA: &str = "Download /certs/download.zip from the vCenter, and set GOVC_TLS_CA_CERTS to the file in its folder lin whose name ends in .0. The vCenter must be named as its certificate names it. GOVC_INSECURE is not honoured.";
pub const GIVE_LOGIN: &str = "Correct the user and the password in metadata.json or, if it has none, set GOVC_URL to that vCenter, and GOVC_USERNAME and GOVC_PASSWORD.";

impl Fault {
    pub fn new(category: Category, action: &str, message: impl Into<String>) -> Fault {
        Fault { category, action: action.into(), message: message.into(), other_task: None }
    }

    /// For what is found to be in the way just before a change.
    pub fn in_use(message: impl Into<String>) -> Fault {
        Fault::new(Category::InUse, "", message)
    }

    /// For a reply that lacks what the API promises.
    pub fn incomplete(action: &str, what: &str) -> Fault {
        Fault::new(Category::Transient, action, format!("the reply has no {what}"))
    }

    /// `fault` is the element whose type names it, and `message` is vCenter's own text.
    pub fn of_detail(action: &str, fault: &Element, message: &str) -> Fault {
        let name = if fault.schema_type.is_empty() { fault.name.trim_end_matches("Fault") } else { &fault.schema_type };
        let message = if message.is_empty() { fault.text_at("reason") } else { message };
        let mut text = if message.is_empty() || message == name { name.into() } else { format!("{name}: {message}") };
        if let Some(privilege) = fault.at("privilegeId").filter(|privilege| !privilege.text.is_empty()) {
            text += &format!(" (it needs the privilege {})", privilege.text);
        }
        let other_task = fault.at("task").map(|task| Box::new(task.as_ref_to_object()));
        Fault { other_task, ..Fault::new(Category::of(name, message), action, text) }
    }

    /// For a `LocalizedMethodFault`, in which tasks, results and missing properties carry a fault.
    pub fn of_localized(action: &str, localized: &Element) -> Fault {
        Fault::of_detail(action, localized.at("fault").unwrap_or(localized), localized.text_at("localizedMessage"))
    }

    pub fn problem(&self) -> Problem {
        let message = match self.action.as_str() {
            "" => self.message.clone(),
            action => format!("{action}: {:.700}", self.message),
        };
        let (cause, remedy) = match self.category {
            Category::InUse | Category::PowerState => (Cause::InUse, None),
            Category::Denied => (Cause::Denied, Some(GRANT)),
            Category::NotFound | Category::Refused => (Cause::Other, None),
            Category::Untrusted => (Cause::Other, Some(ADD_CA)),
            Category::Throttled | Category::Transient | Category::TimedOut | Category::SessionEnded => {
                (Cause::Unavailable, None)
            }
            Category::Unreachable | Category::Offline => (Cause::Unavailable, Some(CHECK_NETWORK)),
            Category::BadLogin => (Cause::Credentials, Some(GIVE_LOGIN)),
        };
        Problem { cause, message, remedy: remedy.map(str::to_owned) }
    }

    /// What it means for the resource that a change was meant for.
    pub fn outcome(&self) -> Outcome {
        let problem = self.problem();
        match problem.cause {
            _ if self.category == Category::Offline => Outcome::Fatal(problem),
            Cause::Credentials => Outcome::Fatal(problem),
            Cause::InUse => Outcome::InUse(problem),
            Cause::Unavailable => Outcome::Again(problem),
            _ => Outcome::Final(problem),
        }
    }
}

/// For a change that leaves nothing to do if its object is gone.
pub fn unless_gone(changed: Result) -> Result {
    changed.or_else(|fault| if fault.category == Category::NotFound { Ok(()) } else { Err(fault) })
}

impl Category {
    fn of(name: &str, message: &str) -> Category {
        match name {
            "ManagedObjectNotFound" | "NotFound" | "CnsVolumeNotFoundFault" => Category::NotFound,
            "InvalidPowerState" => Category::PowerState,
            "TaskInProgress" | "VAppTaskInProgress" | "ConcurrentAccess" | "InvalidState" => Category::InUse,
            "ResourceInUse" | "PbmResourceInUse" | "FileLocked" => Category::InUse,
            "CnsFault" if message.contains("in use") || message.contains("attached") => Category::InUse,
            "NotAuthenticated" => Category::SessionEnded,
            "InvalidLogin" | "PasswordExpired" => Category::BadLogin,
            "NoPermission" | "SecurityError" => Category::Denied,
            "SystemError" | "HostCommunication" | "Timedout" | "RequestCanceled" | "DatabaseError" => {
                Category::Transient
            }
            _ => Category::Refused,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::xml::{group, value};
    use super::*;

    fn in_task(name: &str, fields: Vec<Element>) -> Fault {
        Fault::of_localized("Destroy_Task", &group("error", [group("fault", fields).typed(name)]))
    }

    #[test]
    fn a_denial_names_its_privilege() {
        let denied = in_task("NoPermission", vec![value("privilegeId", "Folder.Delete")]).problem();
        assert_eq!(denied.cause, Cause::Denied);
        assert_eq!(denied.message, "Destroy_Task: NoPermission (it needs the privilege Folder.Delete)");
    }

    #[test]
    fn only_a_missing_object_is_gone() {
        for (name, is_gone) in [("ManagedObjectNotFound", true), ("FileNotFound", false), ("CnsFault", false)] {
            assert_eq!(unless_gone(Err(in_task(name, Vec::new()))).is_ok(), is_gone, "{name}");
        }
        let held = in_task("CnsFault", vec![value("reason", "The resource 'volume' is in use.")]);
        assert!(matches!(held.outcome(), Outcome::InUse(_)));
    }
}
