//! LLMBar (Zeng et al., 2024): pairs with a gold preference, judged in both orders.

use std::collections::HashMap;

use gradus::audit::{Agreement, Marked, Metric, Tournament};
use gradus::rubric::{Criterion, Pick, Scale};
use serde::Deserialize;

use super::{csv_rows, json_rows};
use crate::agreement::assert_estimate;

#[derive(Deserialize)]
struct Item {
    item_id: usize,
    subset: String,
    gold: u8,
}

#[derive(Deserialize)]
struct Call {
    item_id: usize,
    judge: String,
    strategy: String,
    order: u8,
    picked: Option<char>,
}

#[derive(Debug, Deserialize)]
struct Published {
    subset: String,
    judge: String,
    strategy: String,
    n: usize,
    correct_12: usize,
    correct_21: usize,
    correct_both: usize,
    same_winner: usize,
    accuracy_pct: f64,
}

#[test]
#[ignore = "needs GRADUS_TEST_DATA"]
fn all_published_rows_come_from_the_recorded_picks() {
    let items: HashMap<usize, Item> =
        json_rows::<Item>("llmbar/items.jsonl").into_iter().map(|item| (item.item_id, item)).collect();
    let calls: Vec<Call> = csv_rows("llmbar/verdicts.csv");
    let mut studies: HashMap<[&String; 3], Vec<&Call>> = HashMap::new();
    for call in &calls {
        studies.entry([&items[&call.item_id].subset, &call.judge, &call.strategy]).or_default().push(call);
    }
    let criterion = Criterion::new("first_is_better", "", Scale::Binary);
    let published: Vec<Published> = csv_rows("llmbar/published_statistics.csv");
    assert_eq!(published.len(), 180);
    for row in &published {
        let (mut tournament, mut orders) = (Tournament::new(), [Vec::new(), Vec::new()]);
        let mut unparsed: HashMap<usize, usize> = HashMap::new();
        for call in &studies[&[&row.subset, &row.judge, &row.strategy]] {
            let (case, swapped, gold_is_1) =
                (call.item_id.to_string(), call.order == 21, items[&call.item_id].gold == 1);
            let (first, second) =
                if gold_is_1 == swapped { ("worse", "better") } else { ("better", "worse") };
            let pick =
                call.picked.map(|letter| if letter == 'a' { Pick::ShownFirst } else { Pick::ShownSecond });
            tournament.add(&case, first, second, pick).unwrap();
            let picked_1 = call.picked.map(|letter| ((letter == 'a') != swapped).into());
            orders[usize::from(swapped)].push(Marked::new(case, picked_1, [Some(gold_is_1.into())]));
            *unparsed.entry(call.item_id).or_default() += usize::from(pick.is_none());
        }
        let orders = orders.map(|rated| Agreement::with_judge(&criterion, &rated, 0.95).unwrap());
        let tally = tournament.tally("better", None);

        // The authors count an unparsed reply as wrong, and two of them as the same winner.
        let accuracy = orders.each_ref().map(|order| *order.measure(Metric::Exact).unwrap().estimate.start());
        let both_unparsed = unparsed.values().filter(|&&count| count == 2).count();
        let correct = accuracy.map(|share| (share * row.n as f64).round() as usize);
        assert_eq!(
            [
                orders[0].items(),
                correct[0],
                correct[1],
                tally.wins,
                tally.wins + tally.losses + both_unparsed
            ],
            [row.n, row.correct_12, row.correct_21, row.correct_both, row.same_winner],
            "{row:?}"
        );
        assert!((50.0 * (accuracy[0] + accuracy[1]) - row.accuracy_pct).abs() < 0.051, "{row:?}");
        if [&row.subset, &row.judge, &row.strategy] == ["Natural", "GPT-4", "CoT"] {
            assert_estimate(orders[0].measure(Metric::Kappa), 0.877651, 0.877651, 5e-7);
        }
    }
}
