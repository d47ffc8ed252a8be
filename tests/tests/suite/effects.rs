//! What a study says of its factors.

use gradus::analysis::{Basis, Diagnosis, Family, Measure, Ratings};
use gradus::model::{Price, Response, Scripted, Usage};
use gradus::{Gradable, Outcome, Results, Study};
use gradus_tests::{Factorial, Project, Row, obedient, rows};

use crate::rubrics::{Check, Support, support};

/// A study of `prompt`, which helps, and `top_k`, which does not, with scripted grades.
fn simulated(cases: usize, repeats: usize) -> Study<Row, String> {
    let grades = [Family::Ordinal, Family::Numeric, Family::Binary].map(|family| {
        let simulation = Factorial { cases, levels: (2, 2), repeats, effect: 1.5, ..Factorial::null(family) };
        simulation.rows(&mut fastrand::Rng::with_seed(2))
    });
    Study::new("effects", rows(cases, |_| ("", "")))
        .factor("prompt", ["Old", "New"])
        .factor("top_k", [2, 8])
        .repeats(repeats as u32)
        .judge(obedient())
        .system(async move |case, config, trial| {
            let row = (case.index * 4 + config.levels()[0] * 2 + config.levels()[1]) * repeats
                + trial.repeat() as usize;
            let [ordinal, numeric, binary] = grades.each_ref().map(|grades| grades[row].1);
            let (correctness, clarity) = ((ordinal - 2.0).max(1.0), (4.0 + numeric).round().clamp(0.0, 10.0));
            Ok(format!("correctness={correctness} clarity={clarity} safe={}", binary > 0.0))
        })
        .grade(Support::rubric(), |_, _, output| Ok(support(output).submission()))
}

/// A study of 40 cases whose answer follows from the case and the level.
fn scripted(levels: &[&str], answer: fn(usize, usize) -> Option<&'static str>) -> Study<Row, String> {
    Study::new("scripted", rows(40, |_| ("", "")))
        .factor("case", levels)
        .judge(obedient())
        .system(async move |case, config, _| {
            Ok(answer(case.index, config.levels()[0]).ok_or("down")?.to_owned())
        })
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

fn passes(pass: bool) -> Option<&'static str> {
    Some(if pass { "pass=true" } else { "pass=false" })
}

async fn run(study: Study<Row, String>) -> Results {
    Project::default().run(study).await.unwrap()
}

#[track_caller]
fn assert_says(results: &Results, phrases: &[&str]) {
    let report = results.to_string();
    assert!(phrases.iter().all(|phrase| report.contains(phrase)), "{report}");
}

#[tokio::test]
async fn each_criterion_gets_its_scales_model() {
    let results = run(simulated(60, 3)).await;
    let measures = [Measure::ShareAtLeast("Partial".into()), Measure::Mean, Measure::ShareTrue];
    assert_eq!(results.effects.len(), 3);
    for (analysis, measure) in results.effects.iter().zip(measures) {
        let fit = analysis.fit.as_ref().unwrap();
        assert_eq!((fit.basis, &fit.measure, fit.units), (Basis::Model, &measure, 60));
        assert!(fit.coefficient("promptNew").unwrap().estimate > 0.0, "declared order sets the reference");
        let best: Vec<bool> = analysis.standings.iter().map(|standing| standing.could_be_best).collect();
        assert_eq!(best, [false, false, true, true]);
        assert!(analysis.standings.iter().all(|it| it.cost.is_none() && it.on_frontier.is_none()));
        assert!((analysis.components.iter().map(|it| it.share).sum::<f64>() - 1.0).abs() < 1e-9);
        assert!(analysis.to_string().lines().count() <= 6, "{analysis}");
    }
    // Repeats bring (π²/3)/3 of a variance of 1 + (π²/3)/3, so doubling them narrows by 14%.
    assert!((results.effects[1].advice.unwrap().twice_the_repeats.unwrap() - 0.14).abs() < 0.05);
    let heading = "effects on correctness (predicted share at Partial or better";
    assert_says(
        &results,
        &[heading, "prompt matters (p < 0.001): Old -> New goes", "top_k makes no clear", "add cases"],
    );

    let own =
        Ratings::of_run(&results.run, "clarity").unwrap().fit("grade ~ prompt + (1|case)", Family::Numeric);
    assert_eq!(own.unwrap().ratings, 720);
}

#[tokio::test]
async fn partial_designs_and_clusters_are_fitted() {
    let study =
        simulated(48, 1).exclude("prompt == Old && top_k == 8").cluster(|case| (case.index / 3).to_string());
    let results = run(study).await;
    let fit = results.effects[1].fit.as_ref().unwrap();
    assert_eq!((fit.units, fit.basis, results.effects[1].standings.len()), (16, Basis::Model, 3));
    assert_eq!(results.effects[1].advice.unwrap().twice_the_repeats, None);
    assert_says(&results, &["This design cannot tell that from prompt:top_k."]);
}

#[tokio::test]
async fn a_failure_is_the_worst_grade_and_an_unscored_trial_is_counted() {
    let answer = |case, level| match (case, level) {
        (..10, 1) => None,
        (10..14, 1) => Some("no verdict"),
        _ => passes(true),
    };
    let results = run(scripted(&["Old", "New"], answer)).await;
    let analysis = &results.effects[0];
    assert_eq!((analysis.system_failures, analysis.unscored, analysis.standings[1].left_out), (10, 4, 4));
    assert!((analysis.standings[1].quality.value - 26.0 / 36.0).abs() < 1e-9);
    assert_says(
        &results,
        &["4 unscored (4 in case=New)", "10 system failures took the worst", "best is case=Old at 100%"],
    );
}

#[tokio::test]
async fn copied_repeats_are_no_help() {
    let results =
        run(scripted(&["Old", "New"], |case, level| passes(case < 20 + 10 * level)).repeats(3)).await;
    assert_eq!(results.effects[0].fit.as_ref().unwrap().diagnoses, [Diagnosis::NearIdenticalRepeats]);
    assert_says(&results, &["goes from 50% to 75%, +25.0 points", "twice the repeats by 0%: add cases"]);
}

#[tokio::test]
async fn a_study_with_nothing_to_fit_keeps_its_outcome() {
    let results = run(scripted(&["Old", "New"], |_, _| passes(true))).await;
    assert_eq!(results.outcome, Outcome::Pass);
    assert_says(&results, &["Every grade passes, so nothing can be compared."]);
    let results = run(scripted(&["Old", "New"], |_, _| Some("no verdict"))).await;
    assert_eq!((results.outcome, results.run.trials.len()), (Outcome::Inconclusive, 80));
    assert_says(&results, &["Not analysed: no trial has a grade.", "80 unscored"]);
    let without_factors = Project::default().run(crate::study::answers(rows(3, |_| ("", "")))).await.unwrap();
    assert!(without_factors.effects.is_empty());
}

#[tokio::test]
async fn the_frontier_leaves_out_what_is_worse_and_dearer() {
    let study = || {
        let mut response = Response::new("Fine.").usage(Usage::new(1000, 0, 100));
        response.latency = std::time::Duration::from_millis(250);
        let model = Scripted::always(response);
        Study::new("frontier", rows(40, |_| ("", "")))
            .factor("calls", [1, 2, 3])
            .judge(obedient())
            .system(async move |case, config, trial| {
                let level = config.levels()[0];
                for _ in 0..=level {
                    trial.model(model.clone())?.ask("Well?").await?;
                }
                Ok(format!("pass={}", (case.index * (level + 1) * 7 + level) % 41 < [20, 36, 28][level]))
            })
            .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
    };
    let results = run(study().prices([("scripted", Price::per_million(2.0, 10.0))])).await;
    let standings = &results.effects[0].standings;
    assert_eq!(
        standings.iter().map(|it| it.on_frontier).collect::<Vec<_>>(),
        [Some(true), Some(true), Some(false)]
    );
    assert!((standings[1].cost.unwrap() - 2.0 * (1000.0 * 2.0 + 100.0 * 10.0) / 1e6).abs() < 1e-12);
    assert_says(
        &results,
        &["Unbeaten on quality, cost and time per trial: calls=2 (", "cost 0.0060, 0.50 s"],
    );
    let unpriced = run(study()).await;
    assert!(unpriced.effects[0].standings.iter().all(|standing| standing.cost.is_none()));
    assert_says(&unpriced, &["unknown cost"]);
}

#[tokio::test]
async fn labels_are_not_analysed_and_what_does_not_apply_is_counted() {
    gradus::rubric! {
        Advice(#[graded] answer) {
            /// What is it about?
            topic: nominal { Diet => "food", Drugs => "medicine" },
            /// Is the dose right?
            #[not_applicable("it names no dose")]
            dose: binary,
        }
    }
    let study = Study::new("advice", rows(12, |_| ("", "")))
        .factor("prompt", ["Old", "New"])
        .judge(obedient())
        .system(async |case, _, _| {
            Ok(format!(r#"topic="Diet" dose={}"#, ["true", "false", r#""N/A""#][case.index % 3]))
        })
        .grade(Advice::rubric(), |_, _, output| Ok(Advice { answer: output }.submission()));
    let results = run(study).await;
    let [analysis] = &results.effects[..] else { panic!("{results}") };
    assert_eq!((analysis.criterion.as_str(), analysis.not_applicable, analysis.unscored), ("dose", 8, 0));
    assert_says(&results, &["8 not applicable", "Too few independent cases (8)"]);
}
