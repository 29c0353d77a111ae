//! Folders, long documents and web pages: what is sent of them, and `@qq search`.

use crate::sandbox;
use crate::unpack::pdf;
use qq_kit::{Reply, Sandbox};

const UPLOADER: &str = "class Uploader:\n    def retryFailedUpload(self):\n        return self.send(attempts=3)\n";
const CLAUSE: &str = "Either party may terminate upon ninety days' written warning.";

/// About 400 KB of source.
fn project() -> Sandbox {
    let qq = sandbox();
    for number in 0..100 {
        let function = |line: usize| format!("def total_{number}_{line}(rows):\n    return sum(rows)\n\n");
        qq.write(&format!("work/app/part{}/sums{number}.py", number % 4), (0..90).map(function).collect::<String>());
    }
    qq.write("work/app/net/uploader.py", UPLOADER);
    qq.write("work/README.md", "# Ledger\nIt adds up rows.\n");
    qq
}

/// About 300 KB, with `middle` under a heading of its own.
fn contract(middle: &str) -> String {
    let part = |number: usize| {
        format!("## Part {number}\n\n{}\n", format!("{}\n", "The goods are delivered as agreed. ".repeat(5)).repeat(4))
    };
    let half: String = (1..=200).map(part).collect();
    format!("# Contract\n\n{half}## Ending\n\n{middle}\n\n{half}")
}

/// About 60 KB, nearly all of it a script.
fn page(body: &str) -> String {
    let script = "track('visit');\n".repeat(4000);
    format!(
        "<!doctype html>\n<html><head><title>Prices</title>\n<script>{script}</script></head>\n<body>{body}</body></html>\n"
    )
}

/// The last request's data.
fn sent(qq: &Sandbox) -> String {
    qq.api.last().contents().concat()
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part} is missing from {text}");
    }
}

#[test]
fn a_folder_takes_one_small_request_with_the_answer_in_it() {
    let qq = project();
    let envelope = qq.qq(&["--json", "where do we retry failed uploads?", "."]).run().exits(0).says("passages").json();
    assert_eq!(envelope["coverage"], "passages");
    assert_eq!(qq.api.count(), 1);
    assert!(sent(&qq).len() <= 16 << 10);
    let passage = "app/net/uploader.py (3 lines)\n1:class Uploader:\n2:    def retryFailedUpload(self):\n3:";
    assert_holds(&sent(&qq), &["102 files", "part3/ 25", passage]);
}

#[test]
fn a_question_without_useful_words_gets_the_readme() {
    let qq = project();
    qq.qq(&["what is this?", "."]).run().exits(0);
    assert_holds(&sent(&qq), &["net/ 1: uploader.py", "2:It adds up rows.\n"]);
}

#[test]
fn a_follow_up_searches_again() {
    let qq = project();
    qq.qq(&["where is total_7_7 defined?", "."]).run().exits(0);
    assert!(!qq.api.last().mentions("attempts=3"));
    qq.api.script([Reply::text("@qq search retry_failed_upload"), Reply::text("three")]);
    qq.qq(&["-c", "and how often is it sent again?"]).run().exits(0).stdout_is("three\n");
    assert_holds(&sent(&qq), &["attempts=3"]);
}

#[test]
fn a_search_finds_what_the_question_did_not() {
    let qq = sandbox();
    qq.api.script(["@qq search termination\n@qq search xylophone\n@qq search", "ninety days"].map(Reply::text));
    qq.qq(&["what notice is needed to cancel?"]).stdin(contract(CLAUSE)).run().exits(0).stdout_is("ninety days\n");
    let first = qq.api.requests()[0].contents().concat();
    assert_holds(&first, &["1 # Contract\n", "Words not found: notice needed cancel\n"]);
    assert!(!first.contains(CLAUSE));
    assert_holds(&sent(&qq), &[&format!("1403:## Ending\n1405:{CLAUSE}\n"), "None of these words", "Give the words"]);
}

#[test]
fn a_language_without_spaces_is_searched() {
    let qq = sandbox();
    qq.qq(&["解約の予告期間は？"]).stdin(contract("解約予告期間は三か月とする。")).run().exits(0);
    assert_holds(&sent(&qq), &["1405:解約予告期間は三か月とする。\n"]);
}

#[test]
fn a_passage_of_a_pdf_names_its_page() {
    let qq = sandbox();
    qq.write(
        "work/a.pdf",
        pdf(60, |page| if page == 37 { CLAUSE.into() } else { "The goods are delivered as agreed. ".repeat(2) }),
    );
    qq.qq(&["--max-input", "3000", "when may a party terminate?", "a.pdf"]).run().exits(0).says("passages");
    let sent = sent(&qq);
    let (before, _) = sent.split_once("Either party may terminate").expect(&sent);
    assert!(before.rsplit("[page ").next().unwrap().starts_with("37]"), "{sent}");
}

#[test]
fn a_page_is_sent_as_its_text_and_its_source_can_be_looked_up() {
    let qq = sandbox();
    let table = "<table><tr><th>Plan<th>Price<tr><td>Team<td>&euro;12</table>";
    let html = page(&format!("<h1>Plans</h1>{table}<pre>qq  --help</pre><a href='/signup'>Join</a>"));
    qq.api.script(["@qq grep href", "done"].map(Reply::text));
    assert_eq!(qq.qq(&["--json", "fix this markup"]).stdin(html).run().exits(0).json()["coverage"], "text");
    let first = qq.api.requests()[0].contents().concat();
    assert_holds(
        &first,
        &["Title: Prices\n# Plans\n| Plan | Price |\n|---|---|\n| Team | €12 |\n", "```\nqq  --help\n```\nJoin"],
    );
    assert!(!first.contains("track(") && !first.contains("/signup"));
    assert_holds(&sent(&qq), &["<a href='/signup'>"]);
}

#[test]
fn a_page_takes_the_charset_that_is_named() {
    let qq = sandbox();
    let html = page("<p>Café crème");
    let (bytes, ..) = encoding_rs::WINDOWS_1252.encode(&html);
    qq.qq(&["--encoding", "windows-1252", "what is sold?"]).stdin(bytes).run().exits(0);
    assert_holds(&sent(&qq), &["Café crème"]);
}

#[test]
fn a_page_that_scripts_draw_says_so_to_the_model_and_the_user() {
    let qq = sandbox();
    qq.qq(&["summarise"]).stdin(page("<div id=app></div>")).run().exits(0).says("scripts");
    assert_holds(&sent(&qq), &["almost no text"]);
}

#[test]
fn a_secret_column_of_a_page_is_hidden_in_its_text_and_in_a_search() {
    let qq = sandbox();
    let table = "<table><tr><th>user</th><th>password</th></tr><tr><td>ada</td><td>Xk9vTq2mLp7w</td></tr></table>";
    qq.api.script(["@qq search ada", "done"].map(Reply::text));
    qq.qq(&["who has an account?"]).stdin(page(table)).run().exits(0);
    assert_holds(&qq.api.requests()[0].contents().concat(), &["| ada | [secret:"]);
    assert_holds(&sent(&qq), &["<td>ada</td>"]);
    assert!(qq.api.requests().iter().all(|request| !request.mentions("Xk9vTq2mLp7w")));
}
