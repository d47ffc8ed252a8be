//! Media that a model would refuse or overlook is an error, before anything is paid for.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use gradus::agent::{Adapter, Agent};
use gradus::model::{CallError, Finish, Message, Request, Response, Scripted, ToolCall, from_fn};
use gradus::{Judge, Rule};
use gradus_tests::{Reply, Server, verdict};

use super::*;

fn padded(mut bytes: Vec<u8>, size: usize) -> Vec<u8> {
    bytes.resize(size, 0);
    bytes
}

#[tokio::test]
async fn the_last_case_is_refused_before_the_system_runs_on_the_first() {
    let gif = b"GIF89a\x08\0\x06\0\0\0\0;".to_vec();
    for (model, last, cause) in [
        ("anthropic:m", wav(8), "`anthropic:m` takes no WAV file"),
        ("gemini:m", gif, "takes no GIF file"),
        ("llamacpp:m", pdf("Due"), "takes no PDF file"),
        ("anthropic:m", png(8001, 1, |_| 0), "up to 8000 pixels a side"),
        ("anthropic:m", padded(png_saying(""), 7_864_321), "takes a PNG file of up to 7864320 bytes"),
        ("bedrock:anthropic.m", padded(png_saying(""), 3_932_161), "up to 3932160 bytes"),
        ("anthropic:m", padded(pdf(""), 24_000_001), "takes requests of up to 32 MB"),
    ] {
        let (project, runs) = (shots(&["a", "b", "c"]), Arc::new(AtomicUsize::new(0)));
        project.write("evals/shots/2.png", last);
        let (server, counter) = (Server::replying([Reply::chat("")]), Arc::clone(&runs));
        let study = Study::new("late", "evals/cases.csv")
            .judge(Client::new(model).unwrap().base_url(server.url()).api_key(""))
            .system(async move |_: &Shot, _, _| Ok(counter.fetch_add(1, Ordering::SeqCst).to_string()))
            .grade(Caption::rubric(), |_, case, answer| {
                Ok(Caption { picture: &case.picture, answer }.submission())
            });
        assert_says(&project.run(study).await.unwrap_err(), &["case `c2`", "shots/2.png", cause]);
        assert_eq!((runs.load(Ordering::SeqCst), server.requests().len()), (0, 0));
    }
}

#[tokio::test]
async fn anthropic_takes_a_file_at_its_limit_and_smaller_images_among_many() {
    let server = Server::replying([Reply::error(400, "scripted", "only the request matters")]);
    let client = Client::new("anthropic:m").unwrap().base_url(server.url()).api_key("");
    let wide = Media::from_bytes(png(2001, 1, |_| 0)).unwrap();
    let with =
        |count, media: &Media| (0..count).fold(Request::new("Well?"), |request, _| request.media(media));
    let largest = Media::from_bytes(padded(png_saying(""), 7_864_320)).unwrap();
    for (request, is_sent) in [
        (with(1, &largest), true),
        (with(20, &wide), true),
        (with(21, &wide), false),
        (with(601, &picture("")), false),
    ] {
        let before = server.requests().len();
        let error = client.complete(request).await.unwrap_err();
        assert_eq!(
            (matches!(error, CallError::Failed(_)), server.requests().len() > before),
            (is_sent, is_sent),
            "{error}"
        );
    }
}

fn blind() -> Client {
    Client::new(from_fn("blind", async |_| Ok(verdict("right=true")))).unwrap()
}

#[tokio::test]
async fn a_model_of_ones_own_must_say_that_it_takes_the_kind() {
    let (project, sighted) = (shots(&["right=true", "right=true"]), Sighted::default());
    let panel = Judge::panel([Client::new(sighted.clone()).unwrap(), blind()], Rule::Veto);
    for study in [captions(blind()), captions(panel)] {
        assert_says(
            &project.run(study).await.unwrap_err(),
            &["`blind` has not said that it takes media", "`picture`"],
        );
    }
    project.write("evals/shots/1.png", pdf("Due"));
    let error = project.run(captions(sighted.clone())).await.unwrap_err();
    assert_says(&error, &["case `c1`", "has not said that it takes the PDF", "`Model::takes_media`"]);
    assert_eq!(sighted.prompts(), [""; 0]);
}

#[tokio::test]
async fn a_system_cannot_hide_that_its_model_took_no_media() {
    for through_trial in [true, false] {
        let study = Study::new("hidden", "evals/cases.csv")
            .system(async move |case: &Shot, _, trial| {
                let model = if through_trial { trial.model(blind())? } else { blind() };
                Ok(model.complete(Request::new("Well?").media(&case.picture)).await.is_ok())
            })
            .check("fine", |_, _| true);
        assert_says(
            &shots(&["a"]).run(study).await.unwrap_err(),
            &["`blind` has not said that it takes the image"],
        );
    }
}

#[tokio::test]
async fn what_a_system_returns_is_refused_before_the_judge_is_paid() {
    let server = Server::replying([Reply::chat("")]);
    let study = Study::new("sounds", "evals/cases.csv")
        .judge(Client::new("anthropic:m").unwrap().base_url(server.url()).api_key(""))
        .system(async |_: &Shot, _, _| Ok(Media::from_bytes(wav(8))?))
        .grade(Drawing::rubric(), |_, _, picture| Ok(Drawing { request: "", picture }.submission()));
    assert_says(&shots(&["a"]).run(study).await.unwrap_err(), &["takes no WAV file"]);
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn only_a_users_turn_holds_media() {
    let (model, mut request) = (Scripted::always("Blue."), Request::new("Well?"));
    request.messages.insert(0, Message::system("Look.").media(&picture("")));
    let error = Client::new(model.clone()).unwrap().complete(request).await.unwrap_err();
    assert!(
        error.to_string().contains("move it to `Message::user`") && model.requests().is_empty(),
        "{error}"
    );
}

#[tokio::test]
async fn a_tool_cannot_give_a_model_a_hash_in_place_of_a_picture() {
    /// Takes a screenshot.
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Look {}
    let call = Response::new("").finish(Finish::ToolCalls(vec![ToolCall::new("1", "look", "{}")]));
    let model = Scripted::new([call, "Blue.".into()]);
    let mut agent =
        Agent::new(Client::new(model.clone()).unwrap()).tool("look", async |_: Look| Ok([picture("")]));
    let error = agent.ask("Well?").await.unwrap_err();
    assert!(error.to_string().starts_with("a tool's result holds a `Media`"), "{error}");
    assert_eq!(model.requests().len(), 1);
}

#[tokio::test]
async fn a_rival_that_cannot_take_a_file_is_refused_before_the_first_judge_is_paid() {
    let (project, judge) = (shots(&["right=true"]), Sighted::default());
    let rival =
        gradus::model::from_fn_with_media("listener", [gradus::media::MediaKind::Audio], async |_| {
            Ok(String::new())
        });
    let study =
        Study::new("rivals", "evals/cases.csv").named_judge("Own", judge.clone()).named_judge("Rival", rival);
    let study = study.grade(Caption::rubric(), |_, case: &Shot, ()| {
        Ok(Caption { picture: &case.picture, answer: &case.answer }.submission())
    });
    assert_says(
        &project.run(study).await.unwrap_err(),
        &["case `c0`: `listener` has not said that it takes the image"],
    );
    assert_eq!(judge.prompts(), [""; 0]);
}

#[tokio::test]
async fn media_that_was_turned_into_words_is_sent_to_nobody() {
    let spellings: [fn(&Media) -> String; 3] = [
        |media| serde_json::json!({ "scan": media }).to_string(),
        |media| format!("{:#}", serde_json::json!([media])),
        |media| format!("Look at {media:?}."),
    ];
    let server = Server::replying([Reply::chat("Fine.")]);
    for (spell, is_adapter) in spellings.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let (client, url) = (server.client(), server.url());
        let study = Study::new("spelled", "evals/cases.csv").version("1").system(
            async move |case: &Shot, _, trial| {
                Ok(match is_adapter {
                    true => trial.connect(Adapter::json(&url))?.ask(spell(&case.picture)).await.is_ok(),
                    false => trial.model(client.clone())?.ask(spell(&case.picture)).await.is_ok(),
                })
            },
        );
        let error = shots(&["a"]).run(study.check("any", |_, _| true)).await.unwrap_err();
        assert_says(&error, &["holds a `Media`, and can carry only text"]);
    }
    assert_eq!(server.requests().len(), 0);
    let look_alike = format!(r#"{{"gradus_media":"{}.png","size":1}}"#, "7".repeat(32));
    assert!(server.client().ask(look_alike).await.is_ok());
}

#[tokio::test]
async fn a_file_is_refused_early_in_the_marks_and_where_grade_indexes_the_output() {
    for file in ["evals/shots/1.png", "evals/marked.png"] {
        let (project, runs) = (shots(&["a", "b"]), Arc::new(AtomicUsize::new(0)));
        project.write("evals/marks.csv", "picture,answer,right\nmarked.png,x,true\n");
        project.write("evals/marked.png", png_saying(""));
        project.write(file, wav(8));
        let (server, counter) = (Server::replying([Reply::chat("")]), Arc::clone(&runs));
        let study = Study::new("late", "evals/cases.csv")
            .judge(Client::new("anthropic:m").unwrap().base_url(server.url()).api_key(""))
            .marks("evals/marks.csv")
            .system(async move |_: &Shot, _, _| Ok(vec![counter.fetch_add(1, Ordering::SeqCst).to_string()]))
            .grade(Caption::rubric(), |_, case, answers| {
                Ok(Caption { picture: &case.picture, answer: &answers[0] }.submission())
            });
        assert_says(&project.run(study).await.unwrap_err(), &[file, "takes no WAV file"]);
        assert_eq!((runs.load(Ordering::SeqCst), server.requests().len()), (0, 0));
    }
}
