//! Which platform's checks apply to a value, in a file whose accounts may be on several platforms.
//!
//! Serde has no way to hand a value's reader an argument, so the platforms are set for the thread while a file is read.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer};
use tagsweep_api::Conventions;

use crate::platforms::{self, LeftOut};

thread_local! {
    static IN_FORCE: RefCell<Option<InForce>> = const { RefCell::new(None) };
}

/// The platforms that a file may name.
#[derive(Clone)]
pub struct Platforms {
    /// That of an account which names none.
    pub default: &'static dyn Conventions,
    pub all: Vec<&'static dyn Conventions>,
    /// False if neither the user nor the build chose `default`, so that every account must name its platform.
    pub has_default: bool,
}

impl Platforms {
    /// Those that the program is built with.
    pub fn built_in() -> Platforms {
        Platforms { all: platforms::conventions(), ..Platforms::default_only() }
    }

    /// For a reader that has no place for an account's platform.
    pub fn default_only() -> Platforms {
        let default = platforms::default_conventions();
        Platforms { default, all: vec![default], has_default: platforms::has_default() }
    }

    pub fn named(&self, text: &str) -> Result<&'static dyn Conventions, String> {
        if let Some(left_out) = LeftOut::named(text) {
            return Err(left_out.predicate());
        }
        let found = self.all.iter().find(|platform| platform.name().eq_ignore_ascii_case(text.trim()));
        let names = || self.all.iter().map(|platform| platform.name()).collect::<Vec<_>>().join(", ");
        found.copied().ok_or_else(|| format!("is not one of {}", names()))
    }

    /// All of them. The default comes first, so that its error is the one that is shown.
    pub fn default_first(&self) -> Vec<&'static dyn Conventions> {
        let others = self.all.iter().copied().filter(|platform| platform.name() != self.default.name());
        [self.default].into_iter().chain(others).collect()
    }
}

/// The value that the first platform to accept it gives, or else the first platform's error.
pub fn on_any<T>(
    platforms: &[&'static dyn Conventions],
    check: impl Fn(&'static dyn Conventions) -> Result<T, String>,
) -> Result<T, String> {
    let accepted = platforms.iter().find_map(|platform| check(*platform).ok());
    accepted.map_or_else(|| check(platforms[0]), Ok)
}

/// A first reading of a file, which takes only each account's platform. That key may follow those that depend on it.
#[derive(serde::Deserialize)]
pub struct Outline {
    accounts: Option<Vec<AccountOutline>>,
}

impl Outline {
    /// The first platform that an account names and this build lacks. Its values would fail another's checks.
    pub fn left_out(&self) -> Option<LeftOut> {
        self.accounts.iter().flatten().find_map(|account| LeftOut::named(account.platform.as_ref()?))
    }

    /// Whether it lists no account, or one that names no platform.
    pub fn needs_default(&self) -> bool {
        self.accounts.as_ref().is_none_or(|accounts| accounts.iter().any(|account| account.platform.is_none()))
    }
}

/// One account in that reading.
#[derive(serde::Deserialize)]
struct AccountOutline {
    platform: Option<String>,
}

/// What holds for the values that are being read now.
#[derive(Clone)]
struct InForce {
    platforms: Platforms,
    /// A value must be right on one of these. It is never empty.
    valid_on: Vec<&'static dyn Conventions>,
    /// In the file's order. `None` where the file does not tell.
    of_accounts: Vec<Option<&'static dyn Conventions>>,
}

/// Runs the reader of a whole file. A value outside the accounts must be right on the platform of one of them.
///
/// With no outline the file has an error, and any platform will do, so that the reader comes as far as that error.
pub fn reading<T>(platforms: &Platforms, outline: Option<Outline>, read: impl FnOnce() -> T) -> T {
    let platform_of = |account: &AccountOutline| match &account.platform {
        Some(name) => platforms.named(name).ok(),
        None => Some(platforms.default),
    };
    let of_accounts: Vec<_> =
        outline.iter().flat_map(|outline| outline.accounts.iter().flatten()).map(platform_of).collect();
    let is_used = |platform: &&dyn Conventions| match &outline {
        None => true,
        Some(_) if of_accounts.is_empty() => platform.name() == platforms.default.name(),
        Some(_) => of_accounts.iter().any(|own| own.is_none_or(|own| own.name() == platform.name())),
    };
    let valid_on = platforms.default_first().into_iter().filter(is_used).collect();
    with(InForce { platforms: platforms.clone(), valid_on, of_accounts }, read)
}

/// Checks a value that is being read.
pub fn check<T>(check: impl Fn(&'static dyn Conventions) -> Result<T, String>) -> Result<T, String> {
    in_force(|in_force| on_any(&in_force.valid_on, check))
}

/// Checks a platform's name that is being read.
pub fn platform_named(text: &str) -> Result<&'static dyn Conventions, String> {
    in_force(|in_force| in_force.platforms.named(text))
}

fn with<T>(in_force: InForce, read: impl FnOnce() -> T) -> T {
    let outer = IN_FORCE.replace(Some(in_force));
    let result = read();
    IN_FORCE.set(outer);
    result
}

/// Outside `reading`, as when another program deserializes a config, the default platform's checks apply.
fn in_force<T>(read: impl FnOnce(&InForce) -> T) -> T {
    IN_FORCE.with_borrow(|in_force| match in_force {
        Some(in_force) => read(in_force),
        None => {
            let platforms = Platforms::default_only();
            read(&InForce { valid_on: vec![platforms.default], platforms, of_accounts: Vec::new() })
        }
    })
}

/// A list of accounts, each of which is read by the checks of its own platform.
#[derive(Clone)]
pub struct Accounts<T>(pub Vec<T>);

impl<T> Default for Accounts<T> {
    fn default() -> Accounts<T> {
        Accounts(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Accounts<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// Takes a list.
        struct Reader<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Reader<T> {
            type Value = Accounts<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a sequence")
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Accounts<T>, A::Error> {
                let mut accounts = Vec::new();
                while let Some(account) = with(for_account(accounts.len()), || list.next_element())? {
                    accounts.push(account);
                }
                Ok(Accounts(accounts))
            }
        }

        deserializer.deserialize_seq(Reader(PhantomData))
    }
}

fn for_account(position: usize) -> InForce {
    in_force(|file| {
        let own = file.of_accounts.get(position).copied().flatten();
        let valid_on = own.map_or_else(|| file.valid_on.clone(), |own| vec![own]);
        InForce { platforms: file.platforms.clone(), valid_on, of_accounts: Vec::new() }
    })
}
