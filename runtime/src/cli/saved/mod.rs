//! The commands that act on saved runs.

pub(super) mod accept;
mod case;
pub(super) mod diff;
pub(super) mod export;
pub(super) mod find;
pub(super) mod mark;
pub(super) mod report;
pub(super) mod runs;
pub(super) mod show;

use crate::error::{Error, ErrorKind};
use crate::settings::Settings;

fn refuse_in_ci(command: &str, reason: &str) -> Result<(), Error> {
    if !Settings::from_env()?.ci {
        return Ok(());
    }
    let message = format!("`gradus {command}` is refused in CI, {reason}; run it on your own machine");
    Err(Error::new(ErrorKind::Setting, message))
}
