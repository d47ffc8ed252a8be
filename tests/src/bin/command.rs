//! The `gradus` command, built here so that the tests can find it.

fn main() -> std::process::ExitCode {
    gradus::cli::main()
}
