//! What is media, and how a table names it.

use gradus::media::MediaKind;

use super::*;

#[test]
fn the_content_decides_the_type_and_the_name_does_not() {
    let jpeg =
        b"\xff\xd8\xff\xc0\x00\x11\x08\x00\x06\x00\x08\x03\x01\x22\x00\x02\x11\x01\x03\x11\x01".to_vec();
    let webp = b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\x07\0\0\x05\0\0".to_vec();
    let frame = [&b"\xff\xfb\x90\x00"[..], &[0; 413]].concat();
    let size = Some([8, 6]);
    for (bytes, kind, mime_type, dimensions) in [
        (png_saying(""), MediaKind::Image, "image/png", size),
        (jpeg, MediaKind::Image, "image/jpeg", size),
        (webp, MediaKind::Image, "image/webp", size),
        (b"GIF89a\x08\0\x06\0\0\0\0;".to_vec(), MediaKind::Image, "image/gif", size),
        (pdf("Due in May"), MediaKind::Pdf, "application/pdf", None),
        (wav(80), MediaKind::Audio, "audio/wav", None),
        ([&b"ID3\x04\0\0\0\0\0\0"[..], &frame].concat(), MediaKind::Audio, "audio/mpeg", None),
        (frame, MediaKind::Audio, "audio/mpeg", None),
    ] {
        let project = Project::default();
        let media = Media::open(project.write("misnamed.txt", &bytes)).unwrap();
        assert_eq!((media.kind(), media.mime_type(), media.dimensions()), (kind, mime_type, dimensions));
        assert_eq!((media.size(), &*media.bytes().unwrap()), (bytes.len() as u64, &bytes[..]));
        assert_eq!(media, Media::from_bytes(bytes).unwrap());
    }
}

#[tokio::test]
async fn a_path_to_anything_else_is_refused_with_its_line_and_nothing_is_sent() {
    let project = shots(&["right=true"]);
    project.write("evals/key.png", "GIFT_CARD=hunter2\n");
    project.write("evals/notes.pdf", "hunter2, and a file starts with %PDF-1.4\n");
    project.write("evals/tags.mp3", "ID3_TOKEN=hunter2\n");
    project.write("evals/drawn.svg", "<svg onload='hunter2'/>");
    project.write("evals/cut.png", &png_saying("")[..18]);
    project.write("evals/empty.png", "");
    fs::File::create(project.root().join("evals/huge.png")).unwrap().set_len(100_000_001).unwrap();
    let whole = project.root().join("evals/shots/0.png").display().to_string();
    for (cell, cause) in [
        ("key.png", "`key.png`: its content is not media; give a PNG"),
        ("notes.pdf", "its content is not media"),
        ("tags.mp3", "its content is not media"),
        ("drawn.svg", "its content is of the type image/svg+xml"),
        ("cases.csv", "its content is not media"),
        ("cut.png", "the image is damaged"),
        ("empty.png", "it is empty"),
        ("huge.png", "it is over the 100 MB that gradus takes"),
        ("shots", "it is not a file"),
        ("shots/9.png", "there is no file `shots/9.png`; write its path from the table's folder"),
        ("", "the cell is blank"),
        ("http://localhost/a.png?key=hunter2", "this is a URL, and gradus fetches none"),
        ("C:\\shots\\0.png", "is a path on one machine"),
        (&whole, "is a path on one machine"),
    ] {
        project.write("evals/cases.csv", format!("id,picture,answer\na,shots/0.png,x\nb,{cell},y\n"));
        let judge = Sighted::default();
        let error = project.run(captions(judge.clone())).await.unwrap_err();
        assert_says(&error, &["cases.csv: line 3, column `picture`", cause]);
        assert!(error.kind() == ErrorKind::Data && !error.to_string().contains("hunter2"), "{error}");
        assert_eq!(judge.prompts(), [""; 0]);
    }
}

#[tokio::test]
async fn optional_listed_and_flattened_fields_are_read_from_each_format() {
    #[derive(serde::Deserialize)]
    struct Pages {
        pages: Vec<Media>,
    }
    #[derive(serde::Deserialize)]
    struct Scan {
        cover: Option<Media>,
        #[serde(flatten)]
        rest: Pages,
    }
    let project = shots(&["one", "two"]);
    project.write("above.png", png_saying("three"));
    for (name, table) in [
        (
            "a.jsonl",
            "{\"cover\": null, \"pages\": [\"shots/0.png\", \"../above.png\"]}\n{\"cover\": \" shots\\\\1.png\", \"pages\": []}",
        ),
        ("a.yaml", "- cover:\n  pages: [shots/0.png, ../above.png]\n- cover: shots/1.png\n  pages: []\n"),
    ] {
        project.write(&format!("evals/{name}"), table);
        let study =
            Study::new("scans", format!("evals/{name}")).check("read", |case: &Scan, ()| match &case.cover {
                None => case.rest.pages == [picture("one"), picture("three")],
                Some(cover) => *cover == picture("two") && case.rest.pages.is_empty(),
            });
        assert_eq!(passes(&project.run(study).await.unwrap()), [Some(true); 2], "{name}");
    }
}

#[tokio::test]
async fn submitted_answers_name_files_from_their_own_folder() {
    let project = shots(&["", ""]);
    project.write("sent/a.png", png_saying("right=true"));
    project.write("sent/b.png", png_saying("right=false"));
    project.write("sent/answers.csv", "id,answer\nc1,b.png\nc0,a.png\n");
    let study =
        Study::new("sent", "evals/cases.csv").answers::<Media>("sent/answers.csv").judge(Sighted::default());
    let study = study.grade(Drawing::rubric(), |_, case: &Shot, picture| {
        Ok(Drawing { request: &case.answer, picture }.submission())
    });
    assert_eq!(passes(&project.run(study).await.unwrap()), [Some(true), Some(false)]);
}

#[test]
fn json_from_elsewhere_can_name_no_path() {
    let project = Project::default();
    let path = project.write("a.png", png_saying(""));
    let error = serde_json::from_value::<Media>(path.to_str().into()).unwrap_err();
    assert!(error.to_string().starts_with("only a study's table can name media by a path"), "{error}");
    let climbing = r#"{"gradus_media": "../../../../../../../../../a.png", "size": 1}"#;
    assert!(serde_json::from_str::<Media>(climbing).is_err());
}

#[test]
fn a_file_that_changes_once_it_is_open_gives_no_bytes() {
    let project = Project::default();
    let media = Media::open(project.write("a.png", png_saying("before"))).unwrap();
    let path = project.write("a.png", png_saying("beyond"));
    assert_says(&media.bytes().unwrap_err(), &["a.png: since it was opened, it has changed"]);
    fs::remove_file(path).unwrap();
    assert_says(&media.bytes().unwrap_err(), &["it has gone", "`Media::from_bytes`"]);
}
