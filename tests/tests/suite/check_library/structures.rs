use std::collections::BTreeMap;

use gradus::check::{Fields, date, fields, json, number, text};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Is::{Broken, Fail, Pass};
use super::{expect, expect_saying};

fn order(lines: &[(&str, f64)]) -> Value {
    json!({"lines": lines.iter().map(|(sku, price)| json!({"sku": sku, "price": price})).collect::<Vec<_>>()})
}

fn by_sku() -> Fields {
    fields().keyed("lines", "sku").field("lines[].price", number().within(0.01))
}

#[test]
fn a_right_value_on_the_wrong_entity_fails() {
    let reference = order(&[("A", 1.0), ("B", 2.0)]);
    expect(Pass, by_sku().compare(order(&[("B", 2.01), ("A", 1.0)]), &reference));
    expect(Fail, fields().compare(order(&[("B", 2.0), ("A", 1.0)]), &reference));
    expect_saying(
        Fail,
        by_sku().compare(order(&[("B", 1.0), ("A", 2.0)]), &reference),
        r#"lines["A"].price: got 2, expected 1 ± 0.01; lines["B"].price: got 1, expected 2"#,
    );
}

#[test]
fn duplicate_missing_and_extra_keys_fail() {
    let against = |answer: Value| by_sku().compare(answer, order(&[("A", 1.0), ("B", 2.0)]));
    expect_saying(Fail, against(order(&[("A", 1.0), ("B", 2.0), ("A", 1.0)])), r#""A" is given twice"#);
    expect_saying(Fail, against(order(&[("A", 1.0)])), r#"lines["B"]: missing"#);
    expect_saying(Fail, against(order(&[("A", 1.0), ("B", 2.0), ("C", 3.0)])), r#"lines["C"]: not expected"#);
    let keyless = json!({"lines": [{"sku": "A", "price": 1}, {"sku": "B", "price": 2}, {"price": 3}]});
    expect_saying(Fail, against(keyless), "item 2 has no usable `sku`");
    for answer in
        [order(&[]), json!({"lines": null}), json!({"lines": {}}), json!({}), json!(null), json!([])]
    {
        expect(Fail, against(answer));
    }
}

#[test]
fn keys_are_normalised_as_declared_and_without_tolerance() {
    let loose = by_sku().field("lines[].sku", text().ignore_case());
    expect(Pass, loose.compare(order(&[("a", 1.0)]), order(&[("A", 1.0)])));
    expect(Fail, loose.compare(order(&[("a", 1.0), ("A", 1.0)]), order(&[("A", 1.0)])));
    let by_id = fields().keyed("", "id");
    expect(Fail, by_id.compare(json!([{"id": "1"}]), json!([{"id": 1}])));
    expect(Fail, by_id.field("[].id", number().within(5.0)).compare(json!([{"id": 2}]), json!([{"id": 1}])));
    let long = "k".repeat(200);
    expect(
        Fail,
        by_sku().compare(order(&[(&format!("{long}a"), 1.0)]), order(&[(&format!("{long}b"), 1.0)])),
    );
    expect(Pass, fields().set("").compare(["b", "a"], ["a", "b"]));
    expect(Fail, fields().set("").compare(["a", "a", "b"], ["a", "b"]));
}

#[test]
fn a_faulty_reference_is_broken_whatever_the_answer() {
    let twice = order(&[("A", 1.0), ("A", 1.0)]);
    expect_saying(Broken, by_sku().compare(&twice, &twice), "given twice");
    expect(Broken, by_sku().compare_json("no JSON", &twice));
    expect(Broken, by_sku().compare(order(&[]), json!({"lines": [{"sku": "A", "price": "free"}]})));
    let one = order(&[("A", 1.0)]);
    for declared in [
        fields().field("lines[].prize", number()),
        fields().field("lines.price", number()),
        fields().field("lines[0].price", number()),
        fields().field("lines", text()),
        fields().field("lines[].price", text()),
        fields().field("lines[].price", number().within(f64::NAN)),
        fields().keyed("line", "sku"),
        fields().keyed("lines", "id"),
        fields().keyed("lines[]", "sku"),
        fields().set("lines"),
        fields().ignore("note"),
        fields().ignore("lines"),
        fields().ignore("lines[]"),
        fields().ignore(""),
        by_sku().ignore("lines[].price"),
    ] {
        assert!(declared.compare(&one, &one).is_broken(), "{declared:?}");
    }
    expect(Broken, fields().compare(json!({}), json!({})));
}

#[test]
fn an_empty_list_or_null_in_the_reference_is_a_value() {
    expect(Pass, by_sku().compare(order(&[]), order(&[])));
    expect(Fail, by_sku().compare(order(&[("A", 1.0)]), order(&[])));
    let due = fields().field("due", date(["%Y-%m-%d", "%d/%m/%Y"]));
    let (none, some) = (json!({"due": null}), json!({"due": "2024-04-03"}));
    expect(Pass, due.compare(json!({"due": "3/4/2024"}), &some));
    expect(Pass, due.compare(&none, &none));
    expect(Fail, due.compare(&some, &none));
    expect(Fail, due.compare(&none, &some));
    expect(Fail, due.compare(json!({}), &none));
}

#[test]
fn undeclared_fields_are_exact() {
    let reference = json!({"n": 1, "s": "a", "b": true, "l": [1]});
    expect(Pass, fields().compare_json(r#" {"s": "\u0061", "n": 1.0, "l": [1], "b": true} "#, &reference));
    let changes = json!([
        ["n", "1"],
        ["n", true],
        ["s", "A"],
        ["b", false],
        ["b", "true"],
        ["l", [1, 1]],
        ["l", 1],
        ["x", null]
    ]);
    for (name, value) in serde_json::from_value::<Vec<(String, Value)>>(changes).unwrap() {
        let mut answer = reference.clone();
        answer[&name] = value;
        expect_saying(Fail, fields().compare(answer, &reference), &name);
    }
    expect(Pass, fields().ignore("why").compare(json!({"n": 1, "why": "so"}), json!({"n": 1})));
    let dotted = fields().ignore("a.b");
    expect(Fail, dotted.compare(json!({"a": {"b": 1}, "a.b": 1}), json!({"a": {"b": 2}, "a.b": 2})));
}

#[test]
fn what_a_json_value_would_lose_still_differs() {
    expect(Fail, fields().compare([f64::NAN], [None::<f64>]));
    expect(Broken, fields().compare([f64::NAN], [f64::INFINITY]));
    expect(Fail, fields().compare_json("[100000000000000000001]", [100000000000000000000_u128]));
    expect_saying(Fail, fields().compare_json(r#"{"n": 2, "n": 1}"#, json!({"n": 1})), "given twice");
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Dot,
    Circle(f32),
    Line(u8, u8),
    Square { side: u8 },
}

#[derive(Serialize, Deserialize)]
struct Drawing {
    shapes: Vec<Shape>,
    inner: Option<Box<Drawing>>,
    #[serde(default)]
    titles: BTreeMap<u8, char>,
}

#[test]
fn rust_values_have_the_shape_that_serde_json_gives_them() {
    let shapes = vec![Shape::Dot, Shape::Circle(0.1), Shape::Line(1, 2), Shape::Square { side: 3 }];
    let drawing = Drawing { shapes, inner: None, titles: [(1, 'é')].into() };
    let written = serde_json::to_string_pretty(&drawing).unwrap();
    expect(Pass, fields().compare_json(&written, &drawing));
    expect(Pass, json::<Drawing>(&written));
    expect(Fail, fields().compare(Shape::Circle(1.0), json!({"Ellipse": 1})));
}

#[test]
fn json_must_be_the_whole_answer_and_of_the_type() {
    expect(Pass, json::<Drawing>("{\"shapes\": []}\n"));
    for answer in [
        "",
        "null",
        "{}",
        r#"{"shapes": ["Blob"]}"#,
        r#"{"shapes": []} Hope this helps!"#,
        "```json\n{\"shapes\": []}\n```",
        r#"{"shapes": [],}"#,
        r#"{"shapes": [], "titles": {"1": "a", "1": "b"}}"#,
        "[[], null]",
        r#"{"shapes": [], "inner": [[], null]}"#,
        r#"{"shapes": [{"Square": [3]}]}"#,
        r#"{"shapes": [], "titles": {"1": "a"}, "inner": [[], null]}"#,
    ] {
        assert!(json::<Drawing>(answer).failed(), "{answer}");
    }
    expect(Fail, json::<BTreeMap<u8, Drawing>>(r#"{"1": [[], null]}"#));
}

#[test]
fn huge_or_deep_answers_get_short_explanations() {
    let huge = "é".repeat(100_000);
    let many: Vec<u32> = (0..10_000).collect();
    for checked in [
        json::<Value>("[".repeat(100_000) + &"]".repeat(100_000)),
        json::<u8>(format!("\"{huge}\"")),
        fields().compare(&many, [1]),
        fields().compare(json!({&huge: 1, "a": &huge}), json!({"a": "b"})),
        number().compare("7".repeat(100_000), 7),
    ] {
        assert!(checked.failed() && checked.explanation().chars().count() < 400, "{checked:?}");
    }
}
