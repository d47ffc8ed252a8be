//! Users' files, as their tools write them.

mod encodings;
mod formulas;
mod layouts;
mod parquet;
mod slips;
mod yaml;

use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use gradus::run::Case;
use gradus::{Error, Study};
use gradus_tests::Project;
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug, PartialEq, Deserialize)]
struct Pair {
    question: String,
    answer: String,
}

/// What a study made of a file of cases.
#[derive(Debug)]
pub struct Reading<C> {
    /// As the trials saw them.
    pub values: Vec<C>,
    pub cases: Vec<Case>,
    /// Those that name the file.
    pub warnings: Vec<String>,
}

pub async fn read<C>(name: &str, content: impl AsRef<[u8]>) -> Result<Reading<C>, Error>
where
    C: Clone + DeserializeOwned + Send + Sync + 'static,
{
    let (project, seen) = (Project::default(), Arc::new(Mutex::new(Vec::new())));
    project.write(name, content);
    let values = Arc::clone(&seen);
    let study = Study::new("tests.files", name).concurrency(1).check("seen", move |case: &C, ()| {
        values.lock().unwrap().push(case.clone());
        true
    });
    let results = project.run(study).await?;
    let warnings = results.warnings.iter().filter(|warning| warning.contains(name)).cloned().collect();
    Ok(Reading { values: seen.lock().unwrap().clone(), cases: results.run.cases.clone(), warnings })
}

#[track_caller]
fn assert_one(warnings: &[String], parts: &[&str]) {
    let has_all = |warning: &&String| parts.iter().all(|part| warning.contains(part));
    assert_eq!(warnings.iter().filter(has_all).count(), 1, "{parts:?} in {warnings:?}");
}

impl<C> Reading<C> {
    /// Each case's id and digest, which a baseline knows it by.
    fn identities(&self) -> Vec<(&str, &str)> {
        self.cases.iter().map(|case| (&*case.id, &*case.digest)).collect()
    }
}

async fn assert_refused(name: &str, content: impl AsRef<[u8]>, expected: &str) {
    let error = read::<Pair>(name, content).await.unwrap_err().to_string();
    assert!(error.contains(name) && error.contains(expected), "no `{expected}` in: {error}");
}
