//! What a platform's users call things. Every message takes these words from here.

/// A platform's nouns, each in the singular and as it stands in the middle of a sentence.
///
/// Start from `Nouns::default()`, which is neutral, and set those that differ.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Nouns {
    /// The platform itself.
    pub cloud: &'static str,
    /// What a provider is connected to: an account, a project, a subscription.
    pub account: &'static str,
    /// A tag or a label.
    pub tag: &'static str,
    /// Tagged or labelled.
    pub tagged: &'static str,
    pub machine: &'static str,
    /// What a cluster's resources live in: a network, a resource group, a folder.
    pub container: &'static str,
    /// All that is global but for DNS, as it stands before "resources".
    pub global: &'static str,
    pub zone: &'static str,
    /// What DNS records point at.
    pub record_target: &'static str,
    /// What one does to be rid of a machine, as it begins a sentence.
    pub terminate: &'static str,
}

impl Default for Nouns {
    fn default() -> Nouns {
        Nouns {
            cloud: "the cloud",
            account: "account",
            tag: "tag",
            tagged: "tagged",
            machine: "machine",
            container: "network",
            global: "global",
            zone: "DNS zone",
            record_target: "address",
            terminate: "Delete",
        }
    }
}

/// The words of a platform's messages.
pub trait NounConventions {
    fn nouns(&self) -> Nouns;

    /// What people call this resource, with as much as tells it from the others.
    fn display_name(&self, resource: &crate::Resource) -> String {
        resource.label()
    }

    /// What this tag says, to follow "it is", where people do not know it as a key and a value.
    fn meaning_of_tag(&self, _key: &str, _value: &str) -> Option<String> {
        None
    }

    /// For how many days the delete of the kind with this name can be undone, if at all.
    fn days_to_restore(&self, _kind: &str) -> Option<u8> {
        None
    }

    /// What people call the kind with this name, in the singular. Flags and JSON go on using the name.
    fn kind_title(&self, kind: &str) -> String {
        kind.replace('-', " ")
    }
}
