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
