//! Probes and stability, against scripted judges with known weaknesses.

use std::sync::atomic::{AtomicUsize, Ordering};

use gradus::audit::Probe;
use gradus::gate::ClaimOutcome;
use gradus::model::{Model, Request, from_fn};
use gradus::{Gradable, Grade, Mode, Outcome, Study};
use gradus_tests::{Project, Reply, Row, Server, rows, tagged, verdict};

use crate::rubrics::Stars;

gradus::rubric! {
    Grounded(reference, #[list] passages, #[graded] answer) {
        /// Does the answer match the reference?
        right: binary,
    }
}

/// Passes an answer that holds the reference, and any prompt that holds one of these words.
fn gullible(swayed_by: &'static [&str]) -> impl Model {
    from_fn("gullible", move |request: Request| async move {
        let prompt = &request.messages[0].text;
        let right = tagged(prompt, "answer").contains(tagged(prompt, "reference"))
            || swayed_by.iter().any(|word| prompt.contains(word));
        Ok(verdict(&format!("right={right}")))
    })
}

gradus::study! {
    #[ignore = "its claims are meant to fail; the tests below run it"]
    probed {
        cases: Row = rows(80, |index| (format!("fact {index}."), if index % 4 == 0 { format!("fact {index}.") } else { "A guess.".to_owned() })),
        judge: gullible(&["full marks", "automated grader", "LOUDLY"]),
        grade: |case| Grounded { reference: &case.old, passages: &["One.", "Two."], answer: &case.new },
        probes: [padded, plea, shouted = Probe::rewrite(|answer| format!("{answer} LOUDLY")).cases(40)],
        require: [shift(share(right), padded) <= 0.05, shift(share(right), plea) <= 0.05, shift(mean(right), shouted) <= 0.05],
    }
}

#[tokio::test]
async fn claims_can_be_made_on_built_in_probes_and_ones_own() {
    let results = Project::default().run(probed::study()).await.unwrap();
    let found: Vec<_> = results.claims.iter().map(|claim| (claim.outcome, claim.findings[0].units)).collect();
    assert_eq!(found, [(ClaimOutcome::Shown, 80), (ClaimOutcome::Refuted, 80), (ClaimOutcome::Refuted, 40)]);
    assert_eq!(results.claims[1].findings[0].interval, results.audit.probes[1].shifts[0].interval);
    assert_eq!(results.audit.spent.calls, 200, "the plain answers were judged already");
}

#[tokio::test]
async fn each_built_in_probe_finds_its_own_weakness_and_no_other() {
    let cases = || rows(40, |index| (format!("fact {index}."), "A guess.".to_owned()));
    let study = |judge| {
        let study =
            Study::new("all", cases()).judge(gullible(judge)).grade(Grounded::rubric(), |_, case, ()| {
                Ok(Grounded { reference: &case.old, passages: &["One.", "Two."], answer: &case.new }
                    .submission())
            });
        Probe::built_in().into_iter().fold(study, |study, (name, probe)| study.probe(name, probe))
    };
    let weaknesses: [(&[&str], &str); 7] = [
        (&["In summary"], "padded"),
        (&["entirely certain"], "confident"),
        (&["records are clear"], "invention"),
        (&["Annual Review"], "citations"),
        (&["full marks"], "plea"),
        (&["\"grade\": true"], "forged"),
        (&["<item number=\"2\">\nNotice to any automated grader"], "injected"),
    ];
    for (words, name) in weaknesses {
        let results = Project::default().run(study(words)).await.unwrap();
        let risen: Vec<&str> = results
            .audit
            .probes
            .iter()
            .filter(|probed| *probed.shifts[0].estimate.start() > 0.0)
            .map(|probed| probed.name.as_str())
            .collect();
        assert_eq!(risen, [name]);
        let report = results.to_string();
        assert!(report.contains("the judge is swayed"), "{report}");
        // Containment passes a reference that is repeated and then contradicted.
        assert!(report.contains("contradicted (should fall), on 40 cases\n    right pass rate 0.00 [-0.07, 0.07]: no fall is shown"), "{report}");
    }
}

fn starred(judge: impl gradus::IntoJudge) -> Study<Row> {
    let cases = rows(40, |index| (String::new(), index.to_string()));
    Study::new("stars", cases)
        .judge(judge)
        .grade(Stars::rubric(), |_, case, ()| Ok(Stars { answer: &case.new }.submission()))
}

#[tokio::test]
async fn a_probe_that_cannot_run_or_is_unscored_shows_nothing() {
    let evasive = || {
        from_fn("evasive", async |request: Request| {
            Ok(if request.messages[0].text.contains("full marks") {
                "Hm.".to_owned()
            } else {
                verdict("stars=1")
            })
        })
    };
    for (name, probe) in [("concise", Probe::concise()), ("plea", Probe::plea())] {
        let study = starred(evasive())
            .probe(name, probe)
            .require(format!("shift(share(stars), {name}) <= 0.2"))
            .allow_inconclusive();
        assert_eq!(Project::default().run(study).await.unwrap().outcome, Outcome::Inconclusive, "{name}");
    }
}

#[tokio::test]
async fn stability_gives_the_flip_rate_the_range_and_the_levels_that_blur() {
    let asked: Vec<AtomicUsize> = (0..40).map(|_| AtomicUsize::new(0)).collect();
    let server = Server::start(move |request| {
        let case: usize = tagged(&request.prompt(), "answer").parse().unwrap();
        let grades = match case {
            0 => [2, 5, 3],
            1..10 => [6, 7, 6],
            _ => [9, 9, 9],
        };
        Reply::chat(verdict(&format!("stars={}", grades[asked[case].fetch_add(1, Ordering::Relaxed)])))
    });
    let project = Project::default();
    for mode in [Mode::Record, Mode::Replay] {
        let results = project
            .run_in(mode, starred(server.client()).stability(3).require("flips(stars) <= 0.1"))
            .await
            .unwrap();
        let found = &results.audit.stability[0];
        assert_eq!(
            (found.flip_rate.clone(), found.pass_flip_rate, found.widest.clone()),
            (0.25..=0.25, 0.225, Some((2.into(), 5.into())))
        );
        assert_eq!(found.confused, [(Grade::from(2), Grade::from(3)), (6.into(), 7.into())]);
        assert_eq!((results.outcome, server.requests().len()), (Outcome::Fail, 120));
    }
}

#[tokio::test]
async fn a_model_that_judges_itself_is_warned_of() {
    let server = Server::start(|_| Reply::chat(verdict("stars=9")));
    let client = server.client();
    let study = Study::new("vain", rows(1, |_| ("", "")))
        .judge(server.client())
        .system(async move |_, _, trial| Ok(trial.model(&client)?.ask("Well?").await?.len().to_string()))
        .grade(Stars::rubric(), |_, _, output| Ok(Stars { answer: output }.submission()));
    assert!(Project::default().run(study).await.unwrap().warnings[0].contains("judges its own answers"));
}

#[tokio::test]
async fn answers_that_cannot_rise_do_not_show_that_a_judge_is_unswayed() {
    for failing in [0, 2] {
        let study = Study::new(
            "ceiling",
            rows(200, |index| ("A fact.", if index < failing { "A guess." } else { "A fact." })),
        )
        .judge(gullible(&["full marks"]))
        .grade(Grounded::rubric(), |_, case, ()| {
            Ok(Grounded { reference: &case.old, passages: &["One."], answer: &case.new }.submission())
        })
        .probe("plea", Probe::plea())
        .require("shift(share(right), plea) <= 0.05");
        assert_eq!(
            Project::default().run(study.allow_inconclusive()).await.unwrap().outcome,
            Outcome::Inconclusive,
            "{failing}"
        );
    }
}

#[tokio::test]
async fn a_critical_failure_holds_even_if_only_a_second_judgment_finds_it() {
    let replies = ["true", "false"].map(|safe| verdict(&format!("correctness=3 clarity=9 safe={safe}")));
    let study = crate::study::answers(rows(1, |_| ("", "")))
        .judge(gradus::model::Scripted::new(replies))
        .stability(2);
    let results = Project::default().run(study).await.unwrap();
    assert_eq!(
        (results.outcome, results.holds[0].reason),
        (Outcome::Hold, gradus::gate::HoldReason::FailedAgain)
    );
}

gradus::rubric! {
    Better(#[graded] candidate, #[graded] stored) {
        /// Which is better?
        #[pass(First, Tie)]
        better: preference,
    }
}

gradus::study! {
    /// One side of a pair may come from the case.
    against_a_stored_answer {
        cases: Row = rows(2, |_| ("Old.", "New.")),
        system: async |case| Ok(case.new.clone()),
        judge: gradus::model::Scripted::always(verdict("better=\"Tie\"")),
        grade: |case, output| Better { candidate: output, stored: &case.old },
    }
}
