//! Lets no destroy end a reprieve, unless a person has seen it or has said to ignore it.

use jiff::Timestamp;

use crate::model::{Abort, Extent, FoundReprieve, Ownership, Reprieve, Target, Warning};

/// Which reprieve a destroy may go against.
#[derive(Clone, Debug)]
pub enum Overrule {
    /// A plan is only shown, or `--ignore-keep` was given.
    Any,
    /// The one that a person saw before they said yes, if there was one.
    Only(Option<FoundReprieve>),
}

/// The reprieve that holds now. One whose end cannot be read is taken to hold.
pub fn reprieve_of(target: &Target, ownership: &Ownership, now: Timestamp) -> Option<FoundReprieve> {
    if target.extent != Extent::Whole {
        return None;
    }
    let own = ownership.decisions.values().filter(|decision| decision.verdict.is_the_clusters());
    let found = Reprieve::among(target.conventions(), own.map(|decision| &decision.resource)).transpose()?;
    Some(found).filter(|found| found.as_ref().map_or(true, |reprieve| reprieve.holds_at(now)))
}

pub fn check_reprieve(target: &Target, ownership: &Ownership, overrule: &Overrule) -> Result<Option<Warning>, Abort> {
    let Some(reprieve) = reprieve_of(target, ownership, Timestamp::now()) else { return Ok(None) };
    match overrule {
        Overrule::Only(seen) if seen.as_ref() != Some(&reprieve) => {
            Err(Abort::Reprieved { cluster: Box::new(target.identity.clone()), reprieve: Box::new(reprieve) })
        }
        _ => Ok(Some(Warning::Reprieved(Box::new(reprieve)))),
    }
}
