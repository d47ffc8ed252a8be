//! What the effects state agrees with the table of grades above it, and with the claims below. The grades are scripted.

use std::sync::Arc;

use fastrand::Rng;
use gradus::analysis::{Analysis, Conclusion, Contrast, Family, Fit, FitOptions, Measure, Ratings};
use gradus::{Gradable, Results, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::rubrics::Check;

gradus::rubric! {
    Style(#[graded] answer) {
        /// Is it short?
        #[pass(Fine)]
        brevity: ordinal { Rambling = 1 => "too long", Fine = 2 => "long enough", Tight = 3 => "short" },
    }

    Points(#[graded] answer) {
        /// How good is it?
        points: numeric(1..=3),
    }
}

/// A study of `prompt`, whose answer spells out its grade, given the case and the configuration's levels.
fn study(
    cases: usize,
    answer: impl Fn(usize, &[usize], usize) -> String + Send + Sync + 'static,
) -> Study<Row, String> {
    Study::new("stated", rows(cases, |_| ("", ""))).factor("prompt", ["Old", "New"]).judge(obedient()).system(
        async move |case, config, trial| Ok(answer(case.index, config.levels(), trial.repeat() as usize)),
    )
}

fn graded(study: Study<Row, String>, family: Family) -> Study<Row, String> {
    match family {
        Family::Binary => study.grade(Check::rubric(), |_, _, answer| Ok(Check { answer }.submission())),
        Family::Ordinal => study.grade(Style::rubric(), |_, _, answer| Ok(Style { answer }.submission())),
        _ => study.grade(Points::rubric(), |_, _, answer| Ok(Points { answer }.submission())),
    }
}

/// The answer that gets the grade at this position, from 0 for the worst.
fn spelt(family: Family, grade: usize) -> String {
    match family {
        Family::Binary => format!("pass={}", grade > 0),
        Family::Ordinal => format!("brevity={}", grade + 1),
        _ => format!("points={}", grade + 1),
    }
}

async fn run(study: Study<Row, String>) -> Results {
    Project::default().run(study).await.unwrap()
}

#[tokio::test]
async fn a_change_of_shape_is_said_and_each_cut_has_its_own_share() {
    let grade = |case: usize, levels: &[usize], _| {
        // Long answers mostly stay long, but the order of the cases is not quite the same.
        let (place, ends) = match levels[0] {
            0 => (case, [14, 14 + 99]),
            _ => (case / 74 * 74 + case * 31 % 74, [3, 3 + 207]),
        };
        spelt(Family::Ordinal, ends.iter().filter(|end| place >= **end).count())
    };
    let results = run(graded(study(296, grade), Family::Ordinal)).await;
    let report = results.to_string();
    for phrase in [
        "prompt changes the shape of the grades (p < 0.001)",
        "Old -> New goes from 95% to 99%, +3.7 points",
        "Tight or better: prompt matters (p < 0.001): Old -> New goes from 62% to 29%, -32.8 points",
        "Fine or better: The best is prompt=New at 99%",
    ] {
        assert!(report.contains(phrase), "no `{phrase}` in:\n{report}");
    }
    let stated = results.effects[0].factors.iter().map(|effect| effect.clearest.as_ref().unwrap());
    let counts: Vec<[f64; 2]> =
        stated.map(|it| [it.from_value, it.to_value].map(|it| (296.0 * it).round())).collect();
    assert_eq!(counts, [[282.0, 293.0], [183.0, 86.0]]);
}

/// A balanced design with grades drawn at random, often in ways that no model assumes.
#[derive(Debug)]
struct Drawn {
    family: Family,
    /// The number of levels of `top_k`, which is no factor if it is 1.
    settings: usize,
    repeats: usize,
    /// Each case's cluster.
    clusters: Option<Vec<usize>>,
    /// By case, by configuration and by repeat.
    grades: Vec<Vec<Vec<usize>>>,
}

impl Drawn {
    fn new(random: &mut Rng) -> Self {
        let family = [Family::Ordinal, Family::Ordinal, Family::Binary, Family::Numeric][random.usize(..4)];
        let (cases, settings, repeats) = (random.usize(8..40), 1 + random.usize(..4) / 3, random.usize(1..3));
        let large = random.usize(..cases / 2);
        let clusters = (random.u8(..3) == 0).then(|| (0..cases).map(|case| case.max(large)).collect());
        let (spread, noise) = (random.f64(), random.f64().powi(2));
        let cuts: Vec<[f64; 2]> = (0..2 * settings)
            .map(|_| [0.3, 0.7].map(|cut| cut + 0.7 * spread * (random.f64() - 0.5)))
            .collect();
        let mut grades: Vec<Vec<Vec<usize>>> = Vec::new();
        for case in 0..cases {
            let ease = random.f64();
            let mut grade = |configuration: usize| {
                // The large cluster likes the configurations in the opposite order.
                let own =
                    if case < large { cuts[cuts.len() - 1 - configuration] } else { cuts[configuration] };
                let score = if random.f64() < noise { random.f64() } else { ease };
                own.iter().filter(|cut| score > **cut).count().min(if family == Family::Binary {
                    1
                } else {
                    2
                })
            };
            grades.push((0..cuts.len()).map(|it| (0..repeats).map(|_| grade(it)).collect()).collect());
        }
        Self { family, settings, repeats, clusters, grades }
    }

    fn study(self: &Arc<Self>) -> Study<Row, String> {
        let own = Arc::clone(self);
        let answer = move |case: usize, levels: &[usize], repeat: usize| {
            spelt(
                own.family,
                own.grades[case][levels[0] * own.settings + levels.get(1).unwrap_or(&0)][repeat],
            )
        };
        let mut study = study(self.grades.len(), answer).repeats(self.repeats as u32);
        if self.settings > 1 {
            study = study.factor("top_k", [2, 8]);
        }
        if let Some(clusters) = self.clusters.clone() {
            study = study.cluster(move |case| clusters[case.index].to_string());
        }
        graded(study, self.family)
    }

    /// The table's total for a measure, over the configurations that `keep` accepts.
    fn total(&self, measure: &Measure, keep: impl Fn(usize) -> bool) -> usize {
        let score = |grade: &usize| match measure {
            Measure::Mean => grade + 1,
            Measure::ShareAtLeast(name) if name == "Tight" => usize::from(*grade == 2),
            _ => usize::from(*grade > 0),
        };
        let kept = self.grades.iter().flat_map(|case| case.iter().enumerate()).filter(|(it, _)| keep(*it));
        kept.flat_map(|(_, repeats)| repeats).map(score).sum()
    }

    #[track_caller]
    fn check_contrast(&self, measure: &Measure, contrast: &Contrast) {
        let level =
            |it: usize| if contrast.factor == "prompt" { it / self.settings } else { it % self.settings };
        let [before, after] = [0, 1].map(|own| self.total(measure, |it| level(it) == own));
        let trials = (self.grades.len() * self.repeats * self.settings) as f64;
        let error = (contrast.from_value * trials - before as f64).abs()
            + (contrast.to_value * trials - after as f64).abs();
        assert!(error < 1e-6, "{before} to {after}: {contrast:?}\n{self:?}");
        assert_eq!(
            contrast.difference.value.partial_cmp(&0.0),
            Some(after.cmp(&before)),
            "{contrast:?}\n{self:?}"
        );
        if let Some(odds) = contrast.odds_ratio.filter(|odds| odds.value.ln().abs() > 0.01) {
            assert_eq!(odds.value.total_cmp(&1.0), after.cmp(&before), "{contrast:?}\n{self:?}");
        }
        assert!(after != before || contrast.p_value > 0.99, "{contrast:?}\n{self:?}");
    }

    #[track_caller]
    fn check_fit(&self, fit: &Fit) {
        for contrast in &fit.contrasts {
            self.check_contrast(&fit.measure, contrast);
        }
        self.check_best(&fit.measure, fit.predictions.iter().map(|it| it.could_be_best));
        for cut in &fit.cuts {
            self.check_fit(cut);
        }
    }

    #[track_caller]
    fn check_best(&self, measure: &Measure, could_be_best: impl Iterator<Item = bool>) {
        let totals: Vec<usize> =
            (0..2 * self.settings).map(|own| self.total(measure, |it| it == own)).collect();
        for (total, could_be_best) in totals.iter().zip(could_be_best) {
            assert!(could_be_best || Some(total) < totals.iter().max(), "{totals:?}\n{self:?}");
        }
    }

    #[track_caller]
    fn check_analysis(&self, analysis: &Analysis) {
        let fit = analysis.fit.as_ref().unwrap();
        self.check_fit(fit);
        self.check_best(&fit.measure, analysis.standings.iter().map(|it| it.could_be_best));
        for effect in &analysis.factors {
            let stated = effect.clearest.as_ref().unwrap();
            self.check_contrast(&effect.measure, stated);
            assert!(stated.difference.value != 0.0 || effect.conclusion != Conclusion::Matters, "{analysis}");
        }
    }
}

#[tokio::test]
async fn nothing_stated_contradicts_the_table_or_a_claim() {
    let (mut shapes, mut ties, mut dissents) = (0, 0, 0);
    for seed in 0..std::env::var("GRADUS_TEST_STUDIES").map_or(120, |count| count.parse().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let drawn = Arc::new(Drawn::new(&mut random));
        let (statistic, measure) = match drawn.family {
            Family::Binary => ("share(pass)", Measure::ShareTrue),
            Family::Ordinal => ("share(brevity)", Measure::ShareAtLeast("Fine".into())),
            _ => ("mean(points)", Measure::Mean),
        };
        let levels = ["Old -> New", "New -> Old"][random.usize(..2)];
        // Only the claim's interval matters here, and a wide margin draws no warning about too few cases.
        let margin = if measure == Measure::Mean { 1.9 } else { 0.95 };
        let study = drawn.study().require(format!("change({statistic}, prompt: {levels}) >= -{margin}"));
        let results = run(study.confidence([0.6, 0.8, 0.95, 0.999][random.usize(..4)])).await;
        let analysis = &results.effects[0];
        drawn.check_analysis(analysis);

        let mut intervals = results.claims[0].findings.iter().filter_map(|finding| finding.interval);
        let claim_shows_change = intervals.any(|interval| interval.lower > 0.0 || interval.upper < 0.0);
        for effect in analysis.factors.iter().filter(|it| it.test.term == "prompt" && it.measure == measure) {
            if claim_shows_change {
                assert_ne!(effect.conclusion, Conclusion::Unclear, "seed {seed}: {results}");
                assert!(
                    !results.to_string().contains("No configuration can be told"),
                    "seed {seed}: {results}"
                );
            } else if effect.conclusion == Conclusion::Matters {
                assert!(drawn.settings > 1 && effect.dissent.is_some(), "seed {seed}: {results}");
            }
            ties += usize::from(effect.clearest.as_ref().unwrap().difference.value == 0.0);
            dissents += usize::from(effect.dissent.is_some());
        }
        shapes += usize::from(!analysis.fit.as_ref().unwrap().cuts.is_empty());

        // As `gradus fit` would, with a formula of the user's.
        let right = if drawn.settings > 1 { "prompt * top_k" } else { "prompt" };
        let table = Ratings::of_run(&results.run, &analysis.criterion).unwrap();
        let formula = format!("grade ~ {right} + (1|case) + (1|case:prompt)");
        drawn.check_fit(&table.fit(&formula, FitOptions::new(drawn.family)).unwrap());
    }
    assert!(
        shapes > 0 && ties > 0 && dissents > 0,
        "{shapes} changes of shape, {ties} ties, {dissents} dissents"
    );
}

/// A study in which the first `down` cases get worse, and no other changes.
fn falling(cases: usize, down: usize) -> Study<Row, String> {
    let answer = move |case: usize, levels: &[usize], _| {
        spelt(Family::Binary, usize::from(levels[0] == 0 || case >= down))
    };
    graded(study(cases, answer), Family::Binary)
}

#[tokio::test]
async fn five_down_and_none_up_is_not_called_unclear_beside_a_claim_that_shows_it() {
    let results = run(falling(18, 5).require("change(share(pass), prompt: Old -> New) >= -0.05")).await;
    let report = results.to_string();
    for phrase in [
        "interval -0.498 to -0.060",
        "prompt matters: Old -> New goes from 100% to 72%, -27.8 points. The bounds of `change(",
        "The best is prompt=Old",
    ] {
        assert!(report.contains(phrase), "no `{phrase}` in:\n{report}");
    }
    // With no claim beside it, the sign test's 0.0625 is not enough.
    assert_eq!(run(falling(18, 5)).await.effects[0].factors[0].conclusion, Conclusion::Unclear);
}

#[tokio::test]
async fn a_change_that_a_stricter_claim_does_not_show_is_not_called_clear() {
    let study = falling(30, 7).require("change(share(pass), prompt: Old -> New) >= -0.05").confidence(0.9999);
    let results = run(study).await;
    let analysis = &results.effects[0];
    assert!(
        results.claims[0].findings[0].interval.unwrap().upper > 0.0
            && analysis.factors[0].test.p_value < 0.05
    );
    assert_eq!(analysis.factors[0].conclusion, Conclusion::MayMatter);
    assert!(analysis.standings.iter().all(|standing| standing.could_be_best), "{results}");
}

#[tokio::test]
async fn claims_on_some_cases_on_the_complement_or_on_each_level_are_heeded_too() {
    let tagged = |case: &Row| vec![if case.index < 8 { "hard" } else { "easy" }.to_owned()];
    for (claim, confidence, conclusion) in [
        ("change(share(pass == false), prompt: Old -> New) <= 0.05", 0.95, Conclusion::Matters),
        ("change(share(passed), prompt: Old -> New) >= -0.05", 0.95, Conclusion::Matters),
        ("share(pass) >= 0.85", 0.7, Conclusion::Matters),
        (
            r#"change(share(pass), prompt: Old -> New) >= -0.05 where tag == "hard""#,
            0.95,
            Conclusion::MayMatter,
        ),
    ] {
        let results = run(falling(18, 5).tags(tagged).require(claim).confidence(confidence)).await;
        assert_eq!(results.effects[0].factors[0].conclusion, conclusion, "{results}");
    }
}

#[tokio::test]
async fn a_trial_that_met_an_outage_is_left_out_and_never_the_worst_grade() {
    let study = Study::new("outage", rows(40, |_| ("", "")))
        .factor("prompt", ["Old", "New"])
        .judge(obedient())
        .system(async move |case: &Row, config, trial| {
            if config.levels()[0] == 1 && case.index < 20 {
                let reply = trial.model(obedient())?.ask("<answer>\noutage\n</answer>").await;
                // Half of the failures are hidden behind an answer that fails.
                return Ok(if case.index < 10 { reply? } else { "pass=false".to_owned() });
            }
            Ok(format!("pass={}", !case.index.is_multiple_of(4)))
        });
    let results = run(graded(study, Family::Binary)).await;
    let analysis = &results.effects[0];
    assert_eq!((analysis.unscored, analysis.system_failures, analysis.standings[1].left_out), (20, 0, 20));
    assert_eq!(analysis.standings.iter().map(|it| it.quality.value).collect::<Vec<_>>(), [0.75, 0.75]);
}
