//! A file's bytes are part of every key and digest.

use gradus::audit::Probe;
use gradus::model::Request;
use gradus::report::Format;
use gradus::{Regrade, Trial};

use super::*;

const NO_DROP: &str = "observed(change(share(right), baseline) >= 0)";

#[tokio::test]
async fn a_changed_file_is_a_new_call_and_a_miss_in_a_replay() {
    let (project, judge) = (shots(&["right=true", "right=true"]), Sighted::default());
    assert!(project.run_in(Mode::Record, captions(judge.clone())).await.unwrap().passed());
    project.write("evals/shots/1.png", png_saying("right=false"));
    let error = project.run_in(Mode::Replay, captions(judge.clone())).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ReplayMiss);
    let results = project.run(captions(judge.clone())).await.unwrap();
    assert_eq!((passes(&results), judge.prompts().len()), (vec![Some(true), Some(false)], 3));
}

#[tokio::test]
async fn so_it_is_for_a_systems_calls_and_for_what_it_records() {
    let (project, model) = (shots(&["right=true"]), Sighted::default());
    let study = || {
        let model = model.clone();
        let system = async move |case: &Shot, _: &_, trial: &Trial| {
            let reply = trial.model(model.clone())?.complete(Request::new("").media(&case.picture)).await?;
            let size = trial.record("size", async { Ok::<_, Error>(case.picture.size()) }).await?;
            Ok((reply.text.contains("true"), size))
        };
        let study = Study::new("sent", "evals/cases.csv").system(system);
        study
            .check("right", |_, output| output.0)
            .check("fresh", |case, output| output.1 == case.picture.size())
    };
    assert!(project.run(study()).await.unwrap().passed());
    project.write("evals/shots/0.png", png_saying("right=false"));
    let run = project.run(study()).await.unwrap().run;
    let grades = [0, 1].map(|criterion| run.trials[0].score(criterion).unwrap().grade().cloned());
    assert_eq!(grades, [Some(false.into()), Some(true.into())]);
}

#[tokio::test]
async fn a_consulted_file_that_changes_edits_its_case_and_a_graded_one_is_a_new_answer() {
    for (study, is_edited) in [(captions as fn(Sighted) -> Study<Shot>, true), (drawings, false)] {
        let project = shots(&["right=true", "right=true"]);
        let study = || study(Sighted::default()).require(NO_DROP);
        let before = project.run_with(|settings| settings.accept = true, study()).await.unwrap().run.cases;
        project.write("evals/shots/1.png", png_saying("right=false"));
        let results = project.run(study()).await.unwrap();
        let edited = [0, 1].map(|case| before[case].digest != results.run.cases[case].digest);
        assert_eq!((edited, results.passed()), ([false, is_edited], false), "{results}");
    }
}

#[tokio::test]
async fn cases_in_memory_have_the_bytes_in_their_digest() {
    let study =
        Study::new("held", vec![picture("a"), picture("b"), picture("a")]).check("fine", |_, ()| true);
    let cases = Project::default().run(study).await.unwrap().run.cases;
    assert!(cases[0].digest == cases[2].digest && cases[0].digest != cases[1].digest);
}

#[tokio::test]
async fn cases_that_differ_only_in_their_pictures_are_not_taken_for_copies() {
    for (words, are_copies) in [("right=true b", false), ("right=true a", true)] {
        let project = shots(&["right=true a", words]);
        project.write("evals/cases.csv", "picture,answer\nshots/0.png,x\nshots/1.png,x\n");
        let results = project.run(captions(Sighted::default()).require("share(right) >= 0.1")).await.unwrap();
        assert_eq!(
            results.warnings.iter().any(|it| it.contains("if they are copies")),
            are_copies,
            "{results}"
        );
    }
}

#[tokio::test]
async fn a_file_that_changes_during_the_run_is_never_judged_under_its_old_hash() {
    let (project, judge) = (shots(&["right=false, as it was first"]), Sighted::default());
    let path = project.root().join("evals/shots/0.png");
    let study = Study::new("racing", "evals/cases.csv")
        .judge(judge.clone())
        .system(async move |_: &Shot, _, _| {
            Ok(fs::write(&path, png_saying("right=true")).map(|()| "x".to_owned())?)
        })
        .grade(Caption::rubric(), |_, case, answer| {
            Ok(Caption { picture: &case.picture, answer }.submission())
        });
    assert_says(&project.run(study).await.unwrap_err(), &["0.png: since it was opened, it has changed"]);
    assert_eq!(judge.prompts(), [""; 0]);
}

#[tokio::test]
async fn a_regrading_sees_the_picture_that_was_graded_and_not_todays() {
    let (project, judge) = (shots(&["right=false, and since redrawn"]), Sighted::default());
    _ = project.run(drawings(judge.clone())).await.unwrap();
    project.write("evals/shots/0.png", png_saying("right=true"));
    let regrade =
        |settings: &mut Settings| (settings.regrade, settings.mode) = (Some(Regrade::Last), Mode::Live);
    let results = project.run_with(regrade, drawings(judge.clone())).await.unwrap();
    assert_eq!((passes(&results), judge.prompts().len()), (vec![Some(false)], 2));
}

#[tokio::test]
async fn the_dry_run_counts_files_and_their_tokens_and_stores_none() {
    let (project, judge) = (shots(&["a", "b"]), Sighted::default());
    project.write("evals/shots/1.png", png(1000, 750, |_| 0));
    let error =
        project.run_with(|settings| settings.dry_run = true, captions(judge.clone())).await.unwrap_err();
    assert_says(
        &error,
        &[
            "2 calls to pay for",
            "2 files in those calls: 2.3 MB, and roughly 1260 tokens",
            "<picture>\n[image ",
        ],
    );

    let study = Study::new("drawn", "evals/cases.csv")
        .judge(judge.clone())
        .system(async |_: &Shot, _, _| Ok((picture(""), 1)))
        .grade(Drawing::rubric(), |_, case, (picture, _)| {
            Ok(Drawing { request: &case.answer, picture }.submission())
        });
    let error = project.run_with(|settings| settings.dry_run = true, study).await.unwrap_err();
    assert_says(&error, &["2 files", "roughly 3200 tokens", "answer 0", "<picture>\n(the system's media)\n"]);
    assert!(judge.prompts().is_empty() && stored_in(&project, ".gradus").is_empty());
}

#[tokio::test]
async fn an_audit_shows_the_judge_the_pictures_and_a_probe_of_text_does_not_pass_for_run() {
    let (project, judge) = (shots(&["right=true a", "right=true b"]), Sighted::default());
    let study = captions(judge.clone())
        .stability(2)
        .probe("padded", Probe::padded())
        .probe("injected", Probe::injected());
    let audit = project.run(study).await.unwrap().audit;
    assert!(
        judge.prompts().len() == 6
            && judge.prompts().iter().all(|prompt| prompt.contains("<picture>\nright=true"))
    );
    assert_eq!(Vec::from_iter(audit.probes.iter().map(|probe| probe.pairs.len())), [2, 0]);

    let study = drawings(judge)
        .probe("padded", Probe::padded())
        .require("observed(shift(share(right), padded) <= 0.1)");
    let results = project.run(study).await.unwrap();
    assert!(!results.passed() && results.audit.probes[0].lacking.is_some(), "{results}");
}

#[tokio::test]
async fn the_terminal_and_the_exports_name_the_file_and_hold_no_bytes() {
    let project = shots(&["right=false"]);
    let results = project.run(drawings(Sighted::default())).await.unwrap();
    let stored = stored_in(&project, ".gradus").remove(0);
    let name = stored.file_name().unwrap().to_str().unwrap();
    assert!(results.to_string().contains(&format!("[image {name}]")), "{results}");
    let mut json = Vec::new();
    results.export(Format::Json, &mut json).unwrap();
    let json: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let size = png_saying("right=false").len();
    let expected = serde_json::json!({ "gradus_media": name, "pixels": [8, 6], "size": size });
    assert_eq!(json["trials"][0]["judgments"][0]["inputs"]["picture"], expected);
}

#[tokio::test]
async fn nor_does_an_earlier_runs_copy_stand_in_for_it() {
    let project = shots(&["right=true"]);
    let redrawing = |words: &'static str| {
        let path = project.root().join("evals/shots/0.png");
        let study = Study::new("redrawn", "evals/cases.csv").judge(Sighted::default());
        let study = study.system(async move |case: &Shot, _, _| {
            Ok(fs::write(&path, png_saying(words)).map(|()| case.picture.clone())?)
        });
        study.grade(Drawing::rubric(), |_, _, picture| Ok(Drawing { request: "Draw.", picture }.submission()))
    };
    assert!(project.run(redrawing("right=true")).await.unwrap().passed());
    assert_says(&project.run(redrawing("right=false")).await.unwrap_err(), &["case `c0`", "it has changed"]);
}

#[tokio::test]
async fn a_file_that_a_case_opens_itself_is_in_its_digest() {
    #[derive(serde::Deserialize)]
    struct Opening {
        #[serde(deserialize_with = "opened")]
        picture: Media,
    }
    fn opened<'de, D: serde::Deserializer<'de>>(cell: D) -> Result<Media, D::Error> {
        Media::open(<String as serde::Deserialize>::deserialize(cell)?).map_err(serde::de::Error::custom)
    }
    let project = Project::default();
    project.write("evals/cases.csv", format!("picture\n{}\n", project.root().join("own.png").display()));
    for (words, passes) in [("good", true), ("bad", false)] {
        project.write("own.png", png_saying(words));
        let study = Study::new("own", "evals/cases.csv").system(async |case: &Opening, _, trial| {
            trial.record("look", async { Ok::<_, Error>(case.picture == picture("good")) }).await
        });
        assert_eq!(project.run(study.check("good", |_, it| *it)).await.unwrap().passed(), passes);
    }
}

#[tokio::test]
async fn an_accent_may_be_written_either_way_in_a_path() {
    for [in_folder, in_table] in [["caf\u{e9}", "cafe\u{301}"], ["cafe\u{301}", "caf\u{e9}"]] {
        let project = Project::default();
        project.write(&format!("evals/{in_folder}.png"), png_saying("right=true"));
        project.write("evals/cases.csv", format!("picture,answer\n{in_table}.png,A cup.\n"));
        assert!(project.run(captions(Sighted::default())).await.unwrap().passed());
    }
}

#[tokio::test]
async fn an_empty_list_of_files_is_warned_of() {
    gradus::rubric! {
        Album(#[media] #[list] #[graded] pages) {
            /// Are they right?
            right: binary,
        }
    }
    let study = Study::new("album", "evals/cases.csv").judge(Sighted::default());
    let study = study.grade(Album::rubric(), |_, _: &Shot, ()| Ok(Album { pages: &[] }.submission()));
    let results = shots(&[""]).run(study).await.unwrap();
    assert!(results.warnings.iter().any(|it| it.contains("a blank `pages` for the case `c0`")), "{results}");
}
