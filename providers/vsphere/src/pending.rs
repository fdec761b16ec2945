//! The tasks that are destroying virtual machines, which the engine asks after.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::join_all;
use tagsweep_api::{Batch, Id, Outcome, Resource};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::api::{Client, Task, unless_gone};

/// A poll is answered as soon as all its tasks have ended, or else after this long. The engine then asks again at once.
const LONGEST_POLL: Duration = Duration::from_millis(700);

/// By machine, what has become of the task that destroys it.
#[derive(Default)]
pub struct Pending(Mutex<HashMap<Id, watch::Receiver<Outcome>>>);

impl Pending {
    /// Waits for the task in the background, so that its place is free as soon as it ends. That only reads.
    pub fn watch(&self, machine: &Resource, client: Arc<Client>, task: Task) -> Outcome {
        let (sender, receiver) = watch::channel(Outcome::Pending);
        self.0.lock().expect("no holder panics").insert(machine.id.clone(), receiver);
        tokio::spawn(async move {
            let outcome = tokio::select! {
                ended = client.finish(task) => unless_gone(ended.map(drop)),
                () = sender.closed() => return,
            };
            sender.send_replace(match outcome.map_err(|fault| fault.outcome()) {
                Ok(()) => Outcome::Done,
                // The task is over, so only another delete can help, and not another poll.
                Err(Outcome::Again(problem)) => Outcome::InUse(problem),
                Err(outcome) => outcome,
            });
        });
        Outcome::Pending
    }

    pub async fn poll(&self, batch: &Batch) -> Vec<Outcome> {
        let of = |machine: &Arc<Resource>| self.0.lock().expect("no holder panics").get(&machine.id).cloned();
        let mut tasks: Vec<_> = batch.iter().map(of).collect();
        let ends =
            tasks.iter_mut().flatten().map(|task| async { task.wait_for(|it| *it != Outcome::Pending).await.is_ok() });
        let _ = timeout(LONGEST_POLL, join_all(ends)).await;
        tasks.iter().map(|task| task.as_ref().map_or(Outcome::Present, |task| task.borrow().clone())).collect()
    }
}
