//! Several runs at once on one store.

use std::path::Path;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::*;

const PROCESSES: usize = 8;

#[tokio::test]
async fn eight_processes_make_one_store_and_one_recording() {
    // No request is answered until all have a first one waiting, so that they make the store at one moment.
    let (waiting, all_here) = (Mutex::new(0), Condvar::new());
    let server = Server::start(move |request| {
        let mut waiting = waiting.lock().unwrap();
        *waiting += 1;
        all_here.notify_all();
        let too_few = |waiting: &mut usize| *waiting < PROCESSES * AT_ONCE;
        drop(all_here.wait_timeout_while(waiting, Duration::from_secs(60), too_few));
        answer(request)
    });
    let project = Project::default();
    let start = |()| as_child(&mut Command::new(this_binary()), &project, &server).spawn().unwrap();
    let outputs = [(); PROCESSES].map(start).map(|child| child.wait_with_output().unwrap());
    assert!(outputs.iter().all(|output| output.status.success()), "{outputs:?}");
    assert_eq!(server.most_at_once(), PROCESSES * AT_ONCE);

    let (clean, calls) = (clean_run().await, server.requests().len());
    let replayed = project.run_in(Mode::Replay, study(server.client())).await.unwrap();
    std::fs::remove_file(project.root().join(RECORDING)).unwrap();
    let cached = project.run(study(server.client())).await.unwrap();
    assert_eq!([findings(&replayed), findings(&cached)], [findings(&clean), findings(&clean)]);
    assert_eq!(server.requests().len(), calls);
}

/// `cargo test` runs the tests below as threads, and nextest as processes.
async fn fill_and_read_the_shared_store() {
    let (root, server) = (Path::new(env!("CARGO_TARGET_TMPDIR")).join("shared-store"), Server::start(answer));
    for mode in [Mode::Live, Mode::Auto] {
        let results = study(server.client()).root(&root).settings(in_mode(mode)).run().await.unwrap();
        assert_passed_and_saved(&results);
        assert_eq!(server.requests().len(), CALLS);
    }
}

macro_rules! sharers {
    ($($name:ident)*) => {$(
        #[tokio::test]
        async fn $name() {
            fill_and_read_the_shared_store().await;
        }
    )*};
}

sharers!(sharer_1 sharer_2 sharer_3 sharer_4 sharer_5 sharer_6 sharer_7 sharer_8);
