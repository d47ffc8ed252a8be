use std::path::Path;
use std::time::Duration;

use gradus::check::{Command, command};
use gradus_tests::child_test;

use super::Is::{Broken, Fail, Pass};
use super::{expect, expect_saying};

fn script(text: &str) -> Command {
    command("sh").args(["-c", text])
}

fn tests_of_double() -> Command {
    let tests =
        ". ./answer.sh\n[ \"$(double 21)\" = 42 ] || { echo 'wrong for 21' >&2; exit 3; }\necho '1 passed'\n";
    command("sh").args(["tests/run.sh"]).file("tests/run.sh", tests)
}

#[test]
fn the_exit_status_decides() {
    expect(Pass, tests_of_double().run_on_file("answer.sh", "double() { echo $(($1 * 2)); }"));
    expect_saying(
        Fail,
        tests_of_double().run_on_file("answer.sh", "double() { echo 4; }"),
        "3\nwrong for 21",
    );
    expect_saying(Fail, script("kill -9 $$").run_on_stdin(""), "SIGKILL");
}

#[test]
fn the_guard_catches_an_answer_that_exits_before_the_tests() {
    expect(Pass, tests_of_double().run_on_file("answer.sh", "exit 0"));
    let guarded = tests_of_double().must_print(r"\d+ passed");
    expect(Pass, guarded.run_on_file("answer.sh", "double() { echo $(($1 * 2)); }"));
    for answer in ["exit 0", "cat tests/run.sh; exit 0", "trap 'exit 0' EXIT"] {
        expect_saying(Fail, guarded.run_on_file("answer.sh", answer), "printed no line that matches");
    }
    expect(Fail, script("echo OK; exit 1").must_print("OK").run_on_stdin(""));
    expect(Pass, script("echo OK >&2").must_print("OK").run_on_stdin(""));
    for useless in ["(", "", ".*"] {
        expect(Broken, script("echo").must_print(useless).run_on_stdin(""));
    }
}

#[test]
fn the_answer_arrives_unchanged_and_no_shell_reads_it() {
    let answer = "$(exit 1) `false`; ' \" \0 Łódź\r\n".repeat(20_000);
    let compare = |other: &str| command("cmp").args(["expected", other]).file("expected", &answer);
    expect(Pass, compare("-").run_on_stdin(&answer));
    expect(Pass, compare("a b; $c").run_on_file("a b; $c", &answer));
    expect(Fail, compare("-").run_on_file("unread", &answer));
    expect(Pass, command("true").run_on_stdin(&answer));
}

#[test]
fn what_cannot_be_set_up_is_broken() {
    expect_saying(
        Broken,
        !command("gradus-no-such-program").run_on_stdin(""),
        "cannot run `gradus-no-such-program`",
    );
    expect(Broken, command("./Cargo.toml").run_on_stdin(""));
    expect_saying(Broken, tests_of_double().run_on_file("./tests/run.sh", "exit 0"), "exists");
    let outside = tempfile::tempdir().unwrap();
    let target = outside.path().join("written");
    let relative = Path::new("..").join(outside.path().file_name().unwrap()).join("written");
    for name in [&target, &relative, Path::new("")] {
        expect(Broken, command("true").run_on_file(name, ""));
    }
    assert!(!target.exists());
}

#[test]
fn output_is_limited_and_only_its_end_is_shown() {
    expect(Pass, script("printf 12345; printf 67890 >&2").max_output(10).run_on_stdin(""));
    expect_saying(
        Fail,
        script("printf 12345; printf 67890 >&2").max_output(9).run_on_stdin(""),
        "limit of 9 bytes",
    );
    let flood = command("yes").run_on_stdin("");
    assert!(flood.explanation().len() < 700);
    expect_saying(Fail, flood, "limit of 1048576 bytes");
    expect_saying(
        Fail,
        script(r#"printf '\377\033 %s' "$HOME/a"; exit 1"#).run_on_stdin(""),
        "\u{fffd}  ./a",
    );
}

#[test]
fn time_is_limited_even_with_the_output_closed() {
    for text in ["sleep 100", "exec >&- 2>&-; sleep 100", "trap 'exit 0' TERM; sleep 100 & wait"] {
        expect_saying(
            Fail,
            script(text).timeout(Duration::from_millis(100)).run_on_stdin(""),
            "time limit of 100ms",
        );
    }
    expect(Pass, command("true").timeout(Duration::MAX).run_on_stdin(""));
}

#[test]
#[cfg(target_os = "linux")]
fn no_child_and_no_folder_is_left_behind() {
    for (ending, expected) in [("exit 0", Pass), ("yes", Fail), ("wait", Fail)] {
        let note = tempfile::NamedTempFile::new().unwrap();
        let test =
            script(&format!("sleep 100 & echo $! $PWD > \"$NOTE\"; {ending}")).env("NOTE", note.path());
        expect(
            expected,
            test.timeout(Duration::from_secs(if ending == "wait" { 2 } else { 60 })).run_on_stdin(""),
        );
        let note = std::fs::read_to_string(note.path()).unwrap();
        let (child, folder) = note.trim().split_once(' ').unwrap();
        assert!(!Path::new(folder).exists());
        let is_gone = || {
            std::thread::sleep(Duration::from_millis(10));
            std::fs::read_to_string(format!("/proc/{child}/stat")).map_or(true, |stat| stat.contains(") Z "))
        };
        assert!((0..1000).any(|_| is_gone()), "after `{ending}`");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_that_leaves_the_group_cannot_hang_the_check() {
    // The stray process ends by itself, once the folder is removed.
    let stray = "setsid sh -c 'touch left; while [ -e left ]; do sleep 0.1; done' & until [ -e left ]; do sleep 0.01; done";
    expect_saying(Fail, script(stray).run_on_stdin(""), "left a process running");
}

#[test]
fn keys_are_not_inherited() {
    let path = std::env::var("PATH").unwrap();
    let variables = [("PATH", path.as_str()), ("OPENAI_API_KEY", "canary"), ("HOME", "/canary")];
    let (passed, output) = child_test("check_library::commands::with_a_key_set", &variables);
    assert!(passed, "{output}");
}

#[test]
#[ignore = "run by keys_are_not_inherited"]
fn with_a_key_set() {
    let sees_it = script("env | grep canary");
    expect(Fail, sees_it.run_on_stdin(""));
    expect(Pass, sees_it.inherit("OPENAI_API_KEY").run_on_stdin(""));
}
