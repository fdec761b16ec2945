//! Limits how many whole regions the reaper lists at once. A listing is at its largest just before it is indexed, so
//! these limits lower the run's peak memory.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

const AT_ONCE_IN_AN_ACCOUNT: usize = 2;
/// More would only wait for each other's connections.
const AT_ONCE_IN_A_RUN: usize = 6;
/// A listing that takes longer than this goes on, but lets the next one start: its region may hang.
const LONGEST_TURN: Duration = Duration::from_secs(5);

/// The limit that all accounts of a run share, as its clones do.
#[derive(Clone, Debug)]
pub struct RunTurns(Arc<Semaphore>);

impl Default for RunTurns {
    fn default() -> RunTurns {
        RunTurns(Arc::new(Semaphore::new(AT_ONCE_IN_A_RUN)))
    }
}

/// The limits on one account's listings.
pub(super) struct AccountTurns {
    own: Semaphore,
    run: RunTurns,
}

impl AccountTurns {
    pub fn new(run: RunTurns) -> AccountTurns {
        AccountTurns { own: Semaphore::new(AT_ONCE_IN_AN_ACCOUNT), run }
    }

    /// Starts `listing` once both limits allow.
    pub async fn in_turn<T>(&self, listing: impl Future<Output = T>) -> T {
        let turn = (wait_for(&self.own).await, wait_for(&self.run.0).await);
        let mut listing = pin!(listing);
        if let Ok(listed) = timeout(LONGEST_TURN, &mut listing).await {
            return listed;
        }
        drop(turn);
        listing.await
    }
}

async fn wait_for(limit: &Semaphore) -> SemaphorePermit<'_> {
    limit.acquire().await.expect("it is never closed")
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use tokio::time::{Instant, sleep};

    use super::*;

    /// The second in which each listing starts, in order.
    async fn starts(accounts: usize, regions: usize, seconds_each: u64) -> Vec<u64> {
        let (run, began) = (RunTurns::default(), Instant::now());
        let accounts: Vec<_> = (0..accounts).map(|_| AccountTurns::new(run.clone())).collect();
        let listing = || async {
            let start = began.elapsed().as_secs();
            sleep(Duration::from_secs(seconds_each)).await;
            start
        };
        let all = accounts.iter().flat_map(|account| (0..regions).map(|_| account.in_turn(listing())));
        let mut starts = join_all(all).await;
        starts.sort();
        starts
    }

    #[tokio::test(start_paused = true)]
    async fn an_account_and_a_run_each_list_only_a_few_regions_at_once() {
        assert_eq!(starts(1, 5, 1).await, [0, 0, 1, 1, 2]);
        assert_eq!(starts(8, 1, 1).await, [0, 0, 0, 0, 0, 0, 1, 1]);
    }

    #[tokio::test(start_paused = true)]
    async fn a_region_that_hangs_holds_up_the_next_only_for_a_while() {
        assert_eq!(starts(1, 3, 3600).await, [0, 0, 5]);
    }
}
