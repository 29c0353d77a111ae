//! Whether what is given to a secret's name is a secret, or code, or wording.

use super::name::Name;
use super::names::{self, Evidence, Meaning, is_in_capitals, is_one_of};
use super::stand_ins::is_stand_in;
use super::ties::Tie;
use super::{encoded, values};
use crate::secrets::context::strip_prefix_in_any_case;

/// A value as it is written.
pub struct Literal<'a> {
    pub text: &'a str,
    pub before: &'a str,
    pub after: &'a str,
    pub is_bare: bool,
    /// It and its name have a line to themselves.
    pub is_alone: bool,
    pub tie: Tie,
}

impl<'a> Literal<'a> {
    /// A cell or an item, whose ends are as certain as if it had quotes.
    pub fn listed(text: &'a str, tie: Tie) -> Self {
        Self { text, before: "", after: "", is_bare: false, is_alone: false, tie }
    }

    pub fn is_secret(&self, name: &Name, meaning: Meaning) -> bool {
        let value = self.text;
        if meaning.kind == "credentials" && encoded::is_login(value) {
            return true;
        }
        let evidence = values::evidence(value);
        let min_length = if self.tie == Tie::Setting { 3 } else { 4 };
        if value.len() < min_length
            || evidence < self.needed_by_tie(name, meaning)
            || !self.suits(name, meaning, evidence)
        {
            return false;
        }
        // Most secrets are such, and all tests below look for punctuation or for words.
        if evidence == Evidence::Random && value.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return true;
        }
        if is_stand_in(value) || values::is_location(value) || value.starts_with(' ') {
            return false;
        }
        if self.tie == Tie::Setting {
            return self.fits_setting(meaning);
        }
        if self.is_bare && self.is_code(name, evidence) {
            return false;
        }
        evidence == Evidence::Random || !self.is_wording(name, meaning)
    }

    /// Almost anything does, but `API_KEY=process.env.API_KEY` is code without its spaces.
    fn fits_setting(&self, meaning: Meaning) -> bool {
        let value = self.text;
        let is_description = value.contains(' ') && values::is_label(value) || names::says_password(value);
        let is_lookup = value.starts_with(char::is_lowercase)
            && values::is_code(value)
            && (values::mentions_secret(value) || value.ends_with("()") || value.ends_with(['(', '[']));
        let is_count = meaning.kind != "password" && (value.len() < 6 || values::is_small_hex(value));
        !(is_description || is_count || is_lookup && self.is_bare && value.contains(['.', '(', '[']))
    }

    fn needed_by_tie(&self, name: &Name, meaning: Meaning) -> Evidence {
        match self.tie {
            Tie::Adjacent
                if meaning.kind == "password" && meaning.needed == Evidence::Plain && values::is_made_up(self.text) =>
            {
                Evidence::Mixed
            }
            Tie::Adjacent => Evidence::Random,
            Tie::Loose => Evidence::Mixed,
            Tie::Pair if self.is_bare && self.is_statement(name) => Evidence::Random,
            Tie::Pair if self.is_bare && !self.is_config_line(name) => Evidence::Mixed,
            Tie::Pair | Tie::Setting | Tie::Element | Tie::Field => Evidence::Plain,
        }
    }

    /// Whether it looks enough like a secret for a name as vague as this.
    fn suits(&self, name: &Name, meaning: Meaning, evidence: Evidence) -> bool {
        let value = self.text;
        // A cache's key is words joined to a hash.
        if meaning.needed == Evidence::Random && value.contains('-') && value.split('-').any(is_word) {
            return false;
        }
        // A handle or an address, such as ZooKeeper's `sessionid`.
        if meaning.needed == Evidence::Random && value.split(',').next().is_some_and(values::is_small_hex) {
            return false;
        }
        // In a connection string, `Pwd` is no folder.
        if self.tie == Tie::Setting && name.lead.ends_with(';') && meaning.kind == "password" {
            return true;
        }
        if meaning.needed != Evidence::Mixed || !name.ends_with("token") || evidence == Evidence::Random {
            return evidence >= meaning.needed;
        }
        // Parsers have tokens too: words, operators and colours.
        let is_long_word = value.len() >= 10 && value.bytes().all(|byte| byte.is_ascii_lowercase());
        let is_syntax = is_one_of(value, "identifier punctuation whitespace annotation expression");
        let is_mixed = evidence == Evidence::Mixed && value.len() >= 8;
        self.tie == Tie::Setting || is_mixed || is_long_word && !is_syntax
    }

    fn goes_on(&self) -> bool {
        self.after.starts_with([',', ')', ';'])
    }

    /// A field or an assignment in code: `token: Colon2,`.
    fn is_statement(&self, name: &Name) -> bool {
        let is_spaced = name.rest.starts_with(": ") || name.rest.starts_with(' ');
        let is_declared = is_one_of(name.last_word_before(), "let var const type");
        let is_indexed = name.rest.trim_start_matches(['"', '\'', '\\']).starts_with(']');
        is_declared || is_indexed || is_spaced && self.is_alone && self.goes_on()
    }

    /// `name: word` in YAML, or `name = word` in an ini file. In code such a line is indented, or goes on.
    fn is_config_line(&self, name: &Name) -> bool {
        let is_member = name.spelling.starts_with("self.") || name.spelling.starts_with("this.");
        let is_yaml = name.rest.starts_with(':');
        let is_tight = name.rest.starts_with('=') && !name.rest.starts_with("= ");
        if is_member {
            return false;
        }
        if is_tight && self.after.starts_with([';', '&']) {
            return !name.spelling.contains('.') && values::starts_field(&self.after[1..]);
        }
        if self.goes_on() {
            return false;
        }
        if is_tight && !name.is_argument() && !name.lead.ends_with("  ") {
            return true;
        }
        let is_indented = name.lead.ends_with("  ") || name.lead.ends_with('\t');
        self.is_alone && (is_yaml || !is_indented || self.is_in_section())
    }

    fn is_in_section(&self) -> bool {
        let mut lines = self.before.lines().map(|line| line.trim_start_matches(['+', '-']).trim_end());
        lines.any(|line| line.starts_with('[') && line.ends_with(']') && !line.contains(','))
    }

    /// On a line of its own, a made-up password may hold any punctuation, so it must also end as code does.
    fn is_code(&self, name: &Name, evidence: Evidence) -> bool {
        let value = self.text;
        let may_be_password =
            (matches!(self.tie, Tie::Loose | Tie::Field) || self.is_config_line(name)) && evidence >= Evidence::Mixed;
        let ends_as_code = value.ends_with([')', ']', '>', '(', '[', '{', '?']) && evidence < Evidence::Random;
        let is_made_up = values::is_jumbled(value)
            || value.contains(char::is_numeric) && !ends_as_code && !values::mentions_secret(value);
        values::is_code(value) && !(may_be_password && is_made_up)
    }

    /// A label, a sentence or another name.
    fn is_wording(&self, name: &Name, meaning: Meaning) -> bool {
        let value = self.text;
        let name_words = names::words(name.spelling);
        let may_be_phrase = meaning.kind != "secret"
            || name_words.len() == 1
            || name.ends_with("SecretString")
            || is_in_capitals(name.spelling);
        let is_title = value.split(' ').all(|word| !word.starts_with(char::is_lowercase));
        let is_passphrase = meaning.kind == "password"
            && names::is_plain_password(name.spelling)
            && value.split(' ').count() >= 3
            && value.chars().all(|next| next.is_ascii_alphanumeric() || " -!".contains(next))
            && !values::is_prose(value);
        let is_sentence = value.starts_with(char::is_uppercase) && !is_title && !is_passphrase
            || value.ends_with(['.', ' '])
            || !may_be_phrase;
        let is_short = value.len() < 6 && meaning.kind != "password";
        let is_words = value.chars().all(|next| next.is_ascii_alphabetic() || "_- ".contains(next));
        let repeats_name = is_words && name_words.concat().contains(&names::words(value).concat());
        let is_made_up =
            ["my", "super", "top", "very"].iter().any(|start| strip_prefix_in_any_case(value, start).is_some());
        let is_joined = value.contains([' ', '_', '.']) || value.contains(char::is_uppercase);
        let is_label = is_joined && !is_made_up && values::is_label(value);
        value.contains(' ') && is_sentence || is_short || repeats_name || is_label || names::says_password(value)
    }
}

fn is_word(part: &str) -> bool {
    part.len() > 4 && part.bytes().all(|byte| byte.is_ascii_alphabetic()) && !values::is_jumbled(part)
}
