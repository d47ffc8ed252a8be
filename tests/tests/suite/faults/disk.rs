//! A disk that is full, read-only or damaged.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use gradus::ErrorKind;

use super::*;

const STORE: &str = ".gradus/calls.sqlite";
const EMPTY_RECORDING: &str = "{\"format\":\"gradus-recording\",\"version\":1}\n";
const NOBODY: u32 = 65_534;

/// The path and everything under it.
fn tree(path: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(path).into_iter().flatten();
    entries.flat_map(|entry| tree(&entry.unwrap().path())).chain([path.to_owned()]).collect()
}

fn contents(path: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    // A run that stops adds an empty file to say so.
    tree(path)
        .into_iter()
        .filter(|path| !path.ends_with("unfinished"))
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

fn set_modes(path: &Path, mode: u32) {
    tree(path).iter().for_each(|path| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap());
}

/// Permissions do not bind root, so root runs the child as another user, who may not see the binary's folder.
fn unprivileged() -> Command {
    if !rustix::process::geteuid().is_root() {
        return Command::new(this_binary());
    }
    let mut command = Command::new("/proc/self/exe");
    command.uid(NOBODY).gid(NOBODY);
    command
}

/// A limit on the size of files stands for a full disk: a write past it is cut short, and then fails.
fn with_room(kib: usize) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .arg("-c")
        .arg(format!("trap '' XFSZ; ulimit -f {}; exec \"$0\" \"$@\"", kib * 2))
        .arg(this_binary());
    command
}

fn assert_fails(mut command: Command, project: &Project, server: &Server, expected: &[&str]) {
    let output = as_child(&mut command, project, server).output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(!output.status.success() && expected.iter().all(|part| text.contains(part)), "{output:?}");
}

/// A project whose store holds the judge's calls, and not the system's.
async fn half_cached(server: &Server) -> Project {
    let project = Project::default();
    let judged = Study::new("judged", cases(CASES))
        .judge(server.client())
        .grade(Stars::rubric(), |_, case, _| Ok(Stars { answer: &case.new }.submission()));
    assert_eq!(project.run(judged).await.unwrap().run.sources.failed, 0);
    project
}

#[tokio::test]
async fn a_full_disk_stops_the_run_and_keeps_what_was_stored() {
    let clean = clean_run().await;
    for (kib, most_lost) in [(0, 0), (2, AT_ONCE), (16, AT_ONCE), (40, AT_ONCE), (100, AT_ONCE)] {
        let (project, server) = (Project::default(), Server::start(answer));
        let recording = project.write(RECORDING, EMPTY_RECORDING);
        assert_fails(with_room(kib), &project, &server, &[".gradus", "check that the disk has room"]);
        assert_eq!(fs::read_to_string(recording).unwrap(), EMPTY_RECORDING);
        assert_eq!(findings(&project.run(study(server.client())).await.unwrap()), findings(&clean));
        assert!(server.requests().len() <= CALLS + most_lost, "{kib} KiB: {}", server.requests().len());
        assert_eq!(fs::read_to_string(project.root().join(".gradus/.gitignore")).unwrap(), "*\n");
    }
}

#[tokio::test]
async fn a_full_disk_leaves_the_old_recording_whole() {
    let (project, server) = (Project::default(), Server::start(answer));
    assert_eq!(project.run_in(Mode::Record, study(server.client())).await.unwrap().run.sources.failed, 0);
    let before = contents(project.root());
    assert_fails(with_room(4), &project, &server, &["faulty.jsonl: cannot write the recording", "has room"]);
    assert!(contents(project.root()) == before);
}

#[tokio::test]
async fn a_read_only_folder_stops_the_run_before_a_call() {
    let server = Server::start(answer);
    let places = [
        (Project::default(), ""),
        (half_cached(&server).await, ".gradus"),
        (half_cached(&server).await, STORE),
    ];
    for (project, place) in places {
        let store = || fs::read(project.root().join(STORE)).ok();
        let (before, calls) = (store(), server.requests().len());
        set_modes(project.root(), 0o777);
        set_modes(&project.root().join(place), 0o555);
        assert_fails(unprivileged(), &project, &server, &[".gradus", "can be written"]);
        assert!(store() == before && server.requests().len() == calls, "{place}");
        set_modes(project.root(), 0o777);
    }
}

#[tokio::test]
async fn a_recording_that_cannot_be_written_costs_no_call() {
    let (project, server) = (Project::default(), Server::start(answer));
    let recording = project.write(RECORDING, EMPTY_RECORDING);
    set_modes(project.root(), 0o777);
    set_modes(&project.root().join("evals"), 0o555);
    assert_fails(unprivileged(), &project, &server, &["cannot write the recording", "can be written"]);
    assert_eq!(fs::read_to_string(recording).unwrap(), EMPTY_RECORDING);
    set_modes(&project.root().join("evals"), 0o777);
    assert!(project.run_in(Mode::Record, study(server.client())).await.unwrap().passed());
    assert_eq!(server.requests().len(), CALLS);
}

#[tokio::test]
async fn a_damaged_store_is_named_and_left_as_it_is() {
    let (project, server) = (Project::default(), Server::start(answer));
    assert_eq!(project.run(study(server.client())).await.unwrap().run.sources.failed, 0);
    let sound = fs::read(project.root().join(STORE)).unwrap();
    let mut random = fastrand::Rng::with_seed(3);
    let mut scrambled = |page: usize| {
        let mut bytes = sound.clone();
        random.fill(&mut bytes[page * 4_096..][..4_096]);
        bytes
    };
    let cut = [50, 4_096, sound.len() - 4_096].map(|length| sound[..length].to_vec());
    for bytes in (0..sound.len() / 4_096).map(&mut scrambled).chain(cut) {
        let damaged = Project::default();
        let path = damaged.write(STORE, &bytes);
        let error = damaged.run(study(server.client())).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Storage);
        assert!(
            ["calls.sqlite", "it is damaged"].iter().all(|part| error.to_string().contains(part)),
            "{error}"
        );
        assert!(fs::read(path).unwrap() == bytes && server.requests().len() == CALLS);
    }
}

#[tokio::test]
async fn a_recording_with_merge_markers_is_named_and_left_as_it_is() {
    let (project, server) = (Project::default(), Server::start(answer));
    assert_eq!(project.run_in(Mode::Record, study(server.client())).await.unwrap().run.sources.failed, 0);
    let recorded = fs::read_to_string(project.root().join(RECORDING)).unwrap();
    let mut lines: Vec<&str> = recorded.lines().collect();
    lines.splice(4..6, ["<<<<<<< HEAD", lines[4], "=======", lines[5], ">>>>>>> theirs"]);
    project.write(RECORDING, lines.join("\n"));
    let before = contents(project.root());
    for mode in [Mode::Auto, Mode::Replay, Mode::Record] {
        let error = project.run_in(mode, study(server.client())).await.unwrap_err().to_string();
        assert!(
            error.contains("faulty.jsonl: line 5: a merge marker") && error.contains("restore"),
            "{error}"
        );
        assert!(contents(project.root()) == before && server.requests().len() == CALLS);
    }
}
