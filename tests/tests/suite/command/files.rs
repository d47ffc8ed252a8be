//! What the command says of a doubtful file of ratings.

use gradus_tests::Project;

use super::gradus;

const AGREE: &str = "agree ratings.csv --item item --rater rater --grade grade --scale nominal";

#[test]
fn a_legacy_encoding_is_a_warning() {
    let project = Project::default();
    project.write("ratings.csv", b"item,rater,grade\na,Zo\xEB,1\na,Bo,1\nb,Zo\xEB,0\nb,Bo,0\n");
    let ran = gradus(project.root(), AGREE);
    ran.says(0, &["2 raters"]);
    assert!(
        ["warning: ratings.csv", "windows-1252", "`Zoë`"].iter().all(|part| ran.err.contains(part)),
        "{}",
        ran.err
    );
}

#[test]
fn a_rater_is_one_however_the_accents_are_stored() {
    let project = Project::default();
    project.write("ratings.csv", "item,rater,grade\na,Zoë,1\na,Bo,1\nb,Zoe\u{308},0\nb,Bo,0\n");
    gradus(project.root(), AGREE).says(0, &["2 raters"]);
}

#[test]
fn init_keeps_git_from_changing_line_breaks_in_cases() {
    for (before, after) in
        [(None, "evals/** -text\n"), (Some("* text=auto"), "* text=auto\nevals/** -text\n")]
    {
        let project = Project::default();
        project.write("Cargo.toml", "[package]\nname = \"app\"\nedition = \"2024\"\n");
        if let Some(before) = before {
            project.write(".gitattributes", before);
        }
        gradus(project.root(), "init --git file:///gradus").says(0, &[".gitattributes"]);
        gradus(project.root(), "init --name more").says(0, &[]);
        assert_eq!(std::fs::read_to_string(project.root().join(".gitattributes")).unwrap(), after);
    }
}
