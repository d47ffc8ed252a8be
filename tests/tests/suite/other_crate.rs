//! Rubrics, scales and studies that another crate declares.
#![deny(clippy::pedantic)]

use gradus::Outcome;
use gradus::model::Scripted;
use gradus_consumer::awkward::{self, raw::Raw as Renamed, shadowed};
use gradus_consumer::rubrics::scales::*;
use gradus_consumer::studies;
use gradus_tests::{Project, Row, rows, tagged};

gradus::rubric! {
    Borrowed(#[graded] answer) {
        /// How good is it?
        #[pass(Fair)]
        merit: Quality,
        /// How helpful is it?
        stars: gradus_consumer::rubrics::scales::Stars,
    }
}

gradus::study! {
    #[ignore = "run below"]
    both {
        cases: Row = rows(2, |_| ("", "Because.")),
        judge: Scripted::always("merit: 2\nstars: 5\nloop: 1\nfn: dyn"),
        grade: |case| (Borrowed { answer: &case.new }, Renamed { r#type: "", r#match: &case.new }),
        require: [observed(share(merit == Fair) >= 1), observed(share(r#fn == r#dyn) >= 1)],
    }
}

#[tokio::test]
async fn studies_run_with_the_rubrics_and_scales_of_another_crate() {
    let project = Project::default();
    let results = project.run(both::study()).await.unwrap();
    assert_eq!(results.outcome, Outcome::Pass, "{results}");
    let results = project.run(studies::everything::study()).await.unwrap();
    assert_eq!(results.outcome, Outcome::Pass, "{results}");
    assert_eq!(tagged(&awkward::local(), "answer"), "I am local.");
}

#[tokio::test]
async fn a_users_constants_do_not_capture_generated_names() {
    let judge = Scripted::always("verdict: 2\nraw: true");
    let _ = Project::default().run(shadowed::constants::study().judge(judge.clone())).await.unwrap();
    let requests = judge.requests();
    let mut outputs: Vec<&str> =
        requests.iter().map(|request| tagged(&request.messages[0].text, "read")).collect();
    outputs.sort_unstable();
    assert_eq!(outputs, ["1 3 4", "2 3 4"]);
}
