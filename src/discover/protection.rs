//! Reads which resources are protected against deletion, for a plan. A real destroy learns it from the refusals.

use std::collections::HashMap;
use std::sync::Arc;

use futures::{StreamExt, stream};
use tagsweep_api::{Id, Problem, Provider, Resource, State};

/// Reads in flight at once for one caller.
const AT_ONCE: usize = 32;

/// What was learnt of one resource.
#[derive(Clone)]
enum Answer {
    Unprotected,
    /// With the name of the protection.
    Protected(&'static str),
    Failed(Box<Problem>),
}

/// The answer for each resource that was asked about.
#[derive(Default)]
pub struct Protections(HashMap<Id, Answer>);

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
                None | Some(Answer::Failed(_)) => ask_provider(provider, &resource).await,
                Some(answer) => answer.clone(),
            };
            (resource.id.clone(), answer)
        };
        Protections(stream::iter(present).map(ask).buffer_unordered(AT_ONCE).collect().await)
    }

    /// The protected resources, each with the name of its protection.
    pub fn protected(&self) -> impl Iterator<Item = (&Id, &'static str)> {
        self.0.iter().filter_map(|(id, answer)| match answer {
            Answer::Protected(protection) => Some((id, *protection)),
            _ => None,
        })
    }

    /// The resources that could not be asked about, in the order of their ids.
    pub fn failures(&self) -> Vec<(&Id, &Problem)> {
        let failures = self.0.iter().filter_map(|(id, answer)| match answer {
            Answer::Failed(problem) => Some((id, &**problem)),
            _ => None,
        });
        let mut failures: Vec<_> = failures.collect();
        failures.sort_by_key(|(id, _)| *id);
        failures
    }
}

async fn ask_provider(provider: &dyn Provider, resource: &Resource) -> Answer {
    match provider.protection(resource).await {
        Ok(None) => Answer::Unprotected,
        Ok(Some(protection)) => Answer::Protected(protection),
        Err(problem) => Answer::Failed(Box::new(problem)),
    }
}

impl FromIterator<Protections> for Protections {
    fn from_iter<T: IntoIterator<Item = Protections>>(parts: T) -> Protections {
        Protections(parts.into_iter().flat_map(|part| part.0).collect())
    }
}
