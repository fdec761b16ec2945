//! Starts tasks, no more at once than a vCenter can bear, and asks after all that are open in one call.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{Instant, sleep, timeout};

use super::request::Payload;
use super::xml::{Element, ObjectRef};
use super::{Category, Client, Fault, Object, Request, Result, Service, Wanted};

/// Our tasks in flight in one vCenter. It runs 640 before it queues any, and others need it too.
const MOST_TASKS: usize = 100;
/// The pause between two polls grows from the first of these to the second, as the youngest task ages.
const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
/// How long somebody else's task on the same object is waited for before ours is tried again.
const LONGEST_OTHER_TASK: Duration = Duration::from_secs(120);
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(200);
const INFO: Wanted = Wanted { object_type: "Task", paths: &["info"] };

/// A task that has been started. It counts as in flight until this is dropped.
pub struct Task {
    action: &'static str,
    service: Service,
    reference: ObjectRef,
    _slot: OwnedSemaphorePermit,
}

/// One vCenter's tasks.
pub struct Tasks {
    slots: Arc<Semaphore>,
    of_core: Watch,
    of_volumes: Watch,
}

impl Default for Tasks {
    fn default() -> Tasks {
        Tasks { slots: Arc::new(Semaphore::new(MOST_TASKS)), of_core: Watch::default(), of_volumes: Watch::default() }
    }
}

/// The tasks that one call can ask after. Whoever has the turn asks for all who wait.
#[derive(Default)]
struct Watch {
    waiters: Mutex<Vec<Waiter>>,
    turn: tokio::sync::Mutex<()>,
}

/// Somebody who waits for a task's end.
struct Waiter {
    task: ObjectRef,
    since: Instant,
    /// Takes the task's last `info`, or why nothing more will be heard of it.
    answer: oneshot::Sender<Result<Element>>,
}

impl Watch {
    fn waiters(&self) -> MutexGuard<'_, Vec<Waiter>> {
        let mut waiters = self.waiters.lock().expect("no holder panics");
        waiters.retain(|waiter| !waiter.answer.is_closed());
        waiters
    }

    fn pause(&self) -> Duration {
        let youngest = self.waiters().iter().map(|waiter| waiter.since.elapsed()).min().unwrap_or_default();
        (youngest / 30).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
    }
}

/// What came of one request for a task.
pub enum Attempt {
    Started(Task),
    /// It failed for a reason that has nothing to do with its object.
    MayPass(Fault),
}

/// The right to start one task.
pub struct TaskSlot(OwnedSemaphorePermit);

impl Client {
    /// Waits until there is room for another task. What must be checked just before a change is checked after this.
    pub async fn slot_for_task(&self) -> TaskSlot {
        TaskSlot(self.tasks.slots.clone().acquire_owned().await.expect("it is never closed"))
    }

    async fn start(&self, TaskSlot(slot): TaskSlot, request: &Request) -> Result<Task> {
        let response = self.call(request).await?;
        let task = response.at("returnval").ok_or_else(|| Fault::incomplete(request.action, "task"))?;
        let service = match &request.payload {
            Payload::Soap { service: Service::Volumes(version), .. } => Service::VolumeTasks(version.clone()),
            _ => Service::Core,
        };
        Ok(Task { action: request.action, service, reference: task.as_ref_to_object(), _slot: slot })
    }

    /// Sends a destroy once. It takes along whatever is in the object by then, so the caller must read that again
    /// before it sends another.
    pub async fn start_destroy(&self, slot: TaskSlot, object: &ObjectRef) -> Result<Attempt> {
        match self.start(slot, &Request { is_sent_once: true, ..Request::core("Destroy_Task", object, []) }).await {
            Err(fault)
                if matches!(fault.category, Category::Transient | Category::Throttled | Category::Unreachable) =>
            {
                sleep(PAUSE_AFTER_ERROR).await;
                Ok(Attempt::MayPass(fault))
            }
            started => started.map(Attempt::Started),
        }
    }

    /// Waits for a task's end, and gives its result. If another task was in its way, it waits for that one's end too.
    pub async fn finish(&self, task: Task) -> Result<Element> {
        let info = self.wait_for(&task.service, &task.reference).await?;
        let Some(error) = info.at("error").or((info.text_at("state") == "error").then_some(&info)) else {
            return Ok(info.at("result").cloned().unwrap_or_default());
        };
        let fault = Fault::of_localized(task.action, error);
        drop(task);
        if let Some(other) = &fault.other_task {
            let _ = timeout(LONGEST_OTHER_TASK, self.wait_for(&Service::Core, other)).await;
        }
        Err(fault)
    }

    /// Starts a task, and waits for its end.
    pub async fn run(&self, slot: TaskSlot, request: &Request) -> Result<Element> {
        self.finish(self.start(slot, request).await?).await
    }

    async fn wait_for(&self, service: &Service, task: &ObjectRef) -> Result<Element> {
        let watch = if *service == Service::Core { &self.tasks.of_core } else { &self.tasks.of_volumes };
        let (sender, answer) = oneshot::channel();
        watch.waiters().push(Waiter { task: task.clone(), since: Instant::now(), answer: sender });
        let poll_for_all = async {
            let _turn = watch.turn.lock().await;
            loop {
                sleep(watch.pause()).await;
                self.poll(service, watch).await;
            }
        };
        tokio::select! {
            biased;
            ended = answer => ended.expect("no waiter is dropped without an answer"),
            never = poll_for_all => never,
        }
    }

    /// Asks after every open task, and answers those who wait for one that has ended.
    async fn poll(&self, service: &Service, watch: &Watch) {
        let asked = BTreeSet::from_iter(watch.waiters().iter().map(|waiter| waiter.task.clone()));
        let read = self.read_these(service.clone(), &Vec::from_iter(asked.iter().cloned()), INFO).await;
        let found = read.map(|tasks| tasks.into_iter().map(|task| (task.reference(), task)).collect::<HashMap<_, _>>());
        let mut waiters = watch.waiters();
        for waiter in std::mem::take(&mut *waiters) {
            let end = match &found {
                _ if !asked.contains(&waiter.task) => None,
                Ok(found) => end_of(found.get(&waiter.task)),
                Err(fault) => Some(Err(fault.clone())),
            };
            match end {
                // Its "not found" would be about the task, and must not pass for one about the task's object.
                Some(Err(fault)) if fault.category == Category::NotFound => drop(waiter.answer.send(Err(lost()))),
                Some(end) => drop(waiter.answer.send(end)),
                None => waiters.push(waiter),
            }
        }
    }
}

/// A task's `info`, once it has ended.
fn end_of(task: Option<&Object>) -> Option<Result<Element>> {
    match task.map(|task| task.get("info")) {
        None | Some(Ok(None)) => Some(Err(lost())),
        Some(Err(fault)) => Some(Err(fault)),
        Some(Ok(Some(info))) => ["success", "error"].contains(&info.text_at("state")).then(|| Ok(info.clone())),
    }
}

/// A vCenter forgets its tasks when it restarts.
fn lost() -> Fault {
    Fault::new(Category::Transient, "", "the vCenter no longer knows the task")
}
