//! Lets many clusters ask after their pending deletes of one kind in one call.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use std::time::Duration;

use tagsweep_api::{Batch, Outcome, Provider};
use tokio::sync::oneshot::{self, error::TryRecvError};
use tokio::time::{Instant, sleep_until};

/// One cluster's question, and where its answer goes.
struct Question {
    batch: Batch,
    answer: oneshot::Sender<Vec<Outcome>>,
}

/// The polls of one kind in one region. Whoever gets the turn asks for all who are waiting.
#[derive(Default)]
pub struct SharedPoll {
    waiting: Mutex<Vec<Question>>,
    /// The turn, and when the last call was made.
    last_call: tokio::sync::Mutex<Option<Instant>>,
}

impl SharedPoll {
    /// `pause` is the least time between two calls. It lets questions gather.
    pub async fn ask(&self, provider: &dyn Provider, batch: Batch, pause: Option<Duration>) -> Vec<Outcome> {
        loop {
            let (sender, mut answer) = oneshot::channel();
            self.waiting.lock().expect("no holder panics").push(Question { batch: batch.clone(), answer: sender });
            let mut last_call = self.last_call.lock().await;
            match answer.try_recv() {
                Ok(outcomes) => return outcomes,
                // Whoever took the question was cancelled.
                Err(TryRecvError::Closed) => continue,
                Err(TryRecvError::Empty) => {}
            }
            if let Some((last_call, pause)) = last_call.zip(pause) {
                sleep_until(last_call + pause).await;
            }
            *last_call = Some(Instant::now());
            let questions = std::mem::take(&mut *self.waiting.lock().expect("no holder panics"));
            answer_all(provider, questions).await;
            if let Ok(outcomes) = answer.try_recv() {
                return outcomes;
            }
        }
    }
}

async fn answer_all(provider: &dyn Provider, questions: Vec<Question>) {
    let mut seen = HashSet::new();
    let asked = questions.iter().flat_map(|question| question.batch.iter());
    let distinct = asked.filter(|resource| seen.insert(resource.id.clone())).cloned().collect();
    let Some(all) = Batch::new(distinct) else { return };
    let outcomes: HashMap<_, _> = all.iter().map(|resource| &resource.id).zip(provider.poll(&all).await).collect();
    for Question { batch, answer } in questions {
        // An asker that was cancelled needs no answer.
        let _ = answer.send(batch.iter().map(|resource| outcomes[&resource.id].clone()).collect());
    }
}
