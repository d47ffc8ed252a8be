//! Named baselines, which only their name moves.

use gradus::ErrorKind;
use gradus::gate::Earlier;

use super::*;

fn both(wrong: usize) -> Study<Row, String> {
    bot(20, wrong).require(AS_BASELINE).require(AS_RELEASE)
}

async fn pinned() -> Project {
    let project = Project::default();
    _ = project.run_with(accept, both(0)).await.unwrap();
    _ = project.run_with(pin, both(0)).await.unwrap();
    project
}

#[tokio::test]
async fn a_missing_one_never_gives_a_pass() {
    let project = Project::default();
    let first = project.run_with(accept, both(0)).await.unwrap();
    assert!(
        first.outcome == Outcome::Inconclusive && warns(&first, "`GRADUS_ACCEPT=release cargo test bot`")
    );
    assert!(failure(&first).contains("next: do what the warning about the baseline `release` says"));
    let error = project.run(both(0)).await.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Baseline && error.to_string().contains("no baseline `release` yet"),
        "{error}"
    );
    assert!(!project.root().join(RELEASE).exists());
}

#[tokio::test]
async fn each_moves_alone_and_the_other_is_still_judged() {
    let project = pinned().await;
    let files = || [BASELINE, RELEASE].map(|path| read(&project, path));
    let before = files();
    let repinned = project.run_with(pin, both(5)).await.unwrap();
    assert_eq!(
        (repinned.outcome, repinned.claims.len(), &*repinned.claims[0].claim),
        (Outcome::Fail, 1, AS_BASELINE)
    );
    let after = files();
    assert!(after[0] == before[0] && after[1] != before[1]);
    assert_eq!(project.run_with(accept, both(10)).await.unwrap().outcome, Outcome::Fail);
    assert_eq!(files()[1], after[1]);

    let results = project.run(both(7)).await.unwrap();
    let moves: Vec<_> =
        results.comparisons.iter().map(|since| (since.with.clone(), since.moves.len())).collect();
    assert_eq!(moves, [(Earlier::Baseline, 3), (Earlier::NamedBaseline { name: "release".to_owned() }, 2)]);
    let page = std::fs::read_to_string(results.report.unwrap()).unwrap();
    assert!(
        page.contains("Since the baseline <code>release</code>")
            && !page.contains("holds its texts is not here")
    );
}

#[tokio::test]
async fn a_study_with_only_a_named_one_has_nothing_else_to_accept() {
    let (project, study) = (Project::default(), |wrong| bot(20, wrong).require(AS_RELEASE));
    let results = project.run_with(pin, study(0)).await.unwrap();
    assert!(
        results.passed() && results.to_string().contains("ACCEPTED: this run is now the baseline `release`")
    );
    let results = project.run_with(accept, study(5)).await.unwrap();
    assert!(results.outcome == Outcome::Fail && warns(&results, "nothing was accepted"), "{results}");
    assert!(!project.root().join(BASELINE).exists());
    let (code, text) = gradus(&project, &["accept"]);
    assert!(code == 2 && text.contains("only its own name moves `release`"), "{text}");
}

#[tokio::test]
async fn a_mistyped_name_is_refused() {
    let project = pinned().await;
    for (name, study, message) in [
        ("relase", both(0), "did you mean `release`"),
        ("release", bot(20, 0).require(AS_BASELINE), "has no baseline `release`"),
        ("../release", both(0), "cannot name a baseline"),
    ] {
        let refused = project.run_with(|settings| settings.accept_named = Some(name.to_owned()), study).await;
        let error = refused.unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    assert!(warns(&project.run_with(pin, bot(20, 0)).await.unwrap(), "nothing was accepted"));
    let error = project.run(bot(20, 0).require(AS_RELEASE.replace("release", "relase"))).await.unwrap_err();
    assert!(error.to_string().contains("no baseline `relase` yet"), "{error}");
}

#[tokio::test]
async fn pinning_is_refused_where_accepting_is() {
    let project = Project::default();
    let changes: [fn(&mut Settings); 4] = [
        |settings| settings.ci = true,
        |settings| settings.limit = Some(3),
        |settings| settings.shard = "1/2".parse().ok(),
        accept,
    ];
    for change in changes {
        let error =
            project.run_with(|settings| [pin, change].iter().for_each(|it| it(settings)), both(0)).await;
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Setting);
    }
    assert!(!project.root().join("evals").exists());
}

#[tokio::test]
async fn each_follows_a_new_judge_with_its_own_outputs() {
    let project = pinned().await;
    _ = project.run_with(accept, both(8)).await.unwrap();
    let today = || both(8).judge(successor());
    let results = project.run_with(follow, today()).await.unwrap();
    assert!(
        results.passed() && warns(&results, "`GRADUS_REGRADE=baseline GRADUS_ACCEPT=release cargo test bot`")
    );
    assert_eq!(project.run(today()).await.unwrap_err().kind(), ErrorKind::Baseline);
    let named = |settings: &mut Settings| {
        pin(settings);
        settings.regrade = Some(Regrade::Baseline);
    };
    assert_eq!(project.run_with(named, today()).await.unwrap().outcome, Outcome::Accepted);
    let results = project.run(today()).await.unwrap();
    assert_eq!((results.outcome, results.comparisons[1].moves.len()), (Outcome::Fail, 8));
}

#[tokio::test]
async fn the_command_pins_compares_and_merges_by_name() {
    let project = pinned().await;
    for shard in ["1/2", "2/2"] {
        _ = project.run_with(|settings| settings.shard = shard.parse().ok(), both(5)).await.unwrap();
    }
    assert_eq!(gradus(&project, &["merge", project.root().join(".gradus/shards").to_str().unwrap()]).0, 1);
    let (code, text) = gradus(&project, &["accept", "--baseline", "relase"]);
    assert!(code == 2 && text.contains("did you mean `release`"), "{text}");
    assert_eq!(gradus(&project, &["diff", "--baseline", "release"]).0, 1);
    let (code, text) = gradus(&project, &["accept", "--baseline", "release"]);
    assert!(code == 0 && text.contains("is now the baseline `release`"), "{text}");
    assert_eq!(
        [&["diff", "--baseline", "release"][..], &["diff"]].map(|line| gradus(&project, line).0),
        [0, 1]
    );
    assert_eq!((accepts(&project, 0).len(), accepts(&project, 1).len()), (1, 2));
    let (_, text) = gradus(&project, &["doctor"]);
    assert!(text.contains("bot@release.jsonl is sound") && !text.contains("outputs.jsonl"), "{text}");
}

#[tokio::test]
async fn an_early_stop_compares_with_it_and_is_never_pinned() {
    let project = Project::default();
    let study =
        |wrong| bot(300, wrong).stop_early().require("change(share(pass), baseline(release)) >= -0.05");
    assert_eq!(project.run_with(pin, study(0)).await.unwrap().run.skipped, 0);
    let results = project.run(study(200)).await.unwrap();
    assert!(results.outcome == Outcome::Fail && results.run.skipped > 0, "{results}");
    let (code, text) = gradus(&project, &["accept", "--baseline", "release"]);
    assert!(code == 2 && text.contains("stopped early"), "{text}");
}

gradus::study! {
    #[ignore = "run by the test below"]
    declared {
        cases: Row = rows(10, |_| ("", "")),
        checks: { fine: |case| case.index < 10 },
        require: [no_worse(share(fine), baseline(release))],
    }
}

#[tokio::test]
async fn a_study_s_macro_names_one() {
    let project = Project::default();
    _ = project.run_with(pin, declared::study()).await.unwrap();
    assert!(project.run(declared::study()).await.unwrap().passed());
    assert!(project.root().join("evals/baselines/suite.month.named.declared@release.jsonl").exists());
    assert_eq!(accepts(&project, 0)[0]["measures"][0]["measure"], "share(fine)");
}

#[test]
#[ignore = "run by the test below, with its variable"]
fn prints_what_is_accepted() {
    let accepted = Settings::from_env().map(|settings| (settings.accept, settings.accept_named));
    panic!("{accepted:?}");
}

#[test]
fn the_variable_is_a_switch_or_a_name() {
    for (value, read) in [
        ("1", "Ok((true, None))"),
        ("false", "Ok((false, None))"),
        ("release", "Ok((false, Some(\"release\")))"),
        ("yes", "use 1, 0 or the name of a baseline"),
        ("Release", "small letters"),
    ] {
        let (_, text) =
            gradus_tests::child_test("month::named::prints_what_is_accepted", &[("GRADUS_ACCEPT", value)]);
        assert!(text.contains(read), "{text}");
    }
}

#[tokio::test]
async fn outputs_that_were_made_for_cases_since_edited_do_not_become_a_baseline() {
    let cases = |edited: usize| {
        rows(10, move |index| (if index < edited { "Another question" } else { "A question" }, YES))
    };
    let with_system = |edited| {
        let study = Study::new("bot", cases(edited))
            .judge(obedient())
            .system(async |case, _, _| Ok(case.new.clone()));
        study.grade(Check::rubric(), |_, _, answer| Ok(Check { answer }.submission())).require(AS_BASELINE)
    };
    let project = Project::default();
    assert!(project.run_with(accept, with_system(0)).await.unwrap().passed());
    let before = read(&project, BASELINE);
    let error = project.run_with(follow, with_system(3)).await.unwrap_err();
    assert!(error.to_string().contains("case `c0` was edited after its output was made"), "{error}");
    assert_eq!((gradus(&project, &["accept", "bot"]).0, read(&project, BASELINE)), (2, before));
    assert!(project.run_with(follow, with_system(0)).await.unwrap().passed());
}

#[tokio::test]
async fn a_looser_claim_against_a_named_baseline_does_not_silence_the_warning_of_drift() {
    let study = |wrong| {
        bot(100, wrong)
            .require(AS_BASELINE)
            .require("observed(change(share(pass), baseline(release)) >= -0.5)")
    };
    let project = Project::default();
    _ = project.run_with(pin, study(0)).await.unwrap();
    for wrong in [0, 4, 8] {
        _ = project.run_with(accept, study(wrong)).await.unwrap();
    }
    assert!(warns(&project.run(study(8)).await.unwrap(), "has drifted"));
}
