//! Recording and replaying a study that tests its fallbacks.

use futures_util::FutureExt;

use super::*;

fn counting_fallbacks(project: &Project, mode: Mode) -> Arc<Recorder> {
    project.open_with(mode, Terms { fallbacks_count: true, ..Terms::default() })
}

/// One trial, whose system asks "q" and, unless it is `patient`, gives up if the reply is not at hand.
async fn trial(recorder: &Arc<Recorder>, model: &Served, label: &str, patient: bool) -> (String, bool) {
    let scope = Scope::new(Arc::clone(recorder), Role::System, 0, 0);
    let client = model.client(&scope);
    let system = async {
        let reply = if patient { Some(client.ask("q").await) } else { client.ask("q").now_or_never() };
        Ok::<_, ()>(match reply {
            Some(reply) => reply.unwrap_or_else(|error| format!("sorry: {error}")),
            None => "too slow".to_owned(),
        })
    };
    (scope.watch(label, system).await.unwrap(), scope.had_outage())
}

#[tokio::test]
async fn each_trial_of_a_shared_call_replays_as_it_was_recorded() {
    let (project, model) = (Project::new(), Served::new(["fail", "answer"]));
    for mode in [Mode::Record, Mode::Replay] {
        let recorder = counting_fallbacks(&project, mode);
        assert_eq!(trial(&recorder, &model, "hasty", false).await, ("too slow".to_owned(), true));
        assert_eq!(trial(&recorder, &model, "unlucky", true).await, ("sorry: it failed".to_owned(), true));
        assert_eq!(trial(&recorder, &model, "lucky", true).await, ("answer".to_owned(), false));
        assert_eq!((recorder.sources().abandoned, recorder.sources().failed, model.calls()), (1, 1, 2));
        recorder.finish(Unreached::Drop).unwrap();
    }
}

#[tokio::test]
async fn a_recorded_failure_stops_no_later_call() {
    let (project, model) = (Project::new(), Served::new(["fail", "fail", "fail", "answer"]));
    for (calls, mode) in (1..).zip([Mode::Record, Mode::Auto, Mode::Record, Mode::Record]) {
        let recorder = counting_fallbacks(&project, mode);
        trial(&recorder, &model, "case", true).await;
        recorder.finish(Unreached::Keep).unwrap();
        assert_eq!((model.calls(), project.recorded().contains("failures")), (calls, calls < 4));
    }
}

#[tokio::test]
async fn auto_mode_holds_nothing_for_a_call_however_it_ends() {
    let (project, model) = (Project::new(), Served::new(["fail", "answer"]));
    let recorder = project.open(Mode::Auto);
    for patient in [false, true, true, true] {
        trial(&recorder, &model, "case", patient).await;
        assert_eq!(recorder.replies.calls_in_memory(), 0);
    }
}
