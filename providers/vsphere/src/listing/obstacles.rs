//! Why a cluster's virtual machine cannot be destroyed without the risk of deleting a disk that is not its own.

use tagsweep_api::{Cause, Problem};

use crate::objects::machines::Machine;

/// `to_detach` are the files of the disks that must survive it.
pub fn of(machine: &Machine, to_detach: &[String]) -> Option<Problem> {
    let details = match &machine.details {
        Ok(details) => details,
        Err(fault) => return Some(fault.problem()),
    };
    let (message, remedy) = if !["", "connected"].contains(&machine.connection.as_str()) {
        let message = format!("it is {}, so its disks cannot be read or detached", machine.connection);
        (message, "Reconnect its host, or remove it from the inventory")
    } else if let Some(disk) = to_detach.first().filter(|_| machine.is_template()) {
        (format!("it holds {disk}, and no disk can be detached from a template"), "Convert it to a virtual machine")
    } else {
        let disk = to_detach.first().filter(|_| details.has_snapshots)?;
        (format!("it has snapshots, which keep {disk} from being detached"), "Delete its snapshots")
    };
    Some(Problem::new(Cause::Other, message).with_remedy(format!("{remedy}, then run this command again.")))
}
