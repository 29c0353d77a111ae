//! A web page's visible text, as light Markdown.
//!
//! All text is kept, menus too: tools that pick the main content lose a tenth of it. Tags are followed as they come and
//! no tree is built, since building one takes quadratic time on deep nesting.

mod elements;
mod table;
#[cfg(test)]
mod tests;
mod writer;

use elements::Page;
use html5ever::tokenizer::{BufferQueue, Token, TokenSink, TokenSinkResult, Tokenizer};
use regex::Regex;
use std::cell::RefCell;
use std::sync::LazyLock;

/// Ends the text of a page that has almost none, and has scripts.
pub const DRAWN_BY_SCRIPTS: &str =
    "[qq: this page has almost no text of its own. Scripts probably draw it in a browser, and they were not run]\n";
/// About a menu and a footer.
const NEARLY_EMPTY: usize = 600;
/// The tokenizer copies what it is fed, so it is fed this much at a time.
const PIECE: usize = 64 << 10;
/// What Jinja, Handlebars, PHP, ERB and their like fill in.
const TEMPLATE_MARKS: [&str; 5] = ["{%", "{{", "<?php", "<?=", "<%"];

/// A page's first tag, after any headers that `curl -i` prints and any comments.
static START: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\A(HTTP/.*\n(.+\n)*\n)*(\s|<!--(?s:.*?)-->|<\?xml[^>]*>)*<(!doctype\s+html|html|head)[\s>]")
});
/// A real page may have a template's marks in its scripts, or in examples in its body.
static NOT_HEAD_MARKUP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)<(script|style).*?(</(script|style)|\z)|<body.*"));

/// Whether a text that starts so is a whole HTML page as a browser gets it, and not source that makes one.
pub fn is_page(opening: &str) -> bool {
    let opening = opening.trim_start();
    // This spares other input the building of the patterns.
    let may_be_page = opening.starts_with('<') || opening.starts_with("HTTP/");
    may_be_page && START.is_match(opening) && !is_template(opening)
}

fn is_template(opening: &str) -> bool {
    let markup = NOT_HEAD_MARKUP.replace_all(opening, "");
    TEMPLATE_MARKS.iter().any(|mark| markup.contains(mark))
}

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?i){text}")).expect("the pattern is valid")
}

/// The title, headings, paragraphs, lists, tables and code, without scripts, styles or link addresses.
pub fn text(html: &str) -> String {
    let tokenizer = Tokenizer::new(Sink::default(), Default::default());
    let queue = BufferQueue::default();
    let mut rest = html;
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(PIECE));
        queue.push_back(piece.into());
        // It stops early only if the sink asks it to.
        let _ = tokenizer.feed(&queue);
        rest = after;
    }
    tokenizer.end();
    let page = tokenizer.sink.0.take();
    let has_scripts = page.has_scripts;
    let text = page.finish();
    if has_scripts && text.len() < NEARLY_EMPTY { text + DRAWN_BY_SCRIPTS } else { text }
}

#[derive(Default)]
struct Sink(RefCell<Page>);

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut page = self.0.borrow_mut();
        match token {
            Token::TagToken(tag) => return page.tag(&tag).map_or(TokenSinkResult::Continue, TokenSinkResult::RawData),
            Token::CharacterTokens(text) => page.characters(&text),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}
