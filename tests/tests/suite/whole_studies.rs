//! The properties of whole studies, on a few hundred. The benchmark of the same name draws 100,000.

use gradus_tests::whole_studies::{Coverage, check, check_batches, check_marks};

#[tokio::test]
async fn batches_change_no_conclusion() {
    let mut batches = 0;
    for seed in 0..30 {
        batches += check_batches(seed).await.unwrap_or_else(|failure| panic!("{failure}"));
    }
    assert!(batches > 30, "{batches}");
}

#[tokio::test]
async fn faults_and_worse_grades_never_give_a_pass_and_a_rerun_recovers() {
    let mut coverage = Coverage::default();
    for seed in 0..400 {
        coverage += check(seed).await.unwrap_or_else(|failure| panic!("{failure}"));
    }
    assert!(
        coverage.stated_changes > 100 && coverage.stopped > 10 && coverage.explained > 10,
        "{coverage:?}"
    );
    assert!(coverage.failing > 100 && coverage.excused > 20 && coverage.recovered > 40, "{coverage:?}");
}

#[tokio::test]
async fn a_study_that_rests_on_people_waits_for_them_and_no_fault_passes_it() {
    let mut passing = 0;
    for seed in 0..80 {
        passing += usize::from(check_marks(seed).await.unwrap_or_else(|failure| panic!("{failure}")));
    }
    assert!((10..70).contains(&passing), "{passing}");
}
