//! The `gradus` command.

/// Runs the command with this process's arguments.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::from(2)
}
