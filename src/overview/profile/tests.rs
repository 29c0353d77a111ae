use super::*;
use crate::data::tests::tables;
use serde_json::json;

fn profile_of(kind: Kind, text: &str, budget: usize) -> String {
    write(&tables(&[(kind, text)]), 0, budget, &Stop::never()).unwrap()
}

#[test]
fn a_table_has_a_line_for_each_column() {
    let row = |id: usize| format!("{id};{};{id},50 €;{:02}.01.2020\n", ["north", "south", ""][id % 3], id % 20 + 1);
    let text = format!("id;region;unit price;order\n{}", (1..=30).map(row).collect::<String>());
    let expected = r#"Table t (separator ";"): 30 rows, 4 columns
id integer; 1 to 30; mean 15.5; 30 distinct
region text; 10 null; "north" 10x, "south" 10x
"unit price" real; 1.5 to 30.5; mean 16; 30 distinct; in the file written like "2,50 €"
"order" date; "2020-01-01" to "2020-01-20"; 20 distinct, top "2020-01-02" 2x; in the file written like "03.01.2020"
First row: {"id":1,"region":"south","unit price":1.5,"order":"2020-01-02"}
Last row: [30,"north",30.5,"2020-01-11"]
"#;
    assert_eq!(profile_of(Kind::Table, &text, 4096), expected);
    let names = columns(&tables(&[(Kind::Table, &text)]), 0, 4096, &Stop::never()).unwrap();
    assert!(names.contains("30 rows") && names.contains("\nregion text\n"), "{names}");
}

#[test]
fn json_has_a_line_for_each_path() {
    let pod = |id: u32| json!({"spec": {"node": id / 2, "ports": [{"open": id > 0}, {"open": null}]}, "tags": ["a"]});
    let text = format!("{:#}", json!({"total": 90, "items": [pod(0), pod(1), pod(2), {"spec": 1}]}));
    let expected = r#"Table t (the JSON array .items): 4 rows, 2 columns
spec number|object; 1 1x
 .node integer; mean 0.333333; 0 2x, 1 1x
 .ports array of 2
  [].open boolean; 3 null; true 2x, false 1x
tags array of 1; 1 null
 [] text; "a" 3x
First row: {"spec":{"node":0,"ports":[{"open":false},{"open":null}]},"tags":["a"]}
Last row: {"spec":1}
The JSON around: {"total":90,"items":[t]}
"#;
    assert_eq!(profile_of(Kind::Json, &text, 4096), expected);
}

#[test]
fn any_shape_fits_any_budget_and_says_what_it_left_out() {
    let joined = |count: usize, part: &dyn Fn(usize) -> String| (0..count).map(part).collect::<Vec<_>>().join(",");
    let wide_row = |row: usize| joined(500, &|column| (row * column).to_string()) + "\n";
    let wide =
        joined(500, &|column| format!("a long name {column}")) + "\n" + &(2..30).map(wide_row).collect::<String>();
    let deep = format!("{{\"a\":{}1{}}}", "{\"a\":".repeat(50_000), "}".repeat(50_000));
    for (kind, text, left_out) in [
        (Kind::Table, wide, "no room for"),
        (Kind::Table, format!("id,text\n{}", format!("1,{}\n", "é".repeat(1 << 18)).repeat(4)), "é…"),
        (Kind::Json, format!("[{}]", joined(3000, &|id| format!("{{\"id{id}\":1}}"))), "left out keys"),
        (
            Kind::Json,
            format!("[{}]", joined(300, &|id| format!("{{\"by\":{{\"id{id}\":1}}}}"))),
            "holds more than is listed",
        ),
        (Kind::Json, format!("{{{}}}", joined(50, &|list| format!("\"list{list}\":[{{\"a\":1}}]"))), "left out"),
        (Kind::JsonLines, deep, "holds more than is listed"),
    ] {
        let tables = tables(&[(kind, &text)]);
        for budget in [1024, 1500, 4000, 32 << 10] {
            let profile = write(&tables, 0, budget, &Stop::never()).unwrap();
            assert!(profile.len() <= budget && profile.contains(left_out), "{budget}: {left_out}: {profile}");
        }
    }
}
