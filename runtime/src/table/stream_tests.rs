//! A file that is streamed gives the records that it gives when it is read whole.

use super::csv::{self, DELIMITERS};
use super::record::{Kind, Record};

const HEADERS: [&str; 7] = ["a,b", "a;b", "a\tb", "a, b", "a; b", "Title\na,b", "sep=;\na;b"];
const CELLS: [&str; 14] =
    ["x", " y", "", "1,5", "1.5", "1,250", " 2.250", "\"q\"", "\"a,\r\nb\"", "\"", "a;b", "a", "b", " "];

fn content(records: &[Record]) -> Vec<(u64, &str, Kind, &str)> {
    let cells = records.iter().flat_map(|record| record.fields.iter().map(|field| (record.line, field)));
    cells.map(|(line, (name, cell))| (line, &**name, cell.kind, &*cell.source)).collect()
}

#[test]
fn whatever_the_delimiter_the_padding_and_the_decimal_marks() {
    let (mut random, mut streamed) = (fastrand::Rng::with_seed(3), 0);
    for _ in 0..6_000 {
        let mut text = HEADERS[random.usize(..HEADERS.len())].to_owned();
        let delimiter = text.chars().rfind(|character| DELIMITERS.contains(character)).unwrap();
        for _ in 0..random.usize(..5) {
            let [left, right] = [(); 2].map(|()| CELLS[random.usize(..CELLS.len())]);
            text += &format!("{}{left}{delimiter}{right}", ["\n", "\r\n", "\r", "\n\n"][random.usize(..4)]);
        }
        let mut records = Vec::new();
        let mut keep = |record| {
            records.push(record);
            Some(())
        };
        if csv::stream(text.clone(), &DELIMITERS, &mut keep).is_some() {
            let whole = csv::table(&text, &DELIMITERS).ok().filter(|table| table.malformed.is_empty());
            assert_eq!(
                whole.as_ref().map(|table| content(&table.records)),
                Some(content(&records)),
                "{text:?}"
            );
            streamed += 1;
        }
    }
    assert!(streamed > 1_500, "only {streamed} were streamed");
}
