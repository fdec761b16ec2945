//! When a run must stop, finished or not.

use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::model::{Abort, Stop};

/// A deadline, and the request to stop that a signal makes.
#[derive(Clone)]
pub struct Limits {
    pub deadline: Instant,
    pub cancel: CancellationToken,
}

impl Limits {
    /// Waits until either is reached.
    pub async fn reached(&self) -> Stop {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Stop::Interrupted,
            () = sleep_until(self.deadline) => Stop::Deadline,
        }
    }

    pub fn is_reached(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() >= self.deadline
    }

    /// Runs something that deletes nothing, unless a limit is reached first.
    pub async fn within<T>(&self, work: impl Future<Output = T>) -> Result<T, Abort> {
        tokio::select! {
            biased;
            stop = self.reached() => Err(if stop == Stop::Interrupted { Abort::Interrupted } else { Abort::TimedOut }),
            result = work => Ok(result),
        }
    }
}
