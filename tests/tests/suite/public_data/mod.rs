//! Figures of public data sets that people labelled, reproduced through the public API.

mod llmbar;
mod nq301;
mod ratings;
mod reasoning;

use std::path::PathBuf;

use serde::de::DeserializeOwned;

fn text(file: &str) -> String {
    let folder = PathBuf::from(std::env::var_os("GRADUS_TEST_DATA").expect("set GRADUS_TEST_DATA"));
    std::fs::read_to_string(folder.join(file)).unwrap()
}

fn csv_rows<T: DeserializeOwned>(file: &str) -> Vec<T> {
    csv::Reader::from_reader(text(file).as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn json_rows<T: DeserializeOwned>(file: &str) -> Vec<T> {
    text(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
