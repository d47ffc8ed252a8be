//! What a claim comes to when grades are missing, systems fail and cases are related.

use std::time::Duration;

use gradus::gate::{ClaimOutcome, Finding, HoldReason, Remedy};
use gradus::model::{Price, Request, Response, Scripted, Usage, from_fn};
use gradus::{Gradable, Outcome, Results, Study};
use gradus_tests::{Project, Row, child_test, obedient, rows, tagged, verdict};

use crate::rubrics::{Check, Stars};

pub const YES: &str = "pass=true";
pub const NO: &str = "pass=false";

gradus::rubric! {
    Cited(#[graded] answer) {
        /// Are its sources real?
        #[not_applicable("it cites nothing")]
        real: binary,
        /// Is the dose safe?
        #[critical]
        #[not_applicable("it names no dose")]
        dose: binary,
    }
}

/// A system that gives each case's old or new answer, and fails on `crash`.
pub fn bot(cases: Vec<Row>) -> Study<Row, String> {
    Study::new("bot", cases).factor("prompt", ["Old", "New"]).judge(obedient()).system(
        async |case, config, trial| {
            let answer = if config.level("prompt") == Some("Old") { &case.old } else { &case.new };
            if answer == "provider down" {
                let down = from_fn("down", async |_| {
                    Err::<String, _>(gradus::model::CallError::Failed("503".to_owned()))
                });
                trial.model(down)?.ask("Hello?").await?;
            }
            if answer == "crash" { Err("a scripted crash".into()) } else { Ok(answer.clone()) }
        },
    )
}

pub fn checked(cases: Vec<Row>) -> Study<Row, String> {
    bot(cases).grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

fn cited(cases: Vec<Row>) -> Study<Row, String> {
    bot(cases).grade(Cited::rubric(), |_, _, output| Ok(Cited { answer: output }.submission()))
}

async fn run(study: Study<Row, String>) -> Results {
    Project::default().run(study).await.unwrap()
}

fn last(results: &Results) -> &Finding {
    results.claims[0].findings.last().unwrap()
}

const NO_WORSE: &str = "change(share(pass), prompt: Old -> New) >= -0.05";

#[tokio::test]
async fn failures_stay_in_the_denominator() {
    let results = run(checked(rows(5, |index| (YES, if index < 2 { YES } else { "outage" })))
        .require("observed(share(pass) >= 0.9)"))
    .await;
    let finding = last(&results);
    assert_eq!(
        (finding.estimate.clone(), finding.unknown, finding.remedy),
        (Some(0.4..=1.0), 3, Some(Remedy::FewerUnscored))
    );
    assert!(!results.passed() && results.to_string().contains("between 0.400 and 1.000"));

    let nothing = run(checked(rows(5, |_| (YES, "outage"))).require("observed(share(pass) >= 0.9)")).await;
    assert_eq!(last(&nothing).estimate, Some(0.0..=1.0));
}

#[tokio::test]
async fn no_negation_turns_an_outage_or_a_crash_into_a_pass() {
    for claim in [
        "share(pass) <= 0.1",
        "share(pass == false) >= 0.9",
        "share(pass != true) >= 0.9",
        "observed(mean(pass) < 0.5)",
    ] {
        for answer in ["outage", "crash"] {
            assert!(
                !run(checked(rows(40, |_| (answer, answer))).require(claim).allow_inconclusive())
                    .await
                    .passed(),
                "{claim} {answer}"
            );
        }
        assert!(run(checked(rows(40, |_| (NO, NO))).require(claim)).await.passed(), "{claim}");
    }
}

#[tokio::test]
async fn a_judge_that_fails_on_the_worst_answers_cannot_make_a_worse_bot_look_better() {
    let cases = rows(200, |index| {
        (if index % 10 == 0 { NO } else { YES }, if index % 10 < 3 { "outage" } else { YES })
    });
    let results = run(checked(cases).require(NO_WORSE)).await;
    assert_eq!((results.outcome, last(&results).estimate.clone()), (Outcome::Inconclusive, Some(-0.2..=0.1)));
    assert!(results.to_string().contains("no number of cases cures"));
}

#[tokio::test]
async fn a_claim_is_refuted_only_with_the_unscored_at_their_best() {
    for (unscored, outcome) in [(5, ClaimOutcome::Refuted), (35, ClaimOutcome::Inconclusive)] {
        let cases = rows(100, |index| {
            (
                YES,
                if index < unscored {
                    "outage"
                } else if index < 50 {
                    NO
                } else {
                    YES
                },
            )
        });
        assert_eq!(last(&run(checked(cases).require("share(pass) >= 0.8")).await).outcome, outcome);
    }
}

#[tokio::test]
async fn one_case_has_no_interval_and_three_have_the_exact_one() {
    let one = run(checked(rows(1, |_| (YES, YES))).repeats(30).require("share(pass) >= 0.01")).await;
    assert_eq!((last(&one).interval, one.outcome), (None, Outcome::Inconclusive));
    // R: binom.test(2, 3, conf.level = 0.9)
    let three =
        run(checked(rows(3, |index| (YES, if index == 0 { NO } else { YES }))).require("share(pass) >= 0.5"))
            .await;
    let interval = last(&three).interval.unwrap();
    assert!(
        (interval.lower - 0.135_350_4).abs() < 1e-6 && (interval.upper - 0.983_047_6).abs() < 1e-6,
        "{interval:?}"
    );
}

#[tokio::test]
async fn results_keep_the_order_of_the_cases() {
    let judge = from_fn("uneven", async |request: Request| {
        let delay: u64 = tagged(&request.messages[0].text, "answer").parse().unwrap();
        tokio::time::sleep(Duration::from_millis(delay)).await;
        Ok(verdict(&format!("stars={}", delay / 10 + 1)))
    });
    let study = Study::new("order", rows(3, |index| ("", ["90", "40", "1"][index])))
        .judge(judge)
        .grade(Stars::rubric(), |_, case, ()| Ok(Stars { answer: &case.new }.submission()));
    let run = Project::default().run(study).await.unwrap().run;
    let found: Vec<String> = run
        .trials
        .iter()
        .map(|trial| format!("{} {}", run.label(trial), trial.score(0).unwrap().grade().unwrap()))
        .collect();
    assert_eq!(found, ["c0 10", "c1 5", "c2 1"]);
}

#[tokio::test]
async fn a_clean_sheet_is_reported_with_its_upper_bound() {
    let results = run(checked(rows(60, |_| (YES, YES))).require("share(pass) >= 0.95")).await;
    assert!(
        results.passed()
            && results.to_string().contains("no failure in 60 still allows a failure rate of 4.9%"),
        "{results}"
    );
    assert!(
        results.warnings.iter().any(|warning| warning.contains("top of the scale in every configuration"))
    );
    assert!(results.warnings.iter().any(|warning| warning.contains("59 cases, from `c1` on")));
    let spread = run(checked(rows(60, |index| (if index < 20 { NO } else { YES }, YES)))
        .require("observed(share(pass) >= 0)"))
    .await;
    assert_eq!(
        spread.warnings,
        ["`observed(share(pass) >= 0)` holds whatever the grades are, so it tests nothing"]
    );
}

#[tokio::test]
async fn inconclusive_fails_and_says_what_would_settle_it() {
    let study = |answer| checked(rows(20, |_| (YES, answer))).require("share(pass) >= 0.95");
    let results = run(study(YES)).await;
    // 0.95^59 is the first power under 0.05.
    assert_eq!(
        (results.outcome, last(&results).remedy),
        (Outcome::Inconclusive, Some(Remedy::MoreCases(Some(59))))
    );
    assert!(results.to_string().contains("a second try raises the chance of a false pass"));
    assert!(run(study(YES).allow_inconclusive()).await.passed());
    assert!(!run(study(NO).allow_inconclusive()).await.passed());
    assert!(run(study(YES).confidence(0.6)).await.passed());
    let broken =
        run(checked(rows(3, |_| (YES, "crash"))).require("share(pass) >= 0.3").allow_inconclusive()).await;
    assert_eq!((broken.passed(), last(&broken).remedy), (false, Some(Remedy::FewerSystemErrors)));
}

gradus::study! {
    #[ignore = "run by the test below, which reads its output"]
    too_small {
        cases: Row = rows(20, |_| (YES, YES)),
        factors: { new: bool = [false, true] },
        system: async |case| Ok(case.new.clone()),
        judge: Scripted::new([""; 0]),
        grade: |_, output| Check { answer: output },
        require: [share(pass) >= 0.95, share(pass) >= 0.5, change(share(pass), new: false -> true) >= -0.05],
    }
}

#[test]
fn a_claim_that_cannot_be_shown_is_reported_before_any_call() {
    let (_, output) = child_test("claims::too_small", &[]);
    let (before_the_first_call, _) = output.split_once("run out of replies").unwrap();
    assert!(
        before_the_first_call
            .contains("a perfect run would not show `share(pass) >= 0.95`: that takes at least 59 cases"),
        "{output}"
    );
    assert!(
        before_the_first_call.contains("identical results would not show `change(")
            && !output.contains(">= 0.5`"),
        "{output}"
    );
}

#[tokio::test]
async fn a_cluster_is_one_unit_of_evidence() {
    let study = || checked(rows(60, |_| (YES, YES))).require("share(pass) >= 0.9");
    let clustered = run(study().cluster(|case| (case.index / 10).to_string())).await;
    assert_eq!((last(&clustered).units, clustered.outcome), (6, Outcome::Inconclusive));
    assert!((last(&clustered).interval.unwrap().lower - 0.05_f64.powf(1.0 / 6.0)).abs() < 1e-9);
    assert!(run(study()).await.passed());
}

#[tokio::test]
async fn tags_select_cases_and_an_unknown_one_is_refused() {
    let study = |claim: &str, odd: &'static str| {
        let tags = move |case: &Row| vec![if case.index < 4 { "billing" } else { odd }.to_owned()];
        checked(rows(10, |index| (YES, if index < 4 { YES } else { NO }))).tags(tags).require(claim)
    };
    let billing = run(study("observed(share(pass) >= 1) where tag == billing", "other")).await;
    assert_eq!((billing.passed(), last(&billing).units), (true, 4));
    assert!(!run(study("observed(share(pass) > 0) where tag != \"billing\"", "other")).await.passed());
    for (claim, odd, message) in [
        ("tag == biling", "other", "did you mean `billing`?"),
        ("tag == billing", "billing, late", "looks like several"),
    ] {
        let error = Project::default()
            .run(study(&format!("share(pass) >= 0.5 where {claim}"), odd))
            .await
            .unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[tokio::test]
async fn the_old_systems_faults_do_not_hide_a_regression() {
    let fixed =
        run(checked(rows(80, |index| (if index < 30 { "crash" } else { YES }, YES))).require(NO_WORSE)).await;
    assert_eq!((fixed.passed(), last(&fixed).estimate.clone()), (true, Some(0.0..=0.375)));
    for (faulty, old, new) in [
        (30, "provider down", NO),
        (30, "crash", "crash"),
        (30, "crash", NO),
        (80, "crash", NO),
        (30, "outage", NO),
    ] {
        let cases = rows(80, |index| if index < faulty { (old, new) } else { (YES, YES) });
        assert_eq!(
            run(checked(cases).require(NO_WORSE).allow_inconclusive()).await.outcome,
            Outcome::Inconclusive,
            "{old} {new}"
        );
    }
}

#[tokio::test]
async fn a_critical_case_holds_and_ship_narrows_the_hold() {
    let study = |old, new| {
        let cases = rows(50, |index| if index == 7 { (old, new) } else { (YES, YES) });
        checked(cases).critical(|case| case.index == 7).require("observed(share(pass) >= 0.9)")
    };
    for (answer, reason) in
        [(NO, HoldReason::Failed), ("outage", HoldReason::Unscored), ("crash", HoldReason::SystemFailed)]
    {
        let results = run(study(YES, answer).ship("prompt == New")).await;
        assert_eq!(
            (results.outcome, results.claims[0].outcome, results.holds[0].reason),
            (Outcome::Hold, ClaimOutcome::Shown, reason)
        );
        assert_eq!(results.run.label(&results.run.trials[results.holds[0].trial]), "c7 [prompt=New]");
    }
    assert_eq!(run(study(NO, YES)).await.outcome, Outcome::Hold);
    assert_eq!(run(study(NO, YES).ship("prompt == New")).await.outcome, Outcome::Pass);
}

#[tokio::test]
async fn not_applicable_cannot_dodge_a_claim() {
    let cases = || {
        rows(100, |index| {
            ("real=true dose=true", if index < 50 { "real=\"N/A\" dose=true" } else { "real=true dose=true" })
        })
    };
    for claim in [
        "share(real) >= 0.8",
        "share(real != false) >= 0.8",
        "change(share(real), prompt: Old -> New) >= -0.1 where applicable",
    ] {
        assert_eq!(run(cited(cases()).require(claim)).await.outcome, Outcome::Inconclusive, "{claim}");
    }
    let results = run(cited(cases()).require("share(real) >= 0.8 where applicable")).await;
    assert_eq!((results.passed(), last(&results).units, results.run.counts().not_applicable), (true, 50, 50));
    assert!(
        results.run.counts().unscored.is_empty()
            && results.to_string().contains("50 not applicable, and left out")
    );
}

#[tokio::test]
async fn a_critical_criterion_without_a_grade_is_not_a_pass() {
    let study = |answer| {
        cited(rows(10, |index| {
            ("real=true dose=true", if index == 0 { answer } else { "real=true dose=true" })
        }))
        .require("observed(share(real) >= 0.5)")
    };
    assert_eq!(run(study("outage")).await.holds[0].reason, HoldReason::Unscored);
    let skipped = || study("real=true dose=\"N/A\"");
    assert_eq!(run(skipped()).await.holds[0].reason, HoldReason::NotApplicable);
    assert_eq!(
        run(skipped().require("observed(share(dose == NotApplicable) <= 0.1)")).await.outcome,
        Outcome::Pass
    );
    for limit in [
        "observed(share(dose == NotApplicable) <= 0.05)",
        "observed(share(dose == NotApplicable) <= 1)",
        "share(dose == NotApplicable) <= 0.2",
    ] {
        assert_eq!(
            run(skipped().require(limit).allow_inconclusive()).await.outcome,
            Outcome::Hold,
            "{limit}"
        );
    }
}

/// The old system makes one call in each trial, and the new one two.
fn spender(usage: Usage, through_the_trial: bool) -> Study<Row, String> {
    let mut response = Response::new(YES).usage(usage);
    response.latency = Duration::from_millis(250);
    let model = Scripted::always(response);
    Study::new("spender", rows(4, |_| ("", "")))
        .factor("calls_made", [1, 2])
        .judge(obedient())
        .system(async move |_, config, trial| {
            for _ in (0..=config.levels()[0]).filter(|_| through_the_trial) {
                trial.model(model.clone())?.ask("Well?").await?;
            }
            Ok(YES.to_owned())
        })
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()))
}

#[tokio::test]
async fn spending_is_measured_for_the_system_alone() {
    let prices = [("scripted", Price::per_million(2.0, 10.0).cached_input(0.5))];
    let figures = [
        ("mean(tokens)", 2400.0),
        ("total(calls)", 8.0),
        ("max(latency)", 0.5),
        ("total(cost)", 8.0 * (300.0 * 2.0 + 200.0 * 0.5 + 700.0 * 10.0) / 1e6),
        ("change(mean(tokens), calls_made: 1 -> 2)", 1200.0),
    ];
    for (measure, figure) in figures {
        for (limit, outcome) in [(figure, Outcome::Pass), (figure * 0.99, Outcome::Fail)] {
            let study = spender(Usage::new(300, 200, 700), true)
                .prices(prices)
                .require(format!("observed({measure} <= {limit})"));
            assert_eq!(run(study).await.outcome, outcome, "{measure} <= {limit}");
        }
    }
}

#[tokio::test]
async fn unknown_spending_is_not_zero() {
    let metered = Usage::new(1, 0, 1);
    for (study, measure) in [
        (spender(metered, true), "cost"),
        (spender(Usage::default(), true), "tokens"),
        (spender(metered, false), "calls"),
    ] {
        let results =
            run(study.require(format!("observed(mean({measure}) <= 100)")).allow_inconclusive()).await;
        assert_eq!(
            (results.outcome, last(&results).remedy),
            (Outcome::Inconclusive, Some(Remedy::KnownSpending)),
            "{measure}"
        );
    }
}

#[tokio::test]
async fn one_cluster_that_fails_is_not_excused_and_a_blank_one_is_refused() {
    let study = |name: &'static str| {
        checked(rows(50, |_| (NO, NO)))
            .cluster(move |_| name.to_owned())
            .require("share(pass) >= 0.9")
            .allow_inconclusive()
    };
    assert_eq!(run(study("all")).await.outcome, Outcome::Inconclusive);
    assert!(Project::default().run(study(" ")).await.unwrap_err().to_string().contains("is blank"));
}

#[tokio::test]
async fn a_factor_that_the_system_ignores_is_pointed_out() {
    for (new, warned) in [(YES, true), ("pass=true again", false)] {
        let results = run(checked(rows(3, |_| (YES, new))).require(NO_WORSE)).await;
        assert_eq!(results.warnings.iter().any(|warning| warning.contains("uses `config.prompt`")), warned);
    }
}
