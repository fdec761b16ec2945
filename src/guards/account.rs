//! Refuses credentials for another account than the one that was named.

use crate::model::Abort;

pub fn check_account(found: &str, named: Option<&str>) -> Result<(), Abort> {
    match named {
        Some(named) if named != found => Err(Abort::WrongAccount { found: found.to_owned(), named: named.to_owned() }),
        _ => Ok(()),
    }
}
