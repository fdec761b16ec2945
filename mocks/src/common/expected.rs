//! What a correct destroy and a correct reap come to in a random account.

/// How destroying the target from its metadata, with no other option, must end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Complete,
    Incomplete,
    Refused,
    /// A listing failed without which nothing may be deleted.
    CouldNotLook,
}

impl Ending {
    pub fn exit_code(self) -> i32 {
        match self {
            Ending::Complete => 0,
            Ending::CouldNotLook => 1,
            Ending::Incomplete => 3,
            Ending::Refused => 4,
        }
    }
}

/// What a reap with `--older-than 24h --yes` must do with one cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaped {
    Kept,
    /// Left because one of its dates cannot be read.
    BadDate,
    /// Left because a part of the account cannot be read.
    Unread,
    /// Due, but made after the saved plan.
    NotInPlan,
    /// Due, but left whole because some of it could not go.
    Refused,
    Incomplete,
    Destroyed,
}
