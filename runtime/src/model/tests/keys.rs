//! Which calls count as the same.

use super::*;

#[tokio::test]
async fn repeats_are_separate_samples() {
    let (project, model) = (Project::new(), Served::new(["2", "5", "3"]));
    for _cold_then_warm in 0..2 {
        let recorder = project.open(Mode::Auto);
        for (repeat, expected) in (0..).zip(["2", "5", "3"]) {
            let scope = Scope::new(Arc::clone(&recorder), Role::Judge, 0, repeat);
            assert_eq!(model.client(&scope).ask("q").await.unwrap(), expected);
        }
        assert_eq!(model.calls(), 3);
    }
}

#[tokio::test]
async fn any_edit_to_the_request_is_a_miss() {
    let (project, model) = (Project::new(), Served::counting());
    let base = Request::new("is polite");
    let with_schema = |json| base.clone().schema(Schema::new("s", json).unwrap());
    let requests = [
        base.clone(),
        Request::new("is under 20 words"),
        base.clone().system("be strict"),
        base.clone().temperature(0.0),
        Request { default_temperature: Some(0.0), ..base.clone() },
        base.clone().max_tokens(9),
        base.clone().seed(9),
        with_schema(r#"{"why":1,"grade":1}"#),
        with_schema(r#"{"grade":1,"why":1}"#),
    ];
    for _cold_then_warm in 0..2 {
        let recorder = project.open(Mode::Auto);
        for (number, request) in requests.iter().enumerate() {
            let response = model.client(&judging(&recorder)).complete(request.clone()).await.unwrap();
            assert_eq!(response.text, number.to_string());
        }
    }
}

#[tokio::test]
async fn the_model_endpoint_role_repeats_and_occurrence_all_count() {
    let (project, model) = (Project::new(), Served::counting());
    for _cold_then_warm in 0..2 {
        let recorder = project.open(Mode::Auto);
        let scope = |role, system, judge| Scope::new(Arc::clone(&recorder), role, system, judge);
        let twice = model.client(&judging(&recorder));
        let clients = [
            twice.clone(),
            twice,
            Served { name: "other", ..model.clone() }.client(&judging(&recorder)),
            Served { endpoint: "there", ..model.clone() }.client(&judging(&recorder)),
            model.client(&scope(Role::System, 0, 0)),
            model.client(&scope(Role::Judge, 1, 0)),
            model.client(&scope(Role::Judge, 0, 1)),
        ];
        for (number, client) in clients.iter().enumerate() {
            assert_eq!(client.ask("q").await.unwrap(), number.to_string());
        }
    }
}

#[tokio::test]
async fn a_recording_serves_any_endpoint_but_not_two_at_once() {
    let (project, here) = (Project::new(), Served::counting());
    let there = Served { endpoint: "there", ..here.clone() };
    project.run(Mode::Record, &here, &["q"]).await;
    assert_eq!(project.run(Mode::Replay, &there, &["q"]).await.0, ["0"]);
    for (mode, question) in [(Mode::Replay, "q"), (Mode::Auto, "q"), (Mode::Record, "new")] {
        let recorder = project.open(mode);
        here.client(&judging(&recorder)).ask(question).await.unwrap();
        let error = stop_of(there.client(&judging(&recorder)).ask(question).await);
        assert!(error.to_string().contains("two endpoints"), "{error}");
    }
}

#[tokio::test]
async fn trials_that_make_the_same_call_share_it() {
    for mode in [Mode::Auto, Mode::Record, Mode::Live] {
        let (project, model) = (Project::new(), Served::new(["fail", "first", "second"]));
        let recorder = project.open(mode);
        let ask = async || model.client(&judging(&recorder)).ask("q").await.ok();
        assert_eq!(tokio::join!(ask(), ask()), (None, None));
        let (one, other) = tokio::join!(ask(), ask());
        assert_eq!([one, other, ask().await].map(Option::unwrap), ["first"; 3]);
        assert_eq!(recorder.sources(), Sources { called: 1, cached: 2, failed: 2, ..Sources::default() });
    }
}

#[tokio::test]
async fn a_shared_call_survives_the_trial_that_began_it() {
    let (project, model) = (Project::new(), Served::counting());
    let recorder = project.open(Mode::Auto);
    let clients = [(); 2].map(|()| model.client(&judging(&recorder)));
    let [mut first, mut second] = clients.each_ref().map(|client| Box::pin(client.ask("q")));
    assert!(futures_util::FutureExt::now_or_never(&mut first).is_none());
    assert!(futures_util::FutureExt::now_or_never(&mut second).is_none());
    drop(first);
    assert_eq!(second.await.unwrap(), "0");
}

#[test]
fn clients_made_by_name_share_a_caller_within_a_run() {
    let recorder = Project::new().open(Mode::Auto);
    let caller = |client: Client| recorder.ledger.enlist(Role::System, &client.caller);
    let named = || Client::new("openai:m").unwrap();
    assert!(Arc::ptr_eq(&caller(named()), &caller(named())));
    assert!(!Arc::ptr_eq(&caller(named()), &caller(named().api_key("another"))));
}
