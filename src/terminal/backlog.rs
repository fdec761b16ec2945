//! Writes to a stream from a thread of its own, so that a pipe which nobody reads cannot stop the run.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::time::Duration;

/// How many bytes may wait for the reader. Older ones are dropped, since the last lines tell how the run ended.
const MOST_WAITING: usize = 4 << 20;
/// How long `flush` waits for a reader that takes nothing.
const PATIENCE: Duration = Duration::from_secs(2);

/// A writer whose `write` never blocks, and whose `flush` gives up on a reader that has stalled.
pub struct Backlog(Arc<Shared>);

/// What the writers and the thread both use.
#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

/// The writes that have not gone out yet, oldest first.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<Vec<u8>>,
    bytes: usize,
    is_writing: bool,
    /// A flush has timed out, and nothing has been taken since.
    is_stalled: bool,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().expect("no holder panics")
    }

    fn drain_into(&self, mut stream: impl Write) -> ! {
        loop {
            let mut queue = self.changed.wait_while(self.queue(), |q| q.waiting.is_empty()).expect("no holder panics");
            let piece = queue.waiting.pop_front().expect("it was waited for");
            (queue.bytes, queue.is_writing) = (queue.bytes - piece.len(), true);
            drop(queue);
            // With the stream closed there is nobody to complain to.
            let _ = stream.write_all(&piece);
            let mut queue = self.queue();
            (queue.is_writing, queue.is_stalled) = (false, false);
            self.changed.notify_all();
        }
    }
}

impl Backlog {
    pub fn new(stream: impl Write + Send + 'static) -> Backlog {
        let shared = Arc::<Shared>::default();
        let drained = shared.clone();
        std::thread::spawn(move || drained.drain_into(stream));
        Backlog(shared)
    }
}

impl Write for Backlog {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut queue = self.0.queue();
        while queue.bytes > MOST_WAITING {
            queue.bytes -= queue.waiting.pop_front().expect("they hold the bytes").len();
        }
        queue.waiting.push_back(bytes.to_vec());
        queue.bytes += bytes.len();
        self.0.changed.notify_all();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut queue = self.0.queue();
        while (queue.is_writing || !queue.waiting.is_empty()) && !queue.is_stalled {
            let waited;
            (queue, waited) = self.0.changed.wait_timeout(queue, PATIENCE).expect("no holder panics");
            queue.is_stalled = waited.timed_out();
        }
        Ok(())
    }
}
