//! One pass over a text, which asks each rule only where it may apply.

use super::assignments::Assignment;
use super::context::{Quotes, WINDOW, strip_prefix_in_any_case};
use super::placeholder::Frame;
use super::quoting::Written;
use super::tables::Tables;
use super::{Finding, assignments, commands, formats, lists, names, phrases, placeholder, private_keys, urls};

const FORMAT: u8 = 1;
const NAME: u8 = 2;
const COMMAND: u8 = 4;
const MARK: u8 = 8;
const KEY_BLOCK: u8 = 16;

const TABLE_BITS: u32 = 14;

/// For the hash of any three bytes, the rules that may start with them. The compiler builds it.
static TRIGGERS: [u8; 1 << TABLE_BITS] = triggers();

/// Ignores case.
const fn slot(bytes: &[u8]) -> usize {
    let three = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]) | 0x20_2020;
    (three.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize
}

const fn triggers() -> [u8; 1 << TABLE_BITS] {
    let mut table = [0; 1 << TABLE_BITS];
    let mut index = 0;
    while index < formats::FORMATS.len() {
        add(&mut table, &[formats::FORMATS[index].prefix], FORMAT);
        index += 1;
    }
    index = 0;
    while index < commands::OPTIONS.len() {
        add(&mut table, &[commands::OPTIONS[index].program], COMMAND);
        index += 1;
    }
    add(&mut table, &names::STEMS, NAME);
    add(&mut table, &["://", ":\\/", "@tcp", ":AA", "bearer"], MARK);
    add(&mut table, &["private"], KEY_BLOCK);
    table
}

const fn add(table: &mut [u8], starts: &[&str], rule: u8) {
    let mut index = 0;
    while index < starts.len() {
        table[slot(starts[index].as_bytes())] |= rule;
        index += 1;
    }
}

/// How far a scan has come. All places are in the text that it is given, whose start may be forgotten.
#[derive(Clone, Default)]
pub struct Scan {
    quotes: Quotes,
    /// No rule is asked before this byte.
    next: usize,
    /// Where the last name ended, so that one with two stems is read once.
    name_end: usize,
    key_end: usize,
    list_end: usize,
    tables: Tables,
    findings: Vec<Finding>,
}

impl Scan {
    /// What the rules find that start before `until`. The findings may overlap, and are in no order.
    pub fn advance(&mut self, text: &str, until: usize) -> Vec<Finding> {
        let mut quotes = self.quotes.clone();
        let bytes = &text.as_bytes()[..text.len().min(until + 2)];
        let find = |rest: &[u8]| rest.windows(3).position(|three| TRIGGERS[slot(three)] != 0);
        while let Some(skipped) = bytes.get(self.next..).and_then(find) {
            let at = self.next + skipped;
            self.next = at + 1;
            if bytes[at].is_ascii() {
                self.ask_rules(text, at, TRIGGERS[slot(&bytes[at..])]);
            }
        }
        self.next = self.next.max(until);
        let mut findings = std::mem::take(&mut self.findings);
        findings.sort_by_key(|found| found.range.start);
        for found in findings.iter_mut().filter(|found| found.written.is_none()) {
            let start = found.range.start;
            found.written = Some(Written::after(&text[..start], quotes.is_open_at(text, start)));
        }
        findings
    }

    /// The text loses this many bytes at its start.
    pub fn forget(&mut self, text: &str, length: usize) {
        self.quotes.forget(text, length);
        self.tables = Tables::default();
        for place in [&mut self.next, &mut self.name_end, &mut self.key_end, &mut self.list_end] {
            *place = place.saturating_sub(length);
        }
    }

    fn ask_rules(&mut self, text: &str, at: usize, rules: u8) {
        if rules & MARK != 0 {
            self.read_mark(text, at);
        }
        if rules & FORMAT != 0
            && let Some(token) = formats::find(text, at)
        {
            self.next = token.range.end;
            self.findings.push(token);
            return;
        }
        if rules & KEY_BLOCK != 0
            && at >= self.key_end
            && let Some(block) = private_keys::find(text, at, self.key_end)
        {
            self.key_end = block.end;
            self.findings.extend(block.lines);
        }
        if rules & COMMAND != 0
            && let Some(password) = commands::find(text, at, || self.quotes.is_open_at(text, at))
        {
            self.keep_value(text, password);
        }
        if rules & NAME != 0 {
            self.read_name(text, at);
        }
    }

    fn read_mark(&mut self, text: &str, at: usize) {
        let found = match text.as_bytes()[at] {
            b':' => urls::find(text, at).or_else(|| formats::find_telegram(text, at)),
            b'@' => urls::find_without_scheme(text, at),
            _ => commands::find_bearer(text, at),
        };
        if let Some(found) = found {
            self.keep_value(text, found);
        }
    }

    fn read_name(&mut self, text: &str, at: usize) {
        let rest = &text[at..];
        if let Some(found) =
            placeholder::around(text, at).filter(|found| matches!(found.frame, Frame::Brackets | Frame::Percent))
        {
            self.next = found.range.end;
            self.findings.push(Finding::placeholder(found.range));
        } else if at >= self.name_end && names::STEMS.iter().any(|stem| strip_prefix_in_any_case(rest, stem).is_some())
        {
            self.name_end = assignments::name_end(text, at);
            for cell in self.tables.find(text, at) {
                self.keep_value(text, cell);
            }
            if let Some(assignment) = assignments::read(text, self.name_end) {
                self.read_assignment(text, &assignment);
            }
        }
    }

    fn read_assignment(&mut self, text: &str, assignment: &Assignment) {
        let &Assignment { ref name, at, .. } = assignment;
        for found in assignments::find(text, assignment, &mut self.quotes) {
            self.keep_value(text, found);
        }
        if let Some(phrase) = phrases::find(text, name, at, || self.quotes.is_open_at(text, at)) {
            self.keep_value(text, phrase);
        }
        if at >= self.list_end
            && lists::may_start(text, name, at)
            && let Some(list) = lists::find(text, name, at, self.quotes.is_open_at(text, at))
        {
            self.list_end = list.end;
            list.findings.into_iter().for_each(|item| self.keep_value(text, item));
        }
    }

    /// For what was found by its surroundings. A value's own format, if it has one, names it better.
    fn keep_value(&mut self, text: &str, mut found: Finding) {
        // Reading a long value again from each name inside it would take quadratic time.
        if found.range.len() > WINDOW {
            self.name_end = self.name_end.max(found.range.end);
        }
        if let Some(token) = formats::find(text, found.range.start) {
            found.kind = token.kind;
        }
        self.findings.push(found);
    }
}
