//! Files that can be read, but not as they were meant.

use super::{Pair, assert_one, assert_refused, read};

const SWALLOWED: &str = "the quote that opens this cell takes in";
const INCHES: &str = "question,answer\n\"Hello he said,greeting\nThe nail is 6\",length\nWhy?,Because\n";
const DITTOS: &str = "question,answer\nOne?,yes\nTwo?,\"\n\nThree?,\"";

#[tokio::test]
async fn a_quote_that_swallows_rows_is_refused_between_tabs() {
    for (text, place) in [
        (INCHES, "line 2, column `question`"),
        (DITTOS, "line 3, column `answer`"),
        ("id,question,answer\n1,One?,yes\n2,\",\"\n", "line 3, column `question`"),
    ] {
        assert_refused("cases.tsv", text.replace(',', "\t"), &format!("{place}: {SWALLOWED}")).await;
    }
    let meant = read::<Pair>("cases.tsv", "\"question\"\t\"answer\"\n\"a\tb\nc\"\td").await.unwrap();
    assert_eq!(meant.values[0].question, "a\tb\nc");
}

#[tokio::test]
async fn a_quote_that_swallows_rows_is_a_warning_between_commas() {
    for (text, line) in [(INCHES, "line 2"), (DITTOS, "line 3")] {
        assert_one(&read::<Pair>("cases.csv", text).await.unwrap().warnings, &[line, SWALLOWED]);
    }
    for (name, text) in [
        ("a.csv", "question,answer\nq,\"One, two.\nThree, four.\""),
        ("a.tsv", "question\tanswer\nq\t\"a\nb\""),
    ] {
        assert_eq!(read::<Pair>(name, text).await.unwrap().warnings, [""; 0]);
    }
}

#[tokio::test]
async fn names_that_differ_only_in_case_are_a_warning() {
    let lines = "{\"question\": \"q\", \"answer\": \"a\"}\n{\"question\": \"q\", \"answer\": \"a\", \"Answer\": \"b\"}";
    for (name, text) in [("cases.csv", "question,answer,Answer\nq,a,b"), ("cases.jsonl", lines)] {
        assert_one(&read::<Pair>(name, text).await.unwrap().warnings, &["line 2: `answer` and `Answer`"]);
    }
}

#[tokio::test]
async fn ids_that_look_the_same_are_refused() {
    for [first, second] in [["t1", "t1 "], ["\u{a0}t1", "t1"], ["é", "e\u{301}"]] {
        let text = format!("id,question,answer\n{first},q,a\nt2,q,a\n{second},q,b");
        let expected = format!("line 4: the id `{second}` is also on line 2, but for what cannot be seen");
        assert_refused("cases.csv", text, &expected).await;
    }
}

#[tokio::test]
async fn a_last_row_of_totals_is_not_counted_without_a_word() {
    for row in ["Total,,", "TOTAL:,,2", ",Grand total,50%"] {
        let text = format!("id,question,answer\nt1,q,a\nt2,q,b\n{row}\n,,\n");
        assert_refused("cases.csv", text, "line 4: the last row").await;
    }
    let warnings =
        async |rows| read::<Pair>("cases.csv", format!("question,answer\n{rows}")).await.unwrap().warnings;
    assert_one(&warnings("q,1\nTotal,1").await, &["line 3", "`Total`, seems to sum up"]);
    assert_eq!([warnings("Total,\nq,1").await, warnings("Total,the whole").await], [[""; 0]; 2]);
}

#[tokio::test]
async fn spaces_after_delimiters_are_dropped_or_named() {
    let spaced = read::<Pair>("cases.csv", "question, answer\nq, a\nr,\"b, c\"").await.unwrap();
    assert_eq!([&spaced.values[0].answer, &spaced.values[1].answer], ["a", "b, c"]);
    let mixed = read::<Pair>("cases.csv", "question, answer\nq, a\nr,b").await.unwrap();
    assert_one(&mixed.warnings, &["line 2, column `answer`: the space before this cell is read as text"]);
}

#[tokio::test]
async fn a_markdown_fence_is_named() {
    for name in ["cases.csv", "cases.jsonl", "cases.yaml"] {
        assert_refused(name, "```\nquestion,answer\nq,a\n```", "line 1: this is a Markdown fence").await;
    }
}
