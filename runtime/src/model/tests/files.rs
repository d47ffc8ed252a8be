//! The recording and the store, on disk.

use std::{fs, thread};

use super::*;
use crate::store::{Cache, Key};

/// Users commit these lines. If this test must change, so must the format's version.
const RECORDING: &str = concat!(
    "{\"format\":\"gradus-recording\",\"version\":1}\n",
    r#"{"key":"579c69284217cc3c65057f7598279d56","call":{"role":"judge","model":"served","system_repeat":0,"#,
    r#""judge_repeat":0,"occurrence":0,"request":{"messages":[{"role":"user","text":"Łódź?"}]}},"#,
    r#""response":{"text":"0","finish":"complete","usage":{"input":0,"cached_input":0,"output":0},"#,
    "\"latency_ms\":7}}\n"
);

fn project_with(recording: impl AsRef<[u8]>) -> Project {
    let project = Project::new();
    fs::create_dir_all(project.recording().parent().unwrap()).unwrap();
    fs::write(project.recording(), recording).unwrap();
    project
}

#[tokio::test]
async fn the_format_is_fixed() {
    let project = Project::new();
    project.run(Mode::Record, &Served::counting(), &["Łódź?"]).await;
    assert_eq!(project.recorded(), RECORDING);
    assert_eq!(fs::read_to_string(project.store().join(".gitignore")).unwrap(), "*\n");
}

#[tokio::test]
async fn a_recording_survives_editors_and_checkouts() {
    let entry = RECORDING.lines().last().unwrap();
    let variants = [
        RECORDING.replace('\n', "\r\n"),
        RECORDING.replace('\n', "\n\n"),
        RECORDING.trim_end().to_owned(),
        format!("\u{feff}{RECORDING}"),
        format!("{RECORDING}{entry}"),
    ];
    for variant in variants {
        assert_eq!(project_with(variant).run(Mode::Replay, &Served::counting(), &["Łódź?"]).await.0, ["0"]);
    }
}

#[tokio::test]
async fn damage_is_reported_with_its_line_and_left_as_it_is() {
    let entry = RECORDING.lines().last().unwrap();
    let cases: [(Vec<u8>, &str); 8] = [
        (vec![], "line 1: the file is empty"),
        (entry.into(), "line 1: this is not the header"),
        ([RECORDING.as_bytes(), b"\xff"].concat(), "line 3: the text is not UTF-8"),
        (format!("{RECORDING}<<<<<<< HEAD\n").into(), "line 3: a merge marker"),
        (RECORDING[..RECORDING.len() - 9].into(), "line 2: the line is cut short"),
        (RECORDING.replace("Łódź", "Lodz").into(), "line 2: the call does not match"),
        (format!("{RECORDING}{}", entry.replace(":7}", ":8}")).into(), "line 3: line 2 has another response"),
        (RECORDING.replace("\"finish\":\"complete\",", "").into(), "line 2: the response cannot be read"),
    ];
    for (bytes, expected) in cases {
        let project = project_with(&bytes);
        let error =
            match Recorder::open(Mode::Record, &project.store(), &project.recording(), Default::default()) {
                Ok(recorder) => stop_of(Served::counting().client(&judging(&recorder)).ask("Łódź?").await),
                Err(error) => error,
            };
        assert_eq!(error.kind(), ErrorKind::Storage);
        assert!(error.to_string().contains(&format!("support.jsonl: {expected}")), "{error}");
        assert_eq!(fs::read(project.recording()).unwrap(), bytes);
    }
}

#[test]
fn a_newer_recording_is_refused_by_name() {
    let project = project_with(RECORDING.replace("\"version\":1", "\"version\":2"));
    let error = Recorder::open(Mode::Record, &project.store(), &project.recording(), Default::default())
        .err()
        .unwrap();
    assert_eq!(error.kind(), ErrorKind::NewerFormat);
    assert!(error.to_string().contains("version 2"), "{error}");
}

#[tokio::test]
async fn a_newer_or_damaged_store_stops_the_run_before_a_call() {
    let (project, model) = (Project::new(), Served::counting());
    project.run(Mode::Auto, &model, &["a"]).await;
    let path = project.store().join("calls.sqlite");
    let stop = async |mode| stop_of(model.client(&judging(&project.open(mode))).ask("b").await);

    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 2).unwrap();
    assert_eq!(stop(Mode::Auto).await.kind(), ErrorKind::NewerFormat);

    fs::write(&path, "not a database".repeat(99)).unwrap();
    assert!(stop(Mode::Live).await.to_string().contains("it is damaged"));
    assert_eq!((fs::read_to_string(&path).unwrap(), model.calls()), ("not a database".repeat(99), 1));
}

#[tokio::test]
async fn many_connections_make_and_share_one_store() {
    let project = Project::new();
    let key = |writer: u32, number: u32| Key::of(&format!("{writer} {number}"));
    thread::scope(|threads| {
        for writer in 0..8 {
            let cache = Cache::new(&project.store());
            threads.spawn(move || {
                (0..25).for_each(|number| cache.write(&[(key(writer, number), "1".into())]).unwrap())
            });
        }
    });
    let cache = Cache::new(&project.store());
    for index in 0..200 {
        assert_eq!(cache.get(key(index / 25, index % 25)).await.unwrap().as_deref(), Some("1"));
    }
}

#[tokio::test]
async fn an_odd_reply_in_an_older_cache_is_called_for_again_and_replaced() {
    for (whole, odd) in [(r#""complete""#, r#"{"other":"abort"}"#), (r#""text":"0""#, r#""text":" ""#)] {
        let (project, model) = (Project::new(), Served::counting());
        project.run(Mode::Auto, &model, &["q"]).await;
        let store = rusqlite::Connection::open(project.store().join("calls.sqlite")).unwrap();
        store.execute("UPDATE calls SET payload = replace(payload, ?1, ?2)", [whole, odd]).unwrap();
        for _called_then_cached in 0..2 {
            assert_eq!(project.run(Mode::Auto, &model, &["q"]).await.0, ["1"]);
        }
    }
}

#[tokio::test]
async fn a_lookup_that_waits_or_is_dropped_hides_no_later_write() {
    let project = Project::new();
    let [cache, other] = [(); 2].map(|()| Cache::new(&project.store()));
    let [first, own, foreign] = ["first", "own", "foreign"].map(Key::of);
    cache.write(&[(first, "1".into())]).unwrap();
    let mut waiting = Box::pin(cache.get(own));
    assert!(futures_util::FutureExt::now_or_never(&mut waiting).is_none());
    cache.write(&[(own, "2".into())]).unwrap();
    assert_eq!(other.get(own).await.unwrap().as_deref(), Some("2"));
    assert!(futures_util::FutureExt::now_or_never(cache.get(foreign)).is_none());
    other.write(&[(foreign, "3".into())]).unwrap();
    assert_eq!(cache.get(foreign).await.unwrap().as_deref(), Some("3"));
}
