//! Work that ends after its call has been answered.

use std::time::Duration;

use crate::common::{Failure, Key};
use crate::vsphere::World;

/// How long each kind of task runs.
pub mod wait {
    use std::time::Duration;

    pub const POWER_OFF: Duration = Duration::from_millis(1500);
    pub const DESTROY_VM: Duration = Duration::from_secs(2);
    pub const DESTROY_FOLDER: Duration = Duration::from_millis(500);
    pub const RECONFIGURE: Duration = Duration::from_secs(1);
    pub const DELETE_VOLUME: Duration = Duration::from_millis(1500);
}

/// A task. Its ID holds its position in the world.
pub struct Task {
    pub vcenter: &'static str,
    pub is_running: bool,
    pub fault: Option<Failure>,
    /// The volume of a CNS task. Such a task reports success, and has its fault in its result.
    pub volume: Option<String>,
}

impl Task {
    pub fn new(vcenter: &'static str) -> Self {
        Self { vcenter, is_running: false, fault: None, volume: None }
    }
}

impl World {
    /// The most tasks that ever ran at the same moment.
    pub fn most_tasks_at_once(&self) -> usize {
        self.most_tasks_at_once
    }

    /// Starts a task on a resource, which is busy until `finish` runs. Returns the task's ID.
    pub(in crate::vsphere) fn start_task(
        &mut self,
        task: Task,
        subject: Key,
        wait: Duration,
        finish: impl FnOnce(&mut World) + Send + 'static,
    ) -> String {
        let index = self.tasks.len();
        self.tasks.push(Task { is_running: true, ..task });
        let running = self.tasks.iter().filter(|task| task.is_running).count();
        self.most_tasks_at_once = self.most_tasks_at_once.max(running);
        self[subject].is_busy = true;
        self.core.clock.after(wait, move |world| {
            world.tasks[index].is_running = false;
            world[subject].is_busy = false;
            finish(world);
        });
        format!("task-{index}")
    }

    /// Adds a task that has failed at once, and returns its ID.
    pub(in crate::vsphere) fn fail_task(&mut self, task: Task, fault: Failure) -> String {
        self.core.fail_item(fault.code);
        self.tasks.push(Task { fault: Some(fault), ..task });
        format!("task-{}", self.tasks.len() - 1)
    }

    pub(in crate::vsphere) fn task(&self, vcenter: &str, id: &str) -> Option<&Task> {
        let index: usize = id.strip_prefix("task-")?.parse().ok()?;
        self.tasks.get(index).filter(|task| task.vcenter == vcenter)
    }
}
