//! Recording a system that calls its model by itself.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use super::*;

async fn give<T>(value: T) -> Result<T, fmt::Error> {
    Ok(value)
}

#[tokio::test]
async fn a_hit_does_not_run_the_code() {
    let project = Project::new();
    let runs = Rc::new(std::cell::Cell::new(0));
    for mode in [Mode::Auto, Mode::Record, Mode::Replay] {
        let recorder = project.open(mode);
        let scope = judging(&recorder);
        let key: HashMap<u8, u8> = (0..20).map(|number| (number, number)).collect();
        let bot = async { give(runs.replace(runs.get() + 1)).await };
        assert_eq!(scope.record("case 1", &key, bot).await.unwrap(), 0);
        assert_eq!((runs.get(), scope.spent().calls), (1, 1));
        recorder.finish(Unreached::Drop).unwrap();
    }
}

#[tokio::test]
async fn cases_keys_and_studies_do_not_share_results() {
    let project = Project::new();
    let one = project.open(Mode::Auto);
    let other = Recorder::open(
        Mode::Auto,
        &project.store(),
        &project.0.path().join("other.jsonl"),
        Default::default(),
    )
    .unwrap();
    let calls = [(&one, "a", "k"), (&one, "b", "k"), (&one, "a", "j"), (&other, "a", "k")];
    for (number, (recorder, label, key)) in calls.into_iter().enumerate() {
        assert_eq!(judging(recorder).record(label, key, give(number)).await.unwrap(), number);
    }
}

#[tokio::test]
async fn an_error_comes_back_as_it_was_and_is_not_stored() {
    let recorder = Project::new().open(Mode::Auto);
    for _ in 0..2 {
        let scope = judging(&recorder);
        let error = scope.record("a", "k", async { Err::<u8, _>(fmt::Error) }).await.unwrap_err();
        assert!(error.is::<fmt::Error>() && scope.stopped().is_none());
    }
    assert_eq!(recorder.sources().failed, 2);
}

#[tokio::test]
async fn a_value_that_cannot_be_read_back_stops_the_run() {
    let project = Project::new();
    let scope = || judging(&project.open(Mode::Auto));
    let error = scope().record("a", "k", give(f64::NAN)).await.unwrap_err();
    assert!(error.to_string().contains("finite numbers"), "{error}");
    assert_eq!(scope().record("a", "k", give(0.1)).await.unwrap(), 0.1);
    let changed = scope();
    changed.record("a", "k", give(true)).await.unwrap_err();
    assert!(changed.stopped().unwrap().to_string().contains("change the key"));
}
