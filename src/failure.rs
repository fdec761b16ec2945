//! Exit codes, and the error that ends a command before it has changed anything.

use serde::Serialize;
use tagsweep_api::Problem;

/// How a command ended. Its value is the process's exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The cluster is gone, or there was nothing to do.
    Done = 0,
    /// Something could not be listed or found, and nothing was deleted.
    CouldNotLook = 1,
    BadInput = 2,
    /// Something is left, or may be.
    Incomplete = 3,
    /// A guard or a person said no, and nothing was deleted.
    Refused = 4,
    Interrupted = 130,
}

/// What failed, why, and what to do.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    #[serde(skip)]
    pub exit: Exit,
    pub message: String,
    pub details: Vec<String>,
    pub remedy: Option<String>,
}

/// What a command, or a part of one, gives.
pub type Result<T = ()> = std::result::Result<T, Failure>;

impl Failure {
    pub fn new(exit: Exit, message: impl Into<String>) -> Failure {
        Failure { exit, message: message.into(), details: Vec::new(), remedy: None }
    }

    pub fn bad_input(message: impl Into<String>) -> Failure {
        Failure::new(Exit::BadInput, message)
    }

    pub fn refused(message: impl Into<String>) -> Failure {
        Failure::new(Exit::Refused, message)
    }

    pub fn could_not_look(message: impl Into<String>, problem: &Problem) -> Failure {
        Failure {
            remedy: problem.remedy.clone(),
            ..Failure::new(Exit::CouldNotLook, message).because([&problem.message])
        }
    }

    pub fn because<S: Into<String>>(mut self, details: impl IntoIterator<Item = S>) -> Failure {
        self.details.extend(details.into_iter().map(Into::into));
        self
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Failure {
        Failure { remedy: Some(remedy.into()), ..self }
    }

    /// The whole error on one line.
    pub fn sentence(&self) -> String {
        let details: String = self.details.iter().map(|detail| format!("; {detail}")).collect();
        let remedy = self.remedy.as_ref().map(|remedy| format!(". {remedy}")).unwrap_or_default();
        format!("{}{details}{remedy}", self.message)
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure { remedy: problem.remedy, ..Failure::new(Exit::CouldNotLook, problem.message) }
    }
}
