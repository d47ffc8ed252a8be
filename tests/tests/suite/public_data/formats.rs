//! Cases that other tools wrote in YAML and Parquet. The sums are by PyYAML and pyarrow.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::files::read;

#[derive(Clone, Deserialize)]
struct TimeRange {
    name: String,
    inputs: BTreeMap<String, String>,
    expected_output: BTreeMap<String, String>,
}

#[tokio::test]
#[ignore = "reads GRADUS_TEST_DATA"]
async fn datasets_of_pydantic_evals_are_cases() {
    for version in [1, 2] {
        let text = super::text(&format!("pydantic-evals-yaml/time_range_v{version}.yaml"));
        let reading = read::<TimeRange>("cases.yaml", text).await.unwrap();
        let cases = reading.values;
        assert_eq!((cases.len(), &*cases[0].name, reading.warnings.len()), (10, "Single day mention", 0));
        let texts =
            cases.iter().flat_map(|case| case.expected_output.values().chain([&case.inputs["prompt"]]));
        assert_eq!(texts.map(String::len).sum::<usize>(), 1541);
    }
}

#[derive(Clone, Deserialize)]
struct Problem {
    prompt: Vec<BTreeMap<String, String>>,
    reward_model: BTreeMap<String, String>,
}

#[tokio::test]
#[ignore = "reads GRADUS_TEST_DATA"]
async fn gsm8k_in_parquet_is_cases() {
    let bytes = std::fs::read(super::path("parquet-gsm8k/test.parquet")).unwrap();
    let cases = read::<Problem>("cases.parquet", bytes).await.unwrap().values;
    let answers = cases.iter().map(|case| case.reward_model["ground_truth"].parse::<i64>().unwrap());
    assert_eq!((cases.len(), answers.sum::<i64>()), (1319, 9_009_187));
    assert_eq!(cases.iter().map(|case| case.prompt[0]["content"].len()).sum::<usize>(), 404_925);
}
