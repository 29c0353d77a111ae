//! A name in a text, and what its surroundings say of it.

use super::lines::is_margin;
use super::names::{self, Evidence, Meaning, is_in_capitals};
use crate::secrets::context::starts_with_quote;

/// A name in a text.
pub struct Name<'a> {
    pub spelling: &'a str,
    /// Its line before it.
    pub lead: &'a str,
    /// The text after it.
    pub rest: &'a str,
}

impl<'a> Name<'a> {
    /// One that stands apart from its values, such as a column's.
    pub fn alone(spelling: &'a str) -> Self {
        Self { spelling, lead: "", rest: "" }
    }

    /// As in `Your new password:`, at the start of a line.
    pub fn is_label(&self) -> bool {
        let lead = self.lead.trim_end_matches(|next: char| next.is_alphabetic() || next == ' ');
        let owner = self.lead[lead.len()..].trim_start_matches(['Z', ' ']);
        let is_owned = owner.ends_with(' ') && names::is_plain_password(&format!("{owner}password"));
        is_owned && self.rest.starts_with(':') && Self { lead, ..*self }.starts_line()
    }

    /// Its line before the quote that it may be in.
    pub fn lead_without_quote(&self) -> &'a str {
        let lead = ["\\\"", "\"", "'"].iter().find_map(|quote| self.lead.strip_suffix(quote));
        lead.filter(|_| starts_with_quote(self.rest)).unwrap_or(self.lead)
    }

    pub fn is_yaml_key(&self) -> bool {
        self.rest.trim_start_matches(['"', '\'', '\\']).starts_with(':') && (self.starts_line() || self.follows_level())
    }

    /// Before it is a log's prefix that ends in a word such as `INFO`.
    pub fn follows_level(&self) -> bool {
        is_in_capitals(self.last_word_before()) && self.lead.ends_with(' ') && is_margin(self.lead)
    }

    pub fn ends_with(&self, word: &str) -> bool {
        let start = self.spelling.len().saturating_sub(word.len());
        self.spelling.as_bytes()[start..].eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn last_word_before(&self) -> &'a str {
        self.lead.trim_end().rsplit([' ', '\t', '"', '+', '-']).next().unwrap_or_default()
    }

    pub fn is_flag(&self) -> bool {
        // One dash may be a diff's mark.
        self.spelling.starts_with("--") || self.spelling.starts_with('-') && self.lead.ends_with(' ')
    }

    pub fn is_argument(&self) -> bool {
        self.lead.trim_end().ends_with([',', '('])
    }

    pub fn is_in_query(&self) -> bool {
        self.lead.ends_with(['?', '&']) || self.lead.ends_with("&amp;")
    }

    /// Nothing but indentation, a diff's mark or a log's prefix is before it.
    pub fn starts_line(&self) -> bool {
        let lead = self.lead.trim_end();
        let is_timestamp = lead.strip_suffix('Z').is_some_and(|time| time.ends_with(char::is_numeric));
        is_timestamp || !lead.ends_with(|last: char| last.is_alphabetic() || ",({.*".contains(last))
    }

    /// As in a `.env` file.
    pub fn starts_variable_line(&self) -> bool {
        let lead = self.lead.trim_matches([' ', '\t', '+', '-']);
        is_in_capitals(self.spelling) && matches!(lead, "" | "export")
    }

    pub fn meaning(&self) -> Option<Meaning> {
        let is_french = self.spelling == "passe" && self.lead.ends_with("ot de ");
        if self.ends_with("identified") || self.is_openssl_source() || is_french {
            return Some(names::PASSWORD);
        }
        // A test's result.
        if self.spelling.trim_start_matches('-') == "PASS" && !self.rest.starts_with('=') {
            return None;
        }
        let in_query = if self.is_in_query() { names::meaning_in_query(self.spelling) } else { None };
        let meaning = in_query.or_else(|| names::meaning(self.spelling));
        if meaning.is_none() && self.spelling.eq_ignore_ascii_case("key") && self.lead.ends_with(' ') {
            // `API key`
            return names::meaning(&format!("{}_key", self.last_word_before()))
                .filter(|found| found.needed < Evidence::Random);
        }
        meaning
    }

    /// `-passin pass:value`
    pub fn is_openssl_source(&self) -> bool {
        let option =
            self.lead.trim_end_matches(['"', '\'', '\\', ' ', ',']).rsplit([' ', '"']).next().unwrap_or_default();
        self.spelling == "pass" && self.rest.starts_with(':') && option.starts_with('-') && option.contains("pass")
    }
}
