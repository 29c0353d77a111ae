//! The answer on an emulated terminal.

use crate::sandbox;
use qq_kit::{Ending, Reply, Sandbox, Terminal};
use std::time::Duration;

const ANSWER: &str = "## Redirects\n\nUse **`-L`** so that curl follows every redirect, 日本語の文も正しく折り返されます。\n\n\
    - `Vec<T>` and __init__ and sort <a >b all stay as they are\n\n| flag | meaning |\n|---|---|\n| `-L` | follow each redirect to its very end |\n\n\
    ```sh\ncurl --location --output page.html \"https://example.com\" # save\n```";

fn shown(qq: &Sandbox, columns: u16, rows: u16, script: &str) -> Terminal {
    let mut terminal = Terminal::start(qq, columns, rows, script);
    assert_eq!(terminal.finish(), 0, "{}", terminal.text());
    terminal
}

#[test]
fn markdown_is_wrapped_at_40_columns_however_it_arrives() {
    let qq = sandbox();
    let expected = "Redirects

Use -L so that curl follows every
redirect, 日本語の文も正しく折り返され
ます。

• Vec<T> and __init__ and sort <a >b
  all stay as they are

flag │ meaning
─────┼─────────────────────────────────
-L   │ follow each redirect to its very
     │ end

curl --location --output page.html \"https://example.com\" # save";
    qq.api.script([Reply::text(ANSWER), Reply::trickle(ANSWER, 3, Duration::from_millis(2))]);
    for script in ["qq q", "qq q", "qq --last"] {
        assert_eq!(shown(&qq, 40, 30, script).text(), expected);
    }
    assert!(qq.api.last().mentions("Markdown is rendered"));
}

#[test]
fn code_takes_the_terminals_own_colours_unless_told_not_to() {
    let qq = sandbox();
    qq.api.model(|_| Reply::text(ANSWER));
    let terminal = shown(&qq, 120, 30, "qq q");
    let (screen, row) = (terminal.screen(), terminal.rows().len() as u16 - 1);
    let colors: Vec<_> = (0..120).map(|column| screen.cell(row, column).unwrap().fgcolor()).collect();
    assert!(colors.iter().any(|color| matches!(color, vt100::Color::Idx(_))));
    assert!(colors.iter().all(|color| matches!(color, vt100::Color::Default | vt100::Color::Idx(0..16))));
    for script in ["NO_COLOR=1 qq q 2>&-", "qq --color never q 2>&-"] {
        assert!(!shown(&qq, 120, 30, script).written().contains("\x1b[0m"));
    }
    assert_eq!(shown(&qq, 120, 30, "qq --raw q").text(), ANSWER);
    let for_a_pager = qq.qq(&["--color", "always", "q"]).run().stdout;
    assert!(for_a_pager.contains("\x1b[1mRedirects"));
    qq.qq(&["--color", "always", "--stream", "q"]).run().prints(&for_a_pager);
    assert!(!qq.qq(&["q"]).env("QQ_COLOR", "always").run().stdout.contains('\x1b'));
}

#[test]
fn an_answer_taller_than_the_screen_is_neither_lost_nor_doubled() {
    let qq = sandbox();
    let words: Vec<String> = (0..400).map(|number| format!("w{number}")).collect();
    let text = words.iter().map(|word| format!("**{word}** ")).collect::<String>();
    qq.api.script([Reply::trickle(&text, 7, Duration::from_micros(200))]);
    assert_eq!(shown(&qq, 40, 4, "qq q").rows().join(" "), words.join(" "));
}

#[test]
fn a_restarted_stream_is_continued_or_marked() {
    let qq = sandbox();
    qq.api.script([Reply::text("one two").ending(Ending::Cut), Reply::text("one two three")]);
    assert_eq!(shown(&qq, 80, 24, "qq q").text().matches("one two").count(), 1);
    qq.api.script([Reply::text("first try").ending(Ending::Cut), Reply::text("second")]);
    assert!(
        shown(&qq, 80, 24, "qq q")
            .text()
            .ends_with("first try\nqq: the answer above was cut off; it starts again below\nsecond")
    );
}

#[test]
fn the_spinner_shows_queueing_and_is_erased_by_ctrl_c() {
    let mut qq = sandbox();
    qq.set("QQ_POOL_WORKERS", "1");
    let _busy = crate::hanging(&qq, &["first"]);
    let mut terminal = Terminal::start(&qq, 80, 24, "stty -echo; qq q");
    terminal.wait_for("waiting for a free worker");
    terminal.press("\x03");
    terminal.finish();
    assert_eq!(terminal.text(), "");
}

#[test]
fn the_first_word_shows_before_its_line_is_complete() {
    let qq = sandbox();
    qq.api.script([Reply::text("First").ending(Ending::Hang)]);
    Terminal::start(&qq, 80, 24, "qq q").wait_for("First");
    assert_eq!(qq.api.count(), 1);
}
