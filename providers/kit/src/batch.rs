//! Acts on many resources: in one call that a bad member must not spoil for the others, or in one call each.

use std::collections::HashMap;

use futures::future::join_all;
use futures::{StreamExt, TryStreamExt, stream};
use tagsweep_api::{Batch, Id};

/// How many calls `each` has under way at once.
const CONCURRENT_ITEMS: usize = 32;

/// What `isolate` must know of the error of a call that named several resources.
pub trait BatchError: Clone {
    /// Whether one of the resources can have caused it, so that the call may succeed without that one.
    fn concerns_an_item(&self) -> bool;

    /// Whether the cloud's message names this resource.
    fn mentions(&self, id: &str) -> bool;
}

/// Sends a batch, and again in smaller pieces, all at once, while one bad member can explain a failure.
///
/// `send` gives the failures that a successful reply lists, by id. There is one result for each member, in the
/// batch's order.
pub async fn isolate<Error, Reply>(batch: &Batch, send: impl Fn(Batch) -> Reply) -> Vec<Result<(), Error>>
where
    Error: BatchError,
    Reply: Future<Output = Result<Vec<(String, Error)>, Error>>,
{
    let mut errors = HashMap::new();
    let mut pieces = vec![batch.clone()];
    while !pieces.is_empty() {
        let sent = std::mem::take(&mut pieces);
        let replies = join_all(sent.iter().cloned().map(&send)).await;
        for (piece, reply) in sent.iter().zip(replies) {
            match reply {
                Ok(failed) => errors.extend(failed),
                Err(error) if piece.len() > 1 && error.concerns_an_item() => {
                    let mut suspects = piece.to_vec();
                    // A member that the error names alone need not be sent again to be refused again.
                    if let Some(culprit) = only_one_mentioned(piece, &error) {
                        suspects.retain(|resource| resource.id != *culprit);
                        errors.insert(culprit.to_string(), error);
                    }
                    pieces.extend(Batch::new(suspects).iter().flat_map(halves));
                }
                Err(error) => errors.extend(piece.ids().into_iter().map(|id| (id, error.clone()))),
            }
        }
    }
    batch.iter().map(|resource| errors.remove(&*resource.id).map_or(Ok(()), Err)).collect()
}

fn only_one_mentioned<'a>(batch: &'a Batch, error: &impl BatchError) -> Option<&'a Id> {
    let mut mentioned = batch.iter().map(|resource| &resource.id).filter(|id| error.mentions(id));
    let first = mentioned.next()?;
    mentioned.next().is_none().then_some(first)
}

fn halves(batch: &Batch) -> Vec<Batch> {
    batch.split(batch.len().div_ceil(2))
}

/// Makes a call for each item, some at a time, and stops at the first failure. The results come in any order.
pub async fn each<Item, T, Error, Reply>(items: Vec<Item>, call: impl FnMut(Item) -> Reply) -> Result<Vec<T>, Error>
where
    Reply: Future<Output = Result<T, Error>>,
{
    stream::iter(items).map(call).buffer_unordered(CONCURRENT_ITEMS).try_collect().await
}

#[cfg(test)]
mod tests {
    use std::cell::{Cell, RefCell};
    use std::sync::Arc;
    use std::time::Duration;

    use tagsweep_api::{Class, Kind, Resource};
    use tokio::time::{Instant, sleep};

    use super::*;

    static DISK: Kind = Kind::new("disk", "Storage", Class::Data);

    #[derive(Clone, Debug)]
    enum Error {
        /// With the ids that the message names.
        Refused(&'static str),
        Outage,
    }

    impl BatchError for Error {
        fn concerns_an_item(&self) -> bool {
            matches!(self, Error::Refused(_))
        }

        fn mentions(&self, id: &str) -> bool {
            matches!(self, Error::Refused(named) if named.contains(id))
        }
    }

    /// Sends the disks `a` to `h`, with a second for each call. Returns those that failed, and the calls.
    async fn send_disks(answer: impl Fn(&str) -> Result<Vec<(String, Error)>, Error>) -> (String, String) {
        let disks = ('a'..='h').map(|id| Arc::new(Resource::new(&DISK, id.to_string())));
        let batch = Batch::new(disks.collect()).unwrap();
        let calls = RefCell::new(Vec::new());
        let send = |piece: Batch| {
            let ids = piece.ids().concat();
            let reply = answer(&ids);
            calls.borrow_mut().push(ids);
            async {
                sleep(Duration::from_secs(1)).await;
                reply
            }
        };
        let results = isolate(&batch, send).await;
        let failed = ('a'..='h').zip(results).filter(|(_, result)| result.is_err()).map(|(id, _)| id);
        (failed.collect(), calls.into_inner().join(" "))
    }

    fn refusing_c(named: &'static str) -> impl Fn(&str) -> Result<Vec<(String, Error)>, Error> {
        move |ids| if ids.contains('c') { Err(Error::Refused(named)) } else { Ok(Vec::new()) }
    }

    #[tokio::test(start_paused = true)]
    async fn halves_are_sent_side_by_side_until_the_bad_member_is_alone() {
        let start = Instant::now();
        assert_eq!(send_disks(refusing_c("")).await, ("c".into(), "abcdefgh abcd efgh ab cd c d".into()));
        assert_eq!(start.elapsed().as_secs(), 4);
    }

    #[tokio::test(start_paused = true)]
    async fn a_member_is_blamed_at_once_only_if_the_error_names_no_other() {
        assert_eq!(send_disks(refusing_c("c")).await, ("c".into(), "abcdefgh abde fgh".into()));
        assert_eq!(send_disks(refusing_c("ch")).await, ("c".into(), "abcdefgh abcd efgh ab d".into()));
    }

    #[tokio::test(start_paused = true)]
    async fn a_failure_of_the_call_itself_is_every_members() {
        assert_eq!(send_disks(|_| Err(Error::Outage)).await, ("abcdefgh".into(), "abcdefgh".into()));
    }

    #[tokio::test(start_paused = true)]
    async fn failures_inside_a_successful_reply_are_not_sent_again() {
        let answer = |_: &str| Ok(vec![("e".to_owned(), Error::Refused(""))]);
        assert_eq!(send_disks(answer).await, ("e".into(), "abcdefgh".into()));
    }

    #[tokio::test(start_paused = true)]
    async fn each_limits_the_calls_under_way_and_stops_at_a_failure() {
        let started = Cell::new(0);
        let call = |item: u32| {
            started.set(started.get() + 1);
            async move {
                sleep(Duration::from_secs(1)).await;
                if item == 0 { Err("refused") } else { Ok(item) }
            }
        };
        let start = Instant::now();
        assert_eq!(each((1..=96).collect(), call).await.map(|results| results.len()), Ok(96));
        assert_eq!(start.elapsed().as_secs(), 3);

        started.set(0);
        assert_eq!(each((0..1000).collect(), call).await, Err("refused"));
        assert!(started.get() < 2 * CONCURRENT_ITEMS);
    }
}
