//! One pass over a text, which asks each rule only where it may apply, and can be taken up again.

use super::aligned::Aligned;
use super::arrays::Arrays;
use super::brackets::Brackets;
use super::claim::Claim;
use super::construct::Slot;
use super::indented::Indented;
use super::lines::{Margin, is_margin};
use super::markup::Cells;
use super::name::Name;
use super::private_keys::{self, Body};
use super::sections::Section;
use super::siblings::Marker;
use super::sql::Statements;
use super::tables::{self, Tables};
use super::ties::Tie;
use super::whole_table::{self, WholeTable};
use super::{
    assignments, commands, encoded, escaped_lines, formats, kubernetes, names, phrases, quoted_cells, sentences,
    triggers, urls, values,
};
use crate::secrets::context::{Quotes, WINDOW, lead, offset, skip_blanks, starts_with_quote, strip_prefix_in_any_case};
use crate::secrets::finding::Finding;
use crate::secrets::placeholder;
use crate::secrets::quoting::Written;

/// How far a scan has come. All places are in the text that it is given, whose start may be forgotten.
#[derive(Clone, Default)]
pub struct Scan {
    quotes: Quotes,
    /// No rule is asked before this byte.
    next: usize,
    /// Where the last name ended, so that one with two stems is read once.
    name_end: usize,
    base64_end: usize,
    cells_end: usize,
    ports_end: usize,
    string_end: usize,
    /// Where a `kind` last said `Secret`.
    secret_kind: Option<usize>,
    key: Slot<Body>,
    brackets: Slot<Brackets>,
    indented: Slot<Indented>,
    section: Slot<Section>,
    tables: Tables,
    arrays: Slot<Arrays>,
    aligned: Slot<Aligned>,
    markup: Slot<Cells>,
    statements: Statements,
    whole_table: Option<WholeTable>,
    /// The text starts where a document does, and nobody has said or seen whether that is a table.
    may_be_table: bool,
    found: Vec<Finding>,
}

impl Scan {
    pub fn of_document() -> Self {
        Self { may_be_table: true, ..Self::default() }
    }

    pub fn in_table(separator: u8) -> Self {
        Self { whole_table: Some(WholeTable::new(Some(separator))), ..Self::default() }
    }

    pub fn whole(text: &str) -> Vec<Finding> {
        Self::default().advance(text, text.len())
    }

    /// What the rules find that start before `until`. The findings may overlap, and are in no order.
    pub fn advance(&mut self, text: &str, until: usize) -> Vec<Finding> {
        let mut quotes = self.quotes.clone();
        self.found
            .extend(urls::ports(text, self.ports_end..until).filter_map(|colon| urls::find_in_pgpass(text, colon)));
        self.ports_end = self.ports_end.max(until);
        let bytes = &text.as_bytes()[..text.len().min(until + 2)];
        while let Some((skipped, rules)) = bytes.get(self.next..).and_then(triggers::find) {
            let at = self.next + skipped;
            self.next = at + 1;
            if bytes[at].is_ascii() {
                self.ask_rules(text, at, rules);
            } else if text.is_char_boundary(at) {
                self.ask_rules(text, at, rules & triggers::NAME);
            }
        }
        self.next = self.next.max(until);
        self.catch_up(text, until);
        self.base64_end = encoded::find(text, self.base64_end, until, Self::whole, &mut self.found);
        self.cells_end = quoted_cells::find(text, self.cells_end..until, Self::whole, &mut self.found);

        let mut findings = std::mem::take(&mut self.found);
        findings.sort_by_key(|found| found.range.start);
        if let Some(table) = &mut self.whole_table {
            table.read(text, until, &mut findings);
        }
        findings.iter_mut().for_each(|found| finish(text, found, &mut quotes));
        findings
    }

    /// The text loses this many bytes at its start.
    pub fn forget(&mut self, text: &str, length: usize) {
        self.quotes.forget(text, length);
        self.may_be_table &= length == 0;
        self.secret_kind = self.secret_kind.and_then(|at| at.checked_sub(length));
        self.whole_table.iter_mut().for_each(|table| table.forget(length));
        let Self { tables: Tables { slots: [new, old], tried }, statements: sql, .. } = self;
        let slots = [&mut self.key.at, &mut self.brackets.at, &mut self.indented.at, &mut new.at, &mut old.at];
        let others = [
            &mut self.next,
            &mut self.name_end,
            &mut self.base64_end,
            &mut self.cells_end,
            &mut self.ports_end,
            &mut self.string_end,
            tried,
            &mut self.section.at,
            &mut self.arrays.at,
            &mut self.aligned.at,
            &mut self.markup.at,
            &mut sql.read,
        ];
        for place in slots.into_iter().chain(others).chain([&mut sql.insert.at, &mut sql.copy.at]) {
            *place = place.saturating_sub(length);
        }
    }

    fn catch_up(&mut self, text: &str, until: usize) {
        let found = &mut self.found;
        self.key.catch_up(text, until, found);
        self.brackets.catch_up(text, until, found);
        self.indented.catch_up(text, until, found);
        self.tables.slots.iter_mut().for_each(|table| table.catch_up(text, until, found));
        self.section.catch_up(text, until, found);
        self.arrays.catch_up(text, until, found);
        self.aligned.catch_up(text, until, found);
        self.markup.catch_up(text, until, found);
        self.statements.insert.catch_up(text, until, found);
        self.statements.copy.catch_up(text, until, found);
    }

    fn ask_rules(&mut self, text: &str, at: usize, rules: u8) {
        if rules & triggers::MARK != 0 {
            self.keep(match text.as_bytes()[at..] {
                [b':', b'*', ..] => urls::find_in_pgpass(text, at),
                [b':', ..] => urls::find(text, at).or_else(|| formats::find_telegram(text, at)),
                [b'@', ..] => urls::find_without_scheme(text, at),
                _ => commands::find_bearer(text, at),
            });
        }
        if rules & triggers::FORMAT != 0
            && let Some(token) = formats::find(text, at)
        {
            self.next = token.range.end;
            return self.found.push(token);
        }
        if rules & triggers::KEY_BLOCK != 0 {
            self.read_key_marker(text, at);
        }
        if rules & triggers::COMMAND != 0 {
            let password = commands::find(text, at, || self.quotes.is_open_at(text, at));
            self.keep(password);
        }
        if rules & triggers::SQL != 0 {
            self.statements.try_keyword(text, at, &mut self.found, || self.quotes.is_open_at(text, at));
        }
        if rules & triggers::DATA != 0 && text[at..].starts_with("ta") {
            self.read_data(text, at + "ta".len());
        }
        if rules & triggers::NAME != 0 {
            self.read_stem(text, at);
        }
    }

    fn read_key_marker(&mut self, text: &str, at: usize) {
        let Some(marker) = private_keys::marker(text, at) else { return };
        self.key.catch_up(text, at, &mut self.found);
        match marker {
            private_keys::Marker::Begin(body, start) => self.key.start(body, start),
            private_keys::Marker::End => {
                self.found.extend(private_keys::read_tail(&text[..at], self.key.at));
                self.key.at = self.key.at.max(at);
            }
        }
    }

    fn read_data(&mut self, text: &str, end: usize) {
        let Some((start, value)) = kubernetes::data_field(text, end) else { return };
        let (name, is_in_string) = (name_at(text, start, end), self.quotes.is_open_at(text, offset(text, value)));
        if kubernetes::is_secret(text, name.lead_without_quote(), value, is_in_string, self.secret_kind) {
            self.open_nest(text, Claim::on_everything(), &name, value);
        }
    }

    fn read_stem(&mut self, text: &str, at: usize) {
        // Go prints a map as `map[secret:value]`.
        let is_placeholder =
            |found: &placeholder::Placeholder| found.number.is_some() || found.kind == names::PASSWORD.kind;
        if let Some(found) = placeholder::around(text, at).filter(is_placeholder) {
            self.next = found.range.end;
            return self.found.push(Finding::placeholder(found.range));
        }
        let mut stems = names::STEMS.iter().chain(&triggers::MARKERS);
        if at < self.name_end || !stems.any(|stem| strip_prefix_in_any_case(&text[at..], stem).is_some()) {
            return;
        }
        self.name_end = assignments::name_end(text, at);
        let is_label = self.tables.try_header(text, at, &mut self.found);
        if is_label && self.may_be_table && whole_table::may_be_in_header(text, at) {
            self.may_be_table = false;
            self.whole_table = WholeTable::detect(text);
        }
        self.aligned.try_header(text, self.name_end, &mut self.found);
        self.arrays.try_header(text, self.name_end, &mut self.found);
        if at >= self.string_end && escaped_lines::follow(text, at) && self.quotes.is_open_at(text, at) {
            self.string_end = escaped_lines::find(text, at, Self::whole, &mut self.found);
        }
        self.markup.try_label(text, self.name_end, &mut self.found);
        if let Some(name) = assignments::read_name(text, self.name_end) {
            self.read_name(text, &name);
        }
    }

    fn read_name(&mut self, text: &str, name: &Name) {
        let end = offset(text, name.rest);
        let start = end - name.spelling.len();
        if name.spelling == "Secret"
            && let Some(kind) = name.lead.rfind("kind")
            && kubernetes::kind_at(&text[start - name.lead.len() + kind..]) == Some(true)
        {
            self.secret_kind = Some(start);
        }
        if let Some(marker) = Marker::read(text, start..end) {
            self.read_marked(text, name, &marker);
        }
        if let Some((section, below)) = Section::under(name, || self.quotes.is_open_at(text, start)) {
            self.section.catch_up(text, start, &mut self.found);
            self.section.start(section, offset(text, below));
        }
        let announced = sentences::find(text, name, || self.quotes.is_open_at(text, start));
        self.keep(announced);

        let Some((tie, value)) = name.tie() else { return };
        let at = offset(text, value);
        if text[end..at].contains('|') && (!name.lead.contains('|') || is_margin(name.lead)) {
            tables::find_in_record(text, name.spelling, at, self.quotes.is_open_at(text, at), &mut self.found);
        }
        for found in assignments::find(text, name, tie, at, &mut self.quotes) {
            self.keep(Some(found));
        }
        let phrase = phrases::find(text, name, at, || self.quotes.is_open_at(text, at));
        self.keep(phrase);
        let is_nested =
            tie != Tie::Adjacent && (value.starts_with(['[', '{']) || name.is_yaml_key() && !starts_with_quote(value));
        if is_nested && let Some(claim) = Claim::of(name.spelling) {
            self.open_nest(text, claim, name, value);
        }
    }

    fn read_marked(&mut self, text: &str, name: &Name, marker: &Marker) {
        // A name in quotes is a string itself, so what counts is whether its quote is escaped.
        let is_in_string = match name.rest.starts_with(['"', '\\']) && name.lead.contains('"') {
            true => name.rest.starts_with('\\'),
            false => self.quotes.is_open_at(text, offset(text, name.rest)),
        };
        for (tie, at) in marker.values(text, is_in_string) {
            let field = Name { spelling: name.spelling, lead: "{", rest: "" };
            if text[at..].starts_with(['[', '{']) && marker.is_certain && at > offset(text, name.rest) {
                self.open_nest(text, Claim::on_everything(), name, &text[at..]);
            } else if let Some((place, _)) = values::quoted(text, at, is_in_string).filter(|_| marker.is_certain) {
                self.keep(Claim::on_everything().find(text, place));
            } else {
                self.keep(assignments::find_value(text, &field, marker.meaning, tie, at, is_in_string));
            }
        }
    }

    /// Starts to read what is in the brackets that `value` starts with, or on the lines below it.
    fn open_nest(&mut self, text: &str, claim: Claim, name: &Name, value: &str) {
        let at = offset(text, value);
        let is_in_string = self.quotes.is_open_at(text, at);
        self.catch_up(text, at);
        // One that is open reads the names inside it for itself.
        let takes_over = claim.is_on_everything();
        if value.starts_with(['[', '{']) && !value.starts_with("{{") {
            if self.brackets.open.is_none() || takes_over {
                let brackets = Brackets::new(claim, Margin::before(name.lead_without_quote()).0, is_in_string);
                self.brackets.start(
                    if name.is_yaml_key() && !starts_with_quote(name.rest) {
                        brackets.maybe_yaml(value)
                    } else {
                        brackets
                    },
                    at,
                );
            }
        } else if (self.indented.open.is_none() || takes_over)
            && let Some((lines, below)) = Indented::below(claim, key_lead(text, name), skip_blanks(value), is_in_string)
        {
            self.indented.start(lines, offset(text, below));
        }
    }

    fn keep(&mut self, found: Option<Finding>) {
        // Reading a long value again from each name inside it would take quadratic time.
        if let Some(long) = found.as_ref().filter(|found| found.range.len() > WINDOW) {
            self.name_end = self.name_end.max(long.range.end);
        }
        self.found.extend(found);
    }
}

/// A name takes in a dash before it, but before a key that is a diff's mark.
fn key_lead<'a>(text: &'a str, name: &Name<'a>) -> &'a str {
    match name.spelling.strip_prefix('-') {
        Some(key) => lead(text, offset(text, name.rest) - key.len()),
        None => name.lead_without_quote(),
    }
}

fn name_at(text: &str, start: usize, end: usize) -> Name<'_> {
    Name { spelling: &text[start..end], lead: lead(text, start), rest: &text[end..] }
}

/// Notes how a value is escaped. Its own format, if it has one, names it better than its surroundings do.
fn finish(text: &str, found: &mut Finding, quotes: &mut Quotes) {
    let start = found.range.start;
    if let Some(token) = formats::find(text, start) {
        found.kind = token.kind;
    }
    if found.written.is_none() {
        let is_in_string = quotes.is_open_at(text, start);
        found.written = Some(Written::after(&text[..start], is_in_string));
        if is_in_string {
            let backslashes = text[..start].bytes().rev().take_while(|byte| *byte == b'\\').count();
            found.range.start -= backslashes % 2;
            found.range.end = found.range.start + length_in_string(&text[found.range.clone()]);
        }
    }
}

/// No secret takes the quote that ends its string, or half of an escape. CSV doubles a quote instead.
fn length_in_string(value: &str) -> usize {
    let mut at = 0;
    loop {
        match value.as_bytes()[at..] {
            [b'\\', _, ..] | [b'"', b'"', ..] => at += 2,
            [] | [b'"', ..] | [b'\\'] => return at,
            _ => at += 1,
        }
    }
}
