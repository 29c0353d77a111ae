use super::*;
use crate::input::Kind;
use proptest::prelude::*;

const BUDGET: usize = 16 << 10;

fn document(name: &str, text: impl Into<String>) -> Document {
    let kind = match name.rsplit('.').next() {
        Some("md" | "txt" | "pdf") => Kind::Prose,
        Some("json") => Kind::Json,
        Some("diff") => Kind::Diff,
        _ => Kind::Source,
    };
    Document::new(Some(name.into()), kind, text.into().into())
}

fn overview(documents: &[Document], question: &str, budget: usize) -> String {
    write(&documents.iter().collect::<Vec<_>>(), question, budget, &Stop::never()).unwrap()
}

fn search(documents: &[Document], words: &str) -> String {
    find(&documents.iter().collect::<Vec<_>>(), words, BUDGET, &Stop::never()).unwrap().unwrap_or_default()
}

fn files_in(output: &str) -> Vec<&str> {
    output.lines().filter_map(|line| line.strip_prefix("== ")?.split(' ').next()).collect()
}

fn filler(paragraphs: usize) -> String {
    "Nothing of interest stands in this sentence.\n\n".repeat(paragraphs)
}

#[test]
fn words_are_found_in_any_form() {
    for (words, text) in [
        ("maxRetryCount", "MAX_RETRY_COUNT = 3"),
        ("max_retry_count", "maxretrycount = 3"),
        ("joinset", "use join_set;"),
        ("retried", "it retries"),
        ("tries", "try again"),
        ("uploading", "failedUploads"),
        ("configuration", "load_config()"),
        ("änderung", "Die ÄNDERUNG"),
        ("Kündigungsfristen", "Die Kündigungsfrist beträgt"),
        ("İptal", "İptal koşulları"),
        ("ошибки", "Ошибка записи"),
        ("上传失败后如何重试？", "如果上传失败，系统会重试三次。"),
        ("解約の予告期間は？", "解約予告期間は三か月です。"),
        ("การชำระเงิน", "เงื่อนไขการชำระเงินคือ"),
        ("where", "where"),
    ] {
        let documents = [document("a.txt", filler(9)), document("b.txt", text)];
        assert_eq!(files_in(&search(&documents, words)), ["b.txt"], "{words}");
    }
    assert_eq!(search(&[document("a.txt", "settle the reset in 20215")], "set 2021"), "");
}

#[test]
fn a_definition_comes_first_and_whole() {
    let body = "        step()\n\n".repeat(150);
    let documents = [
        document("a.py", "send_batch(1)\nsend_batch(2)\n"),
        document("b.py", format!("class Queue:\n    def send_batch(self):\n{body}        return done\n")),
    ];
    let found = search(&documents, "what does sendBatch return?");
    assert_eq!(files_in(&found), ["b.py", "a.py"]);
    assert_eq!(found.matches("step()").count(), 150);
}

#[test]
fn a_heading_brings_its_section() {
    let text = format!("# Notice period\n{}Ninety days.\n# Fees\n{}Ten pounds.\n", filler(60), filler(60));
    let found = search(&[document("a.md", text)], "what is the notice period?");
    assert!(found.contains("Ninety days.") && !found.contains("Ten pounds."), "{found}");
}

#[test]
fn a_passage_stands_under_its_definition() {
    let text = format!("class Queue:\n    def flush(self):\n{}        zebra()\n", "        step()\n".repeat(300));
    let found = search(&[document("a.py", text)], "zebra");
    assert!(found.contains("== a.py (303 lines)\n1:class Queue:\n2:    def flush(self):\n--\n"), "{found}");
    assert!(found.ends_with("303:        zebra()\n"), "{found}");
}

#[test]
fn a_row_comes_with_its_page_its_heading_and_its_header() {
    let rows = "Other things  10  20\n".repeat(300);
    let text = format!("[page 1]\n{}[page 2]\nItem 7. Sales\n\n2020  2021\n{rows}Zebras  5  6\n", filler(50));
    let documents = [document("a.pdf", text)];
    let found = search(&documents, "zebra");
    assert!(found.contains("102:[page 2]\n103:Item 7. Sales\n--\n105:2020  2021\n--\n"), "{found}");
    assert!(found.ends_with("406:Zebras  5  6\n"), "{found}");
    assert!(overview(&documents, "zebra", BUDGET).contains("\n103 Item 7. Sales (p. 2)\n"));
    let page = search(&documents, "page 1");
    assert!(page.contains("2:Nothing of interest") && !page.contains("[page 2]"), "{page}");
}

#[test]
fn json_loses_its_indentation_and_a_long_line_is_cut_around_the_match() {
    let pretty = document("a.json", "{\n    \"pets\": [\n        \"zebra\"\n    ]\n}\n");
    assert!(search(&[pretty], "zebra").contains("2:\"pets\": [\n3:\"zebra\"\n"));
    let others = "{\"kind\":\"cat\"},".repeat(100_000);
    let found = search(&[document("b.json", format!("[{others}{{\"kind\":\"zebra\"}},{others}0]"))], "zebra");
    assert!(found.contains("\n1:…{") && found.contains("zebra") && found.ends_with("},…\n--\n"), "{found}");
}

#[test]
fn json_on_one_line_is_outlined_by_its_keys() {
    let shown = overview(&[document("a.json", r#"{"info":{"title":"Zoo"},"paths":[]}"#)], "", BUDGET);
    assert!(shown.contains("2 keys: \"info\" \"paths\"\n"), "{shown}");
}

#[test]
fn generated_files_come_last_and_tests_after_code_unless_they_are_asked_for() {
    let names = ["Cargo.lock", "vendor/a.rs", "tests/b.rs", "src/c.rs"];
    let documents = names.map(|name| document(name, "zebra\n"));
    assert_eq!(files_in(&search(&documents, "zebra")), ["src/c.rs", "tests/b.rs", "Cargo.lock", "vendor/a.rs"]);
    assert_eq!(files_in(&search(&documents, "zebra tests"))[0], "tests/b.rs");
    assert_eq!(files_in(&search(&documents, "zebra in Cargo.lock"))[0], "Cargo.lock");
}

#[test]
fn a_change_stands_under_its_file_and_those_to_lockfiles_come_last() {
    let lockfile = format!("--- a/yarn.lock\n+++ b/yarn.lock\n@@ -0,0 +1,9000 @@\n{}", "+zebra\n".repeat(9000));
    let deleted = format!("--- a/zoo.rs\n+++ /dev/null\n@@ -1,901 +0,0 @@\n{}-zebra\n", "-other\n".repeat(900));
    let found = search(&[document("a.diff", lockfile + &deleted)], "zebra");
    assert!(found.contains("9004:--- a/zoo.rs\n") && found.ends_with("9907:-zebra\n"), "{found}");
}

#[test]
fn a_vague_question_gets_the_outline_and_the_readme() {
    let mut documents: Vec<Document> =
        (0..40).map(|n| document(&format!("app/src/part{}/{n}.rs", n % 2), "project\n")).collect();
    documents.push(document("app/README.md", "# Zoo\nFeeds animals.\n"));
    for question in ["what is this?", "what does this project do?", "", "这是什么？"] {
        let shown = overview(&documents, question, BUDGET);
        assert!(
            shown.starts_with("Outline:\n41 files in app/: README.md\n src/ 40\n  part0/ 20: 0.rs 2.rs"),
            "{shown}"
        );
        assert!(shown.ends_with("== app/README.md (2 lines)\n1:# Zoo\n2:Feeds animals.\n"), "{shown}");
    }
}

#[test]
fn the_form_of_the_answer_is_not_searched_for() {
    let question = Question::new("Round trips in app.py? Round your answer to two places. Include retries.");
    let words: Vec<&str> = question.terms.iter().map(|term| term.word.as_str()).collect();
    assert_eq!(words, ["round", "trips", "app", "py", "include", "retries"]);
}

#[test]
fn a_stop_ends_the_search() {
    let stop = Stop::never();
    stop.cancel();
    assert!(write(&[&document("a.md", "text")], "text", BUDGET, &stop).is_err());
}

/// Lines of every kind that has a mark, and some that are too long to be shown whole.
fn any_document() -> impl Strategy<Value = (&'static str, String)> {
    const STARTS: &[&str] = &["", "    ", "fn ", "  fn ", "# ", "// ", "| ", "@@ ", "\"", "[page 2]"];
    const WORDS: &[&str] = &["retry ", "Upload", "x_1,", "重试", "é", "İ", ":", "{", "  7"];
    let words = prop::collection::vec(prop::sample::select(WORDS), 0..4);
    let line = (prop::sample::select(STARTS), words, prop::sample::select(&[0, 1, 1, 1, 8, 90][..]));
    let line = line.prop_map(|(start, words, times)| format!("{start}{}", words.concat().repeat(times)));
    let text = prop::collection::vec(line, 0..50).prop_map(|lines| lines.join("\n"));
    (prop::sample::select(&["rs", "md", "json", "diff"][..]), text)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn the_lines_are_the_files_own_in_order_and_within_budget(
        files in prop::collection::vec(any_document(), 1..4),
        question in "((retry|uploads|x_1|重试|İ|what|page 2|`|é) ?){0,4}",
        budget in prop_oneof![0..2000usize, 1024..BUDGET],
    ) {
        let named = |(index, (extension, text)): (usize, &(&str, String))| document(&format!("{index}.{extension}"), text);
        let documents: Vec<Document> = files.iter().enumerate().map(named).collect();
        let output = overview(&documents, &question, budget);
        prop_assert!(output.len() <= budget);
        let squeeze = |text: &str| text.replace(' ', "");
        for shown in output.split_once(LEGEND).unwrap_or_default().1.split("\n== ").skip(1) {
            let lines: Vec<&str> = files[shown[..1].parse::<usize>().unwrap()].1.lines().collect();
            let (mut last, mut is_marked) = (0, false);
            for line in shown.lines().skip(1) {
                let Some((number, text)) = line.split_once(':') else {
                    prop_assert_eq!(line, "--");
                    is_marked = true;
                    continue;
                };
                let number: usize = number.parse().unwrap();
                prop_assert!(number > last || (number == last && text.starts_with('…')));
                prop_assert!(is_marked || lines[last..number - 1].iter().all(|skipped| skipped.trim().is_empty()));
                let (real, part) = (squeeze(lines[number - 1]), squeeze(text.trim_matches('…')));
                prop_assert!(real.contains(&part));
                prop_assert!(text.starts_with('…') || real.starts_with(&part));
                prop_assert!(text.ends_with('…') || real.ends_with(&part));
                (last, is_marked) = (number, false);
            }
            prop_assert!(is_marked || lines[last..].iter().all(|skipped| skipped.trim().is_empty()));
        }
    }

    #[test]
fn any_question_on_any_text_gets_an_overview(name in "(\\PC{0,4}/){0,2}a\\.(rs|md|json)", text in "(\\PC{0,9}[ \n]){0,20}", cut in 0..60usize) {
    let question: String = text.chars().take(cut).collect();
    let output = overview(&[document(&name, text.to_uppercase() + &text), document("b.md", "")], &question, 1024);
    prop_assert!(output.contains(LEGEND) && output.len() <= 1024);
}

#[test]
fn a_word_that_stands_once_is_shown_in_any_budget(
        (extension, text) in any_document(),
        place in any::<prop::sample::Index>(),
        budget in 1024..BUDGET,
    ) {
        let (before, after) = text.split_at(text.floor_char_boundary(place.index(text.len() + 1)));
        let documents = [document(&format!("a.{extension}"), format!("{before} zebra {after}"))];
        let output = overview(&documents, "zebras?", budget);
        prop_assert!(output.split_once(LEGEND).unwrap().1.contains("zebra"), "{output}");
    }
}
