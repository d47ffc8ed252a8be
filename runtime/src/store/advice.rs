//! What a user can do about a fault of the disk.

use std::io;

use rusqlite::ErrorCode;

const FULL: &str = "check that the disk has room, and run again (stored calls are kept)";
pub(super) const DAMAGED: &str =
    "it is damaged; move its folder away, and calls that no recording holds will be made again";

/// `None` if the fault is in the file itself.
pub(super) fn sqlite_fix(cause: &rusqlite::Error) -> Option<&'static str> {
    match cause.sqlite_error_code()? {
        ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed => {
            Some("another program holds it; close that, and run again")
        }
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => Some(FULL),
        ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied => {
            Some("check that it and its folder can be written")
        }
        ErrorCode::OutOfMemory => Some("free some memory, and run again"),
        ErrorCode::TooBig => Some("record a smaller value"),
        _ => None,
    }
}

pub(super) fn write_fix(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => FULL,
        _ => "check that its folder can be written, and run again (stored calls are kept)",
    }
}
