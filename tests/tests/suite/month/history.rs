//! The history of accepts, and the outputs that are committed with a baseline.

use gradus::ErrorKind;
use gradus::report::Summary;

use super::*;

fn study(wrong: usize) -> Study<Row, String> {
    bot(20, wrong).require(AS_BASELINE)
}

#[tokio::test]
async fn each_accept_is_entered_and_the_trend_breaks_where_the_judge_changed() {
    let (project, mut commits) = (repository(), Vec::new());
    for wrong in [0, 1] {
        commits.push(git(&project, &["rev-parse", "HEAD"]).trim().to_owned());
        _ = project.run_with(accept, study(wrong)).await.unwrap();
        commit(&project);
    }
    _ = project.run_with(follow, study(9).judge(successor())).await.unwrap();
    commit(&project);
    let results = project.run(study(2).judge(successor())).await.unwrap();
    assert!(results.to_string().contains("share(pass)  1.000  0.950  |  0.950  now 0.900\n"), "{results}");
    let report = results.report.as_ref().unwrap();
    let page = std::fs::read_to_string(report).unwrap();
    let count = |part| page.matches(part).count();
    assert_eq!([count("class=\"step\""), count("class=\"break\""), count("The judge changed.")], [2, 1, 1]);
    assert!(Summary::open(report.with_extension("jsonl")).unwrap().text.contains("3 accepts"));

    let clone = colleague(&project);
    let all = accepts(&clone, 0);
    assert_eq!(
        all.iter().map(|it| it["measures"][0]["low"].as_f64().unwrap()).collect::<Vec<_>>(),
        [1.0, 0.95, 0.95]
    );
    assert_eq!([&all[0]["commit"], &all[1]["commit"]], [&commits[0], &commits[1]]);
    assert!(
        all[0]["fingerprint"] == all[1]["fingerprint"]
            && all[2]["fingerprint"] == results.run.fingerprint.to_string()
    );
    assert!(all[0]["time"].as_u64().unwrap().abs_diff(results.run.started) < 600);
    let (code, text) = gradus(&clone, &["history", "bot"]);
    let lines: Vec<&str> = text.lines().collect();
    assert!(
        code == 0 && lines[2].contains(&commits[0][..8]) && lines[2].ends_with("20        1.000"),
        "{text}"
    );
    assert!(lines[4] == "- judge changed -" && lines[5].contains("regraded"), "{text}");
    let (code, text) = gradus(&clone, &["history", "bott"]);
    assert!(code == 2 && text.contains("did you mean `bot`"), "{text}");
}

#[tokio::test]
async fn every_measure_is_entered_once_and_a_missing_grade_makes_a_range() {
    let project = Project::default();
    let study = answering(0..4, |index| [NO, "no verdict", YES, YES][index].to_owned())
        .tags(|case| vec![if case.index < 2 { "hard" } else { "easy" }.to_owned()])
        .baseline("evals/old runs.jsonl")
        .require(AS_BASELINE)
        .require("share(pass) >= 0.1")
        .require("no_worse(share(passed), baseline) where tag == easy");
    let results = project.run_with(accept, study).await.unwrap();
    assert!(warns(
        &results,
        "lacks grades in 1 trial, which count against every later run; run `GRADUS_RETRY=unscored GRADUS_ACCEPT=1"
    ));
    let expected = serde_json::json!([
        {"measure": "share(pass)", "low": 0.5, "high": 0.75},
        {"measure": "share(passed) where tag == easy", "low": 1.0, "high": 1.0},
    ]);
    assert_eq!(accepts(&project, 0)[0]["measures"], expected);
    git(&project, &["init"]);
    let merges = git(&project, &["check-attr", "merge", "evals/old runs.jsonl", "evals/cases.jsonl"]);
    assert_eq!(merges, "evals/old runs.jsonl: merge: union\nevals/cases.jsonl: merge: unspecified\n");
}

#[tokio::test]
async fn a_colleague_regrades_from_committed_files_alone() {
    let project = repository();
    let crashing = Study::new("bot", rows(20, |_| ("", "")))
        .judge(obedient())
        .repeats(2)
        .system(async |case, _, trial| match (case.index, trial.repeat()) {
            (3, 1) => Err("a scripted crash".into()),
            (index, repeat) => {
                Ok(format!("{} \"answer\"\n{index}.{repeat}", if index < 4 { NO } else { YES }))
            }
        })
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()));
    let accepted = project.run_with(accept, crashing.require(AS_BASELINE)).await.unwrap().run;
    commit(&project);

    let clone = colleague(&project);
    let today =
        || answering(0..25, |_| panic!("the system ran")).repeats(2).judge(successor()).require(AS_BASELINE);
    let regraded = clone.run_with(follow, today()).await.unwrap();
    assert_eq!((regraded.outcome, regraded.comparisons[0].moves.len()), (Outcome::Accepted, 0));
    let outputs = |run: &gradus::run::Run| -> Vec<_> {
        run.trials.iter().map(|it| (it.output.clone(), it.judgments.is_ok())).collect()
    };
    assert_eq!(outputs(&regraded.run), outputs(&accepted));
    assert_eq!(clone.run(study(10).repeats(2).judge(successor())).await.unwrap().outcome, Outcome::Fail);

    let error = clone.run_with(follow, today().repeats(1)).await.unwrap_err();
    assert!(error.to_string().contains("other factors, levels or repeats"), "{error}");
    clone.write(OUTPUTS, read(&clone, OUTPUTS).replace(YES, NO));
    let error = clone.run_with(follow, today()).await.unwrap_err();
    assert!(error.to_string().contains("or was edited"), "{error}");
    std::fs::remove_file(clone.root().join(OUTPUTS)).unwrap();
    let error = clone.run_with(follow, today()).await.unwrap_err();
    assert!(
        error.kind() == ErrorKind::Baseline && error.to_string().contains("outputs are missing"),
        "{error}"
    );
}

#[tokio::test]
async fn accepting_the_same_again_changes_only_the_history() {
    let project = repository();
    _ = project.run_with(accept, study(2)).await.unwrap();
    commit(&project);
    _ = project.run_with(accept, study(2)).await.unwrap();
    let status = git(&project, &["status", "--porcelain"]);
    assert!(status.lines().count() == 1 && status.starts_with(&format!("?? {HISTORY}/")), "{status}");
}

#[tokio::test]
async fn files_as_editors_and_git_leave_them_open_and_damaged_ones_are_refused() {
    let project = Project::default();
    _ = project.run_with(accept, study(0)).await.unwrap();
    let entry = std::fs::read_dir(project.root().join(HISTORY)).unwrap().next().unwrap().unwrap().file_name();
    let entry = format!("{HISTORY}/{}", entry.to_str().unwrap());
    for path in [BASELINE, OUTPUTS, &entry] {
        project
            .write(path, format!("\u{feff}{}", read(&project, path).trim_end().replace('\n', " \r\n\r\n")));
    }
    project.write(&format!("{HISTORY}/.DS_Store"), [0, 1]);
    project.write(&format!("{HISTORY}/._copy.jsonl"), [0, 1]);
    assert_eq!(project.run_with(follow, study(9)).await.unwrap().comparisons[0].moves, []);

    let sound = read(&project, &entry);
    for (content, message) in [
        (sound.replace("\"version\":1", "\"version\":2"), "upgrade gradus"),
        (sound.rsplit_once('\n').unwrap().0.to_owned(), "written with 20 lines of grades, and has 19"),
        (String::new(), "the file is empty"),
    ] {
        project.write(&entry, content);
        let error = project.run(study(0)).await.unwrap_err().to_string();
        assert!(error.contains(&entry) && error.contains(message), "{error}");
    }
    std::fs::remove_dir_all(project.root().join(HISTORY)).unwrap();
    assert!(warns(&project.run(study(0)).await.unwrap(), "the history of the baseline is missing"));
}

#[tokio::test]
async fn a_damaged_baseline_of_version_1_is_still_refused() {
    let project = Project::default();
    _ = project.run_with(accept, study(0)).await.unwrap();
    let sound = as_version_1(&project);
    for (content, message) in [
        (
            sound.lines().take(12).collect::<Vec<_>>().join("\n"),
            "written with 20 lines of grades, and has 10",
        ),
        (sound.replacen("\"c1\"", "\"c0\"", 1), "stands in it twice"),
    ] {
        project.write(BASELINE, content);
        let error = project.run(study(0)).await.unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
    project.write(BASELINE, sound);
    let error = project.run_with(follow, study(0)).await.unwrap_err();
    assert!(error.to_string().contains("saved only where it was accepted"), "{error}");
}
