//! A run whose texts do not all stay in memory.

use gradus::run::Run;
use gradus::{Gradable, Study};
use gradus_tests::{Project, Row, obedient, rows};

use crate::rubrics::Check;

#[tokio::test]
async fn every_text_is_still_there_in_the_results_and_in_the_saved_run() {
    let answer = |index: usize| format!("pass={} {}", index != 29, format!("{index}é\"").repeat(40_000));
    let study = Study::new("tests.large", rows(30, |_| ("", "")))
        .system(async move |case: &Row, _, _| Ok(answer(case.index)))
        .judge(obedient())
        .grade(Check::rubric(), |_, _, output| Ok(Check { answer: output }.submission()));
    let project = Project::default();
    let results = project.run(study).await.unwrap();
    for (index, trial) in results.run.trials.iter().enumerate() {
        assert!(results.run.graded_texts(trial).eq([answer(index)]));
        assert!(serde_json::from_str::<String>(trial.output.as_ref().unwrap()).unwrap() == answer(index));
    }
    assert!(results.to_string().contains("text: pass=false 29é"));
    let saved = Run::open(results.report.unwrap().with_extension("jsonl")).unwrap();
    let texts = |run: &Run| {
        run.trials.iter().map(|trial| (trial.output.clone(), trial.judgments.clone())).collect::<Vec<_>>()
    };
    assert!(texts(&saved) == texts(&results.run));
}
