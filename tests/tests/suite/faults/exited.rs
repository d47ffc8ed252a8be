//! Code in a study that ends the process with the exit code of a pass.

use gradus::model::Scripted;
use gradus_tests::{Row, child_test, rows, verdict};

use crate::rubrics::Check;

fn exit_if_in(place: &str) {
    if std::env::var("EXIT_IN").is_ok_and(|chosen| chosen == place) {
        std::process::exit(0);
    }
}

gradus::study! {
    #[ignore = "run by the test below, with its variable"]
    fixture {
        cases: Row = rows(2, |_| ("", "Paris")),
        system: async |case| {
            exit_if_in("system");
            tokio::spawn(async { exit_if_in("task") }).await?;
            Ok(case.new.clone())
        },
        judge: Scripted::always(verdict("pass=true")),
        grade: |_, output| {
            exit_if_in("grade");
            Check { answer: output }
        },
        repeats: {
            exit_if_in("setup");
            1
        },
    }
}

#[test]
fn an_exit_with_code_0_fails_the_test() {
    let run = |place| child_test("faults::exited::fixture", &[("EXIT_IN", place)]);
    let (passed, output) = run("nowhere");
    assert!(passed && output.contains("PASS"), "{output}");
    for place in ["system", "task", "grade", "setup"] {
        let (passed, output) = run(place);
        assert!(!passed && output.contains("`process::exit` was called while a study"), "{place}: {output}");
    }
}

#[tokio::test]
#[ignore = "run by the test below"]
async fn on_its_own_runtime() {
    let study = gradus::Study::new("exiting", rows(1, |_| ("", ""))).tags(|_| std::process::exit(0));
    _ = gradus_tests::Project::default().run(study.check("fine", |_, ()| true)).await;
}

#[test]
fn an_exit_on_the_thread_that_runs_the_study_fails_the_test() {
    let (passed, output) = child_test("faults::exited::on_its_own_runtime", &[]);
    assert!(!passed && output.contains("`process::exit` was called while a study"), "{output}");
}
