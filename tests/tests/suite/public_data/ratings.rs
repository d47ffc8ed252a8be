//! SummEval (Fabbri et al., 2021) and LLM-Rubric (Hashemi et al., 2024): ratings on short scales.

use std::collections::{BTreeMap, HashMap};

use gradus::audit::{Agreement, Marked, Metric};
use gradus::rubric::{Criterion, Grade, Scale, Weights};

use super::csv_rows;
use crate::agreement::assert_estimate;

type Row = HashMap<String, String>;

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn summeval_alphas() {
    let rows: Vec<Row> = csv_rows("summeval/human_ratings.csv");
    for (kind, alphas) in
        [("expert", [0.5756, 0.8989, 0.7375, 0.4935]), ("crowd", [0.4530, 0.4359, 0.4437, 0.4351])]
    {
        for (name, alpha) in ["coherence", "consistency", "fluency", "relevance"].into_iter().zip(alphas) {
            let mut summaries: BTreeMap<(&str, &str), Vec<Option<Grade>>> = BTreeMap::new();
            for row in rows.iter().filter(|row| row["rater_kind"] == kind) {
                summaries
                    .entry((&row["doc_id"], &row["system"]))
                    .or_default()
                    .push(Some(number(row, name).into()));
            }
            let rated = Vec::from_iter(
                summaries.into_iter().map(|((article, _), marks)| Marked::new(article, None, marks)),
            );
            let people =
                Agreement::among_people(&Criterion::new(name, "", Scale::Integer(1..=5)), &rated, 0.95)
                    .unwrap();
            assert_eq!((people.items(), people.units()), (1200, 100));
            assert_estimate(people.measure(Metric::Alpha), alpha, alpha, 5e-5);
        }
    }
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn llm_rubric_baselines() {
    let (marks, judged): (Vec<Row>, Vec<Row>) =
        (csv_rows("llm-rubric/real_human_ratings.csv"), csv_rows("llm-rubric/real_llm_probs.csv"));
    let overall = judged.iter().filter(|row| row["criterion"] == "Q0");
    let weights =
        |row| Weights::new((1..=4).map(|grade| (grade, number(row, &format!("p{grade}"))))).unwrap();
    let weights: HashMap<&String, Weights> = overall.map(|row| (&row["text_id"], weights(row))).collect();
    let criterion = Criterion::new("satisfaction", "", Scale::Float(1.0..=4.0));
    let people_mean = marks.iter().map(|row| number(row, "Q0")).sum::<f64>() / marks.len() as f64;

    let check = |grade: fn(&Weights) -> Grade, [rmse, pearson, spearman, kendall, mean]: [f64; 5]| {
        let rate = |row: &Row| {
            Marked::new(
                &row["text_id"],
                Some(grade(&weights[&row["text_id"]])),
                [Some(number(row, "Q0").into())],
            )
        };
        let agreement =
            Agreement::with_judge(&criterion, &Vec::from_iter(marks.iter().map(rate)), 0.95).unwrap();
        assert_eq!(agreement.items(), 223);
        for (measured, published) in [
            (agreement.rmse(), rmse),
            (agreement.pearson(), pearson),
            (agreement.measure(Metric::Spearman), spearman),
            (agreement.measure(Metric::Kendall), kendall),
            (agreement.measure(Metric::Leniency), mean - people_mean),
        ] {
            assert_estimate(measured, published, published, 5e-7);
        }
    };
    check(|weights| weights.most_probable().clone(), [1.201643, 0.140091, 0.086990, 0.081134, 3.614350]);
    check(|weights| weights.expected().unwrap().into(), [0.918676, 0.177301, 0.086675, 0.065928, 3.282864]);
}
