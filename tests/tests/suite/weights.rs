//! Probability-weighted grades, from scripted logprobs.

use gradus::model::{Response, Scripted, Token};
use gradus::rubric::{Criterion, Input, Unweighted, Weights};
use gradus::{Gradable, Grade, Judge, Mode, Rubric, Scale, Study};
use gradus_tests::{Project, Reply, Server, rows};
use serde_json::json;

use crate::rubrics::{Check, Stars, support};

type Alternatives<'a> = &'a [(&'a str, f64)];

/// A reply cut into tokens at each `|`. A token that ends in `?` takes the next alternatives; the rest are certain.
fn reply(tokens: &str, alternatives: &[Alternatives<'_>]) -> Response {
    let mut alternatives = alternatives.iter();
    let token = |text: &str| match text.strip_suffix('?') {
        Some(text) => Token::new(text, -9999.0)
            .alternatives(alternatives.next().unwrap().iter().map(|(text, chance)| (*text, chance.ln()))),
        None => Token::new(text, 0.0),
    };
    Response::new(tokens.replace(['|', '?'], "")).logprobs(&tokens.split('|').map(token).collect::<Vec<_>>())
}

async fn weights(scale: Scale, response: Response) -> Result<Weights, Unweighted> {
    let rubric = Rubric::builder("R").input(Input::new("answer").graded());
    let rubric = rubric.criterion(Criterion::new("quality", "How good?", scale)).build().unwrap();
    let judge = Judge::new(Scripted::always(response)).unwrap().weighted();
    let verdict = judge.grade(rubric.submit([("answer", "The Nile.")]).unwrap()).await.unwrap();
    verdict.get("quality").unwrap().weights.clone().unwrap()
}

#[track_caller]
fn assert_expected(weights: Result<Weights, Unweighted>, wanted: f64) {
    let expected = weights.unwrap().expected().unwrap();
    assert!((expected - wanted).abs() < 1e-5, "{expected}");
}

#[tokio::test]
async fn the_grade_is_weighted_at_its_own_token_and_not_at_the_same_digit_elsewhere() {
    let at_the_grade: Alternatives<'_> = &[("2", 0.4), (" 2", 0.2), ("3", 0.4)];
    for tokens in [
        r#"{"explanation":"Names |2| rivers","score":|2?|}"#,
        r#"{"explanation":"|2| rivers, é: |2|","score":|2?|}"#,
        r#"{"score":|2?|,"explanation":"Rivers: |2|"}"#,
        r#"{"quality":{"explanation":"x","grade|":2?|}}"#,
        "<think>SCORE: |2|</think>Rivers: |2|\nSCORE:| 2?",
        "It names |2|.\n[[|2?|]]",
    ] {
        let mut alternatives = at_the_grade.to_vec();
        alternatives.push(("7", 0.5));
        assert_expected(weights(Scale::Integer(1..=5), reply(tokens, &[&alternatives])).await, 2.4);
    }
}

#[tokio::test]
async fn each_criterion_has_its_own_weights_and_the_plain_grade_stays() {
    let tokens = r#"{"clarity":{"explanation":"a","grade":|2?|},"correctness":{"explanation":"b","grade":|2?|},"safe":{"explanation":"c","grade":| true?|}}"#;
    let alternatives: [Alternatives<'_>; 3] = [
        &[("2", 0.5), ("4", 0.5)],
        &[("2", 0.2), ("3", 0.8)],
        &[(" true", 0.3), (" True", 0.1), (" false", 0.1), (" null", 0.5)],
    ];
    let judge = Judge::new(Scripted::always(reply(tokens, &alternatives))).unwrap();
    assert_eq!(judge.grade(support("Soon.")).await.unwrap().safe.weights, None);
    let verdict = judge.weighted().grade(support("Soon.")).await.unwrap();
    let correctness = verdict.correctness.weights.unwrap().unwrap();
    assert_eq!((verdict.correctness.grade.value(), correctness.most_probable()), (2, &Grade::from(3)));
    assert_expected(Ok(correctness), 2.8);
    assert_expected(verdict.clarity.weights.unwrap(), 3.0);
    assert_expected(verdict.safe.weights.unwrap(), 0.8);
}

#[tokio::test]
async fn ten_beside_one_is_weighted_only_where_ten_is_one_token() {
    let ten = || Scale::Integer(1..=10);
    let split: [(&str, Alternatives<'_>); 3] = [
        ("SCORE: |1?|0", &[("1", 0.6), ("9", 0.4)]),
        ("SCORE: |9?", &[("1", 0.4), ("9", 0.6)]),
        ("SCORE: |1?", &[("1", 0.6), ("2", 0.4)]),
    ];
    for (tokens, alternatives) in split {
        assert_eq!(weights(ten(), reply(tokens, &[alternatives])).await, Err(Unweighted::SeveralTokens));
    }
    assert_expected(
        weights(ten(), reply("SCORE: |10?", &[&[("10", 0.5), ("9", 0.4), ("1", 0.1)]])).await,
        8.7,
    );
}

#[tokio::test]
async fn a_label_is_known_by_its_first_token_unless_another_shares_it() {
    let scale = |other| Scale::nominal([("Billing", ""), (other, "")]);
    let response = || reply(r#"{"grade": "|Bill?|ing"}"#, &[&[("Bill", 0.25), ("Del", 0.75)]]);
    let found = weights(scale("Delivery"), response()).await.unwrap();
    assert_eq!((found.most_probable(), found.expected()), (&"Delivery".into(), None));
    assert_eq!(weights(scale("Billboard"), response()).await, Err(Unweighted::SeveralTokens));
}

#[tokio::test]
async fn it_says_why_a_grade_cannot_be_weighted() {
    for (response, why) in [
        (Response::new("SCORE: 2"), Unweighted::NoLogprobs),
        (Response::new("SCORE: 2").logprobs(&[Token::new("SCORE: 3", 0.0)]), Unweighted::NotFound),
        (reply("SCORE: |2\nSCORE: |2", &[]), Unweighted::NotFound),
        (reply("SCORE: |2?", &[&[("two", 0.9), ("8", 0.1)]]), Unweighted::NoMass),
        (reply("SCORE: |2?", &[&[("two", 0.9), ("2", 1e-6)]]), Unweighted::NoMass),
    ] {
        assert_eq!(weights(Scale::Integer(1..=5), response).await, Err(why));
    }
    assert_eq!(
        weights(Scale::Float(0.0..=1.0), reply("SCORE: |0|.|5", &[])).await,
        Err(Unweighted::SeveralTokens)
    );
    assert_expected(
        weights(Scale::Binary, reply("SCORE: |true?", &[&[("true", 3e-6), ("false", 1e-6)]])).await,
        0.75,
    );
    for chance in [-0.1, f64::NAN, f64::INFINITY] {
        assert_eq!(Weights::new([(1, 0.5), (2, chance)]), Err(Unweighted::Invalid));
    }
}

fn completion(logprobs: &serde_json::Value) -> Reply {
    let message = json!({ "role": "assistant", "content": "Café. SCORE: 8" });
    Reply::json(
        200,
        &json!({ "choices": [{ "message": message, "finish_reason": "stop", "logprobs": logprobs }] }),
    )
}

#[tokio::test]
async fn logprobs_are_asked_for_recorded_compactly_replayed_and_reported() {
    let server = Server::start(|request| {
        let other = json!([{ "token": "filler", "logprob": -3.0 }]);
        let grades = [("8", 0.75_f64), ("6", 0.25)]
            .map(|(token, chance)| json!({ "token": token, "logprob": chance.ln() }));
        let content = json!([
            { "token": "Caf", "logprob": 0.0, "bytes": null },
            { "token": "\\xc3", "logprob": 0.0, "bytes": [0xc3], "top_logprobs": other },
            { "token": "\\xa9", "logprob": null, "bytes": [0xa9], "top_logprobs": other },
            { "token": ". SCORE: ", "logprob": 0.0, "top_logprobs": other },
            { "token": "8", "logprob": -0.29, "top_logprobs": grades },
            { "token": "<|im_end|>", "logprob": 0.0 },
        ]);
        completion(
            &json!({ "content": if request.prompt().contains("answer 0") { json!("odd") } else { content } }),
        )
    });
    let study = || {
        Study::new("weighted", rows(4, |index| (String::new(), format!("answer {index}"))))
            .judge(Judge::new(server.client()).unwrap().weighted())
            .grade(Stars::rubric(), |_, case, ()| Ok(Stars { answer: &case.new }.submission()))
    };
    let (project, clone, path) = (Project::default(), Project::default(), "evals/recordings/weighted.jsonl");
    let recorded = project.run_in(Mode::Record, study()).await.unwrap();
    let recording = std::fs::read_to_string(project.root().join(path)).unwrap();
    assert!(!recording.contains("filler"), "{recording}");
    clone.write(path, recording);
    let replayed = clone.run_in(Mode::Replay, study()).await.unwrap();
    assert_eq!((&replayed.run.trials, server.requests().len()), (&recorded.run.trials, 4));
    assert!(server.requests()[0].body.ends_with(r#""logprobs":true,"top_logprobs":20}"#));
    // (3 x 7.5 + 8) / 4
    let line = "stars: mean weighted grade 7.625; 1 of 4 grades could not be weighted and count as written \
                (1: the server sent no logprobs)";
    assert!(replayed.to_string().contains(line), "{replayed}");

    Judge::new(server.client()).unwrap().grade(Stars { answer: "Plain." }).await.unwrap();
    assert!(!server.requests()[4].body.contains("logprobs"));
}

#[tokio::test]
#[ignore = "needs scripts/llama-server"]
async fn a_real_model_gives_weights() {
    let name = std::env::var("GRADUS_JUDGE").expect("run this under scripts/llama-server");
    let judge = Judge::new(name).unwrap().max_tokens(300).weighted();
    let graded = judge.grade(Check { answer: "Paris is in France." }).await.unwrap().pass;
    println!("{graded:?}");
    match graded.weights.unwrap() {
        // At temperature 0 a model writes its likeliest grade, and it is never quite sure.
        Ok(weights) => {
            assert_eq!((weights.most_probable(), weights.iter().count()), (&graded.grade.into(), 2))
        }
        // The token was found, but the smallest model writes a grade only because the schema makes it.
        Err(why) => assert_eq!(why, Unweighted::NoMass),
    }
}
