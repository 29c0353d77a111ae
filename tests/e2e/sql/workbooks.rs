//! xlsx and ods files, each sheet a table.

use super::results;
use crate::sandbox;
use std::io::{Cursor, Write};
use zip::write::{SimpleFileOptions, ZipWriter};

fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// With the sheets `Sales` and `Goals`, given as their rows and any merged cells. Style 1 is a date.
fn xlsx(sales: &str, goals: &str) -> Vec<u8> {
    xlsx_with(sales, goals, r#"name="Goals""#)
}

fn xlsx_with(sales: &str, goals: &str, attributes_of_goals: &str) -> Vec<u8> {
    const RELATION: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATION}/{kind}" Target="{target}"/>"#)
    };
    let sheet = |content: &str| {
        let (rows, merged) = content.split_at(content.find("<mergeCells>").unwrap_or(content.len()));
        format!("<worksheet><sheetData>{rows}</sheetData>{merged}</worksheet>")
    };
    let sheets =
        format!(r#"<sheet name="Sales" sheetId="1" r:id="a"/><sheet {attributes_of_goals} sheetId="2" r:id="b"/>"#);
    let links = link("a", "worksheet", "worksheets/a.xml") + &link("b", "worksheet", "worksheets/b.xml");
    archive(&[
        ("_rels/.rels", &format!("<Relationships>{}</Relationships>", link("w", "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml", &format!(r#"<workbook xmlns:r="{RELATION}"><sheets>{sheets}</sheets></workbook>"#)),
        ("xl/_rels/workbook.xml.rels", &format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>"#),
        ("xl/worksheets/a.xml", &sheet(sales)),
        ("xl/worksheets/b.xml", &sheet(goals)),
    ])
}

fn words(words: &[&str]) -> String {
    words.iter().map(|word| format!(r#"<c t="inlineStr"><is><t>{word}</t></is></c>"#)).collect()
}

fn ods(rows: &str) -> Vec<u8> {
    let table = format!(r#"<table:table table:name="Sales">{rows}</table:table>"#);
    archive(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>"),
        (
            "content.xml",
            &format!(
                "<office:document-content><office:spreadsheet>{table}</office:spreadsheet></office:document-content>"
            ),
        ),
    ])
}

fn ods_row(repeats: u32, cells: &[&str]) -> String {
    let cells: String = cells.iter().map(|attributes| format!("<table:table-cell {attributes}/>")).collect();
    format!(r#"<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>"#)
}

#[test]
fn each_sheet_is_a_table_with_dates_as_dates() {
    let qq = sandbox();
    let sale = |day: u32| {
        format!(r#"<row>{}<c s="1"><v>{}</v></c><c><v>1.125</v></c></row>"#, words(&["a, \"b\""]), 45291 + day)
    };
    let sales = format!("<row>{}</row>{}", words(&["item", "day", "amount"]), (1..=2000).map(sale).collect::<String>());
    let goals = format!("<row>{}</row><row>{}<c><v>3000</v></c></row>", words(&["item", "goal"]), words(&["a, \"b\""]));
    qq.write("work/sales.xlsx", xlsx(&sales, &goals));
    let query = "SELECT item, min(day), sum(amount), goal FROM t JOIN t2 USING (item)";
    for script in ["qq 'on target?' sales.xlsx", "cat sales.xlsx | qq 'on target?'"] {
        let told = results(&qq, script, &[query]);
        assert!(told.contains(r#""a, \"b\"","2024-01-01",2250,3000"#), "{told}");
    }

    let header = ods_row(1, &[r#"office:string-value="at""#, r#"office:string-value="amount""#]);
    let rows = ods_row(3000, &[r#"office:date-value="2024-01-01T10:30:00""#, r#"office:value="0.5""#]);
    // LibreOffice ends a formatted sheet like this.
    let padding = ods_row(1_045_575, &[r#"table:number-columns-repeated="16384""#]);
    qq.write("work/sales.ods", ods(&(header + &rows + &padding)));
    let told = results(&qq, "qq 'how much?' sales.ods", &["SELECT max(at), sum(amount) FROM t"]);
    assert!(told.contains("\"2024-01-01 10:30:00\",1500"), "{told}");
}

#[test]
fn a_small_workbook_cannot_take_gigabytes() {
    let qq = sandbox();
    let ask = |bytes: Vec<u8>| qq.bash("ulimit -d 400000; qq --dry-run what").stdin(bytes).run();
    let corners = r#"<row r="1"><c r="A1"><v>111</v></c></row><row r="1048576"><c r="XFD1048576"><v>222</v></c></row>"#;
    assert!(ask(xlsx(corners, "")).exits(0).stdout.contains("111,\n,\n,222\n"));

    let with_stated_size = |size: u32| {
        let mut bytes = xlsx("", &" ".repeat(100_000));
        let last_entry = memchr::memmem::rfind(&bytes, b"PK\x01\x02").unwrap();
        bytes[last_entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        bytes
    };
    ask(with_stated_size(3 << 30)).fails(11, "more than 512.0 MiB");
    ask(with_stated_size(10)).fails(11, "cannot read stdin");

    let long_text = format!(r#"office:string-value="{}""#, "x".repeat(30_000));
    for rows in [
        ods_row(1_000_000, &[r#"office:value="1" table:number-columns-repeated="90""#]),
        ods_row(1_000_000, &[&long_text]),
    ] {
        ask(ods(&rows)).fails(11, "save the sheet as CSV");
    }
}

#[test]
fn a_hidden_sheet_is_named_and_not_sent() {
    let qq = sandbox();
    let [seen, pay] = ["tea", "salary"].map(|word| format!("<row>{}</row>", words(&[word])));
    qq.qq(&["what is it?"]).stdin(xlsx_with(&seen, &pay, r#"name="Pay" state="hidden""#)).run().says_only("Pay");
    assert!(qq.api.last().mentions("tea") && !qq.api.last().mentions("salary"));
    qq.qq(&["what is it?"]).stdin(xlsx_with(&seen, &pay, r#"name="password=Kq92tr0ub4dorA""#)).run().exits(0);
    assert!(qq.api.last().mentions("salary") && !qq.api.last().mentions("Kq92tr0ub4dorA"));
}

#[test]
fn the_separator_of_another_file_leaves_a_sheet_alone() {
    let qq = sandbox();
    let rows = format!("<row>{}<c><v>2</v></c></row>", words(&["tea"])).repeat(30);
    qq.write("work/a.xlsx", xlsx(&format!("<row>{}</row>{rows}", words(&["item", "amount"])), ""));
    qq.write("work/b.txt", "item:price\n".to_string() + &"tea:3\n".repeat(30));
    let query = "SELECT (SELECT sum(amount) FROM t), sum(price) FROM t2";
    assert!(results(&qq, "qq --separator : 'how much?' a.xlsx b.txt", &[query]).contains("60,90"));
}

#[test]
fn a_merged_cell_names_all_of_its_rows_or_columns() {
    let qq = sandbox();
    let number = |value: u32| format!("<c><v>{value}</v></c>");
    let rows = [
        words(&["Sales", "", "", ""]),
        words(&["area", "Q1", "", "fee"]),
        words(&["", "plan", "actual"]),
        words(&["north"]) + &number(1) + &number(2) + &number(9),
        words(&[""]) + &number(3) + &number(4),
    ];
    let merged =
        ["A1:D1", "A2:A3", "B2:C2", "A4:A5", "D4:D5", "A4:A1"].map(|area| format!(r#"<mergeCell ref="{area}"/>"#));
    let sheet = format!("<row>{}</row><mergeCells>{}</mergeCells>", rows.join("</row><row>"), merged.concat());
    qq.qq(&["how much?"]).stdin(xlsx(&sheet, "")).run().exits(0);
    assert!(
        qq.api.last().mentions("area,\"Q1 plan\",\"Q1 actual\",fee\nnorth,1,2,9\nnorth,3,4,\n"),
        "{}",
        qq.api.last().text()
    );

    let north = r#"office:string-value="north" table:number-rows-spanned="2""#;
    let rows = ods_row(2, &[""])
        + &ods_row(1, &["", north, r#"office:value="1""#])
        + &ods_row(1, &["", "", r#"office:value="3""#]);
    qq.qq(&["how much?"]).stdin(ods(&rows)).run().exits(0);
    assert!(qq.api.last().mentions("north,1\nnorth,3\n"), "{}", qq.api.last().text());
}

#[test]
fn records_say_which_sheets_they_leave_out() {
    let rows = format!("<row>{}</row><row>{}</row>", words(&["item"]), words(&["tea"]));
    sandbox().qq(&["--csv", "what is it?"]).stdin(xlsx(&rows, &rows)).run().exits(0).says_only("Sales, and not Goals");
}
