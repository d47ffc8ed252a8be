//! What every command does alike: help, JSON, exit codes, pipes and terminals.

use std::process::Stdio;

use gradus_tests::Project;

use super::agree::AGREE;
use super::{answer, command, finish, gradus};

#[test]
fn every_command_has_help_with_examples_and_a_place_in_the_manual() {
    let project = Project::default();
    let help = gradus(project.root(), "--help");
    help.says(0, &["Usage: gradus", "1  quality failed"]);
    let listed = help.out.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names: Vec<&str> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help").collect();
    assert!(names.len() >= 13, "{names:?}");
    for name in names {
        assert!(include_str!("../../../../docs/command.md").contains(&format!("| `{name}")), "{name}");
        gradus(project.root(), &format!("{name} --help"))
            .says(0, &[&format!("Examples:\n  gradus {name}"), "--json"]);
    }
    gradus(project.root(), "").says(2, &["Usage: gradus"]);
}

#[test]
fn errors_are_json_too() {
    let project = Project::default();
    for (line, kind) in [("agree --json".to_owned(), "usage"), (format!("--json {AGREE} binary"), "data")] {
        let ran = gradus(project.root(), &line);
        let json = ran.json(2);
        assert_eq!(json["error"]["kind"], kind);
        assert!(ran.err.contains(json["error"]["message"].as_str().unwrap()));
    }
}

#[test]
fn no_color_leaves_the_help_plain() {
    let project = Project::default();
    let forced = || {
        let mut help = command(project.root(), "--help");
        help.env("CLICOLOR_FORCE", "1");
        help
    };
    assert!(finish(&mut forced()).out.contains('\x1b'));
    assert!(!finish(forced().env("NO_COLOR", "1")).out.contains('\x1b'));
}

#[test]
fn a_closed_pipe_is_no_fault() {
    let project = Project::default();
    project.write("r.csv", "item,rater,grade\na,x,1\na,y,0\n");
    for line in [&format!("{AGREE} binary"), &format!("{AGREE} binary --json"), "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = finish(command(project.root(), line).stdout(writer).stderr(Stdio::piped()));
        assert_eq!((ran.code, ran.err.as_str()), (0, ""));
    }
}

#[test]
fn text_in_a_table_cannot_steer_the_terminal() {
    const NAME: &str = "x\x1b[2J\u{9b}\u{202e}\x7fy";
    let project = Project::default();
    project.write("r.csv", format!("item,rater,grade\na,{NAME},{NAME}\na,b,c\n"));
    for end in ["nominal", "nominal --json", "ordinal", "ordinal --json", NAME] {
        let ran = gradus(project.root(), &format!("{AGREE} {end}"));
        let text = ran.out + &ran.err;
        assert!(text.contains('x') && !text.contains(['\x1b', '\u{9b}', '\u{202e}', '\x7f']), "{text:?}");
    }
    assert_eq!(answer(project.root(), &format!("{AGREE} nominal"))["raters"][1], NAME);
}
