//! Reads which resources are protected against deletion, for a plan. A real destroy learns it from the refusals.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use tagsweep_api::{Id, Problem, Provider, Resource, State};

/// Reads in flight at once for one caller.
const AT_ONCE: usize = 32;

/// The answer for each resource that was asked about: its protection, if it has any.
#[derive(Default)]
pub struct Protections(HashMap<Id, Result<Option<&'static str>, Box<Problem>>>);

impl Protections {
    /// Asks about each resource, except where `known` has the answer.
    pub async fn read<'a>(
        provider: &dyn Provider,
        resources: impl Iterator<Item = &'a Arc<Resource>>,
        known: &Protections,
    ) -> Protections {
        let present: Vec<_> = resources.filter(|resource| resource.state != State::Going).cloned().collect();
        let ask = |resource: Arc<Resource>| async move {
            let answer = match known.0.get(&resource.id) {
                Some(Ok(protection)) => Ok(*protection),
                _ => provider.protection(&resource).await.map_err(Box::new),
            };
            (resource.id.clone(), answer)
        };
        Protections(stream::iter(present).map(ask).buffer_unordered(AT_ONCE).collect().await)
    }

    pub fn protected(&self) -> impl Iterator<Item = (&Id, &'static str)> {
        self.0.iter().filter_map(|(id, answer)| Some((id, (*answer.as_ref().ok()?)?)))
    }

    /// The resources that could not be asked about, in the order of their ids.
    pub fn failures(&self) -> Vec<(&Id, &Problem)> {
        let mut failures: Vec<_> = self.0.iter().filter_map(|(id, a)| Some((id, &**a.as_ref().err()?))).collect();
        failures.sort_by_key(|(id, _)| *id);
        failures
    }
}

impl FromIterator<Protections> for Protections {
    fn from_iter<T: IntoIterator<Item = Protections>>(parts: T) -> Protections {
        Protections(parts.into_iter().flat_map(|part| part.0).collect())
    }
}
