//! Files that are not Unicode.

use gradus::{Gradable, Study};
use gradus_tests::{Project, Row, obedient, rows};

use super::{Pair, assert_one, read};
use crate::rubrics::Check;

fn with_answer(bytes: &[u8]) -> Vec<u8> {
    [b"question,answer\r\nplain,plain\r\nq,", bytes, b"\r\n"].concat()
}

#[tokio::test]
async fn a_legacy_encoding_is_named_with_a_cell_that_it_affects() {
    for (bytes, encoding, text) in [
        (&b"caf\xE9"[..], "windows-1252", "café"),
        (b"\xEF\xF0\xE8\xE2\xE5\xF2", "windows-1251", "привет"),
        (b"\x93\xFA\x96\x7B\x82\xCC\x8E\xF1\x93\x73\x82\xCD", "Shift_JIS", "日本の首都は"),
        // Mac Roman, Shift-JIS and Windows-1251, too short to tell from Western text.
        (b"dog\xD5s", "windows-1252", "dogÕs"),
        (b"100\x89\x7E", "windows-1252", "100‰~"),
        (b"\xE4\xE0", "windows-1252", "äà"),
    ] {
        let reading = read::<Pair>("cases.csv", with_answer(bytes)).await.unwrap();
        assert_eq!(reading.values[1].answer, text);
        assert_one(
            &reading.warnings,
            &["cases.csv: line 3, column `answer`", encoding, &format!("`{text}`")],
        );
    }
}

#[tokio::test]
async fn unicode_gives_no_warning() {
    let text = "\u{feff}question,answer\nq,café";
    let utf_16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &text.as_bytes()[3..], &utf_16] {
        let reading = read::<Pair>("cases.csv", bytes).await.unwrap();
        assert_eq!((&*reading.values[0].answer, reading.warnings.len()), ("café", 0));
    }
}

#[tokio::test]
async fn the_warning_is_given_for_answers_marks_and_reviews() {
    let project = Project::default();
    project.write("answers.csv", b"id,answer\nc0,pass=true caf\xE9\n");
    for name in ["marks.csv", "marks.from-zoe.csv", "review.csv"] {
        project.write(name, b"case,answer,pass\nc0,pass=true caf\xE9,yes\n");
    }
    let study = Study::<Row>::new("tests.legacy", rows(1, |_| ("", "")))
        .answers::<String>("answers.csv")
        .judge(obedient())
        .grade(Check::rubric(), |_, _, answer| Ok(Check { answer }.submission()))
        .marks("marks.csv")
        .review("review.csv");
    let results = project.run(study).await.unwrap();
    for name in ["answers.csv", "marks.csv", "marks.from-zoe.csv", "review.csv"] {
        assert_one(&results.warnings, &[name, "windows-1252", "café"]);
    }
}

#[tokio::test]
async fn windows_1252_is_read_where_some_of_it_could_be_utf_8() {
    for (bytes, text) in [
        (&b"\x84Gru\xDF\x93"[..], "„Gruß“"),
        (b"\x93S\xCD\x94", "“SÍ”"),
        (b"\xAB\xA0caf\xE9\xA0\xBB", "«\u{a0}café\u{a0}»"),
        (b"\xAB\xA0d\xE9j\xE0\x85\xA0\xBB", "«\u{a0}déjà…\u{a0}»"),
        (b"Spa\xDF\x85", "Spaß…"),
        (b"CAF\xC9\x85", "CAFÉ…"),
    ] {
        let reading = read::<Pair>("cases.csv", with_answer(bytes)).await.unwrap();
        assert_eq!(reading.values[1].answer, text);
        assert_one(&reading.warnings, &["windows-1252"]);
    }
}

#[tokio::test]
async fn utf_8_is_read_where_it_could_be_windows_1252() {
    for text in ["TNFα", "5 kΩ", "hɒt", "iPhone用", "voilà", "są", "א", "PDF، ملف", "Spaß…", "Zoe\u{308}"]
    {
        let reading = read::<Pair>("cases.csv", with_answer(text.as_bytes())).await.unwrap();
        assert_eq!((&*reading.values[1].answer, reading.warnings.len()), (text, 0));
    }
}
