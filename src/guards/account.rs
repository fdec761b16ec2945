//! Refuses credentials for another account than the one that was named.

use std::sync::Arc;

use tagsweep_api::{Access, Cloud, Provider};

use crate::model::Abort;

/// The only way in which the engine reaches an account, so that no command can leave the guard out.
pub async fn connect(cloud: &dyn Cloud, access: &Access, named: Option<&str>) -> Result<Arc<dyn Provider>, Abort> {
    let provider = match named {
        Some(account) => cloud.connect_to(account, access).await?,
        None => cloud.connect(access).await?,
    };
    check_account(provider.account(), named)?;
    Ok(provider)
}

pub fn check_account(found: &str, named: Option<&str>) -> Result<(), Abort> {
    match named {
        Some(named) if named != found => Err(Abort::WrongAccount { found: found.to_owned(), named: named.to_owned() }),
        _ => Ok(()),
    }
}
