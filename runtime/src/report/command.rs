//! The command that runs a study again.

use std::path::Path;

/// The command that runs a study. The study's name starts with its module's.
pub(crate) fn test_command(study: &str) -> String {
    let program = std::env::current_exe().ok().and_then(|path| program_command(&path));
    program.unwrap_or_else(|| format!("cargo test {}", study.rsplit('.').next().unwrap_or(study)))
}

/// `None` for a test, whose name cargo ends in a hash, for the `gradus` command, and for what cargo did not place.
fn program_command(path: &Path) -> Option<String> {
    let (name, folder) = (path.file_stem()?.to_str()?, path.parent()?.file_name()?.to_str()?);
    let is_hash = |end: &str| end.len() == 16 && end.bytes().all(|byte| byte.is_ascii_hexdigit());
    match folder {
        _ if name == "gradus" || name.rsplit('-').next().is_some_and(is_hash) => None,
        "examples" => Some(format!("cargo run --example {name}")),
        "debug" | "release" => Some(format!("cargo run --bin {name}")),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_run_again_as_cargo_built_it() {
        for (path, command) in [
            ("target/debug/deps/evals-0123456789abcdef", None),
            ("target/debug/examples/rag-0123456789abcdef", None),
            ("target/debug/gradus", None),
            ("target/debug/examples/my-rag", Some("cargo run --example my-rag")),
            ("target/release/evals.exe", Some("cargo run --bin evals")),
        ] {
            assert_eq!(program_command(Path::new(path)).as_deref(), command);
        }
    }
}
