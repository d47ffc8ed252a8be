//! A quick version of the `error_rates` benchmark, and proof that it simulates what a study does.

use gradus::gate::{ClaimOutcome, Finding};
use gradus::{Gradable, Study};
use gradus_tests::simulation::{
    Cell, Claim, LEAST_POWER_RATIO, Layout, MOST_FALSE_PASSES, Methods, PowerCell, Sample, Scale, Scenario,
    Trial,
};
use gradus_tests::{Project, obedient, rows};

gradus::rubric! {
    Binary(#[graded] answer) {
        /// Is it right?
        quality: binary,
    }

    Ordinal(#[graded] answer) {
        /// How good is it?
        #[pass(Fair)]
        #[equal_steps]
        quality: ordinal { Bad = 0 => "bad", Poor = 1 => "poor", Fair = 2 => "fair", Good = 3 => "good", Best = 4 => "best" },
    }

    Numeric(#[graded] answer) {
        /// How good is it?
        #[pass(5)]
        quality: numeric(0..=10),
    }
}

fn cell(units: usize, scale: Scale, layout: Layout, scenario: Scenario, unscored: bool) -> Cell {
    Cell { units, scale, layout, scenario, unscored }
}

#[test]
fn a_claim_at_its_threshold_is_seldom_shown() {
    for cell in [
        cell(20, Scale::Ordinal, Layout::Once, Scenario::MidScale, false),
        cell(20, Scale::Binary, Layout::Thrice(0.9), Scenario::Passing(0.8), false),
        cell(20, Scale::Numeric, Layout::Once, Scenario::NoisyCollapse(0.15), false),
        cell(60, Scale::Binary, Layout::Once, Scenario::Collapse(0.05), false),
    ] {
        for rate in cell.run(2000) {
            assert!(rate.shown.gradus <= MOST_FALSE_PASSES && rate.shown.means > 0.35, "{rate:?}");
        }
    }
}

#[test]
fn a_rare_collapse_fools_the_t_interval_only() {
    for rate in cell(20, Scale::Binary, Layout::Once, Scenario::Collapse(0.05), false).run(2000) {
        // The t interval has no width when no case collapses.
        assert!((rate.shown.t - 0.95_f64.powi(20)).abs() < 0.04 && rate.shown.gradus == 0.0, "{rate:?}");
    }
}

#[test]
fn the_simulated_rate_is_the_binomial_one() {
    // Only a run without a failure shows 0.95 in 60 cases.
    let rates = cell(60, Scale::Binary, Layout::Once, Scenario::Passing(0.95), false).run(2000);
    assert!((rates[0].shown.gradus - 0.95_f64.powi(60)).abs() < 0.015, "{rates:?}");
}

#[test]
fn losing_the_worst_answers_fools_the_other_methods_only() {
    for rate in cell(60, Scale::Ordinal, Layout::Thrice(0.5), Scenario::Passing(0.9), true).run(200) {
        assert!(rate.shown.gradus <= MOST_FALSE_PASSES && rate.shown.t > 0.15, "{rate:?}");
    }
}

#[test]
fn the_truth_is_what_the_scenario_says() {
    for scale in Scale::ALL {
        let top = f64::from(scale.top());
        for (scenario, claim, truth) in [
            (Scenario::MidScale, Claim::Mean, 0.5 * top),
            (Scenario::MidScale, Claim::MeanChange, -0.05 * top),
            (Scenario::Passing(0.8), Claim::Share, 0.8),
            (Scenario::Passing(0.8), Claim::ShareChange, -0.1),
            (Scenario::Collapse(0.02), Claim::Share, 0.98),
            (Scenario::NoisyCollapse(0.1), Claim::Mean, 0.9 * 0.95 * top),
            (Scenario::NoisyCollapse(0.1), Claim::MeanChange, -0.1 * top),
        ] {
            let found = cell(20, scale, Layout::Once, scenario, false).truth(claim);
            assert!((found - truth).abs() < 1e-12, "{scale:?}, {scenario:?}, {claim:?}: {found}");
        }
    }
}

#[test]
fn power_is_near_that_of_the_paired_t_interval() {
    for (scale, level, deviation) in
        [(Scale::Binary, 0.5, 0.3), (Scale::Ordinal, 0.9, 0.15), (Scale::Numeric, 0.5, 0.2)]
    {
        let power = PowerCell { scale, layout: Layout::Once, level, deviation }.run(500);
        assert!(power.ratio() >= LEAST_POWER_RATIO && (0.8..0.85).contains(&power.t), "{power:?}");
    }
}

/// A case's cluster, and its trial in each repeat.
type Case = (usize, Vec<Trial>);

/// Runs the sample as a study, and gives its finding on each claim.
async fn findings(cell: Cell, sample: &Sample, claims: &[(Claim, f64)]) -> Vec<Finding> {
    let repeats = if matches!(cell.layout, Layout::Thrice(_)) { 3 } else { 1 };
    let cases: Vec<Case> = (sample.units().enumerate())
        .flat_map(|(unit, trials)| trials.chunks(repeats).map(move |trials| (unit, trials.to_vec())))
        .collect();
    let clusters: Vec<usize> = cases.iter().map(|case| case.0).collect();
    let study = Study::new("simulated", rows(cases.len(), |_| ("", "")))
        .factor("bot", ["Old", "New"])
        .repeats(repeats as u32)
        .system(async move |case, configuration, trial| {
            let Trial { old, new, scored } = cases[case.index].1[trial.repeat() as usize];
            let is_new = configuration.level("bot") == Some("New");
            let grade = if is_new { new } else { old };
            Ok(match cell.scale {
                _ if is_new && !scored => "mumble".to_owned(),
                Scale::Binary => format!("quality={}", grade == 1),
                _ => format!("quality={grade}"),
            })
        })
        .judge(obedient());
    let mut study = match cell.scale {
        Scale::Binary => study.grade(Binary::rubric(), |_, _, answer| Ok(Binary { answer }.submission())),
        Scale::Ordinal => study.grade(Ordinal::rubric(), |_, _, answer| Ok(Ordinal { answer }.submission())),
        Scale::Numeric => study.grade(Numeric::rubric(), |_, _, answer| Ok(Numeric { answer }.submission())),
    };
    if matches!(cell.layout, Layout::Clusters(_)) {
        study = study.cluster(move |case| clusters[case.index].to_string());
    }
    for (claim, threshold) in claims {
        study = study.require(match claim {
            Claim::Share => format!("share(quality) >= {threshold} where bot == New"),
            Claim::Mean => format!("mean(quality) >= {threshold} where bot == New"),
            Claim::ShareChange => format!("change(share(quality), bot: Old -> New) >= {threshold}"),
            Claim::MeanChange => format!("change(mean(quality), bot: Old -> New) >= {threshold}"),
        });
    }
    let results = Project::default().run(study).await.unwrap();
    results.claims.into_iter().flat_map(|claim| claim.findings).collect()
}

#[tokio::test]
async fn a_study_reaches_the_simulations_bounds_and_outcomes() {
    for cell in [
        cell(60, Scale::Binary, Layout::Once, Scenario::Passing(0.8), true),
        cell(20, Scale::Binary, Layout::Thrice(0.5), Scenario::MidScale, false),
        cell(20, Scale::Ordinal, Layout::Thrice(0.5), Scenario::NoisyCollapse(0.15), true),
        cell(20, Scale::Numeric, Layout::Thrice(0.9), Scenario::MidScale, true),
        cell(10, Scale::Numeric, Layout::Clusters(0.5), Scenario::Passing(0.8), true),
    ] {
        let sample = cell.samples().next().unwrap();
        let (mut claims, mut expected) = (Vec::new(), Vec::new());
        for &claim in Claim::on(cell.scale) {
            let mut methods = Methods::new(claim, cell.scale);
            methods.read(&sample);
            let interval = methods.interval();
            let thresholds = [cell.truth(claim), interval.lower - 1e-6, interval.lower + 1e-6];
            let shown = thresholds.map(|threshold| methods.shows(threshold));
            assert_eq!(shown[1..], [true, false]);
            claims.extend(thresholds.map(|threshold| (claim, threshold)));
            expected.extend(shown.map(|shown| (interval, shown)));
        }
        let findings = findings(cell, &sample, &claims).await;
        assert_eq!(findings.len(), claims.len());
        for (finding, (interval, shown)) in findings.iter().zip(expected) {
            let found = finding.interval.unwrap();
            let error = (found.lower - interval.lower).abs().max((found.upper - interval.upper).abs());
            assert!(error < 1e-9, "{cell:?}: {finding:?} is not {interval:?}");
            assert_eq!(
                (finding.outcome == ClaimOutcome::Shown, finding.units, finding.unknown > 0),
                (shown, cell.units, cell.unscored),
                "{cell:?}: {finding:?}"
            );
        }
    }
}

#[tokio::test]
async fn small_clusters_cannot_outvote_a_large_one_that_fails() {
    let cases = rows(120, |index| (String::new(), format!("quality={}", index < 60)));
    let study = Study::new("lopsided", cases)
        .cluster(|case| case.index.min(60).to_string())
        .judge(obedient())
        .grade(Binary::rubric(), |_, case, ()| Ok(Binary { answer: &case.new }.submission()))
        .require("share(quality) >= 0.9")
        .require("observed(share(quality) >= 0.9)");
    let results = Project::default().run(study).await.unwrap();
    let outcomes: Vec<_> = results.claims.iter().map(|claim| claim.outcome).collect();
    assert_eq!(outcomes, [ClaimOutcome::Inconclusive, ClaimOutcome::Refuted]);
}
