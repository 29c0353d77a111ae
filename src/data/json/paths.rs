//! The figures of each path in some JSON records.

use super::tape::{Node, Shape, bare_value};
use crate::data::cells::{Span, use_number};
use crate::data::date::{self, Order};
use crate::data::number::{self, Mark, Number};
use crate::data::sums::Sums;
use crate::data::survey::{Column, MAX_COLUMNS, Nested, Type};
use crate::data::tally::Tally;
use crate::data::value::Value;
use foldhash::HashMap;

/// A nested object with more keys is taken for a map from ids.
const MAX_KEYS: usize = 100;
/// More than any profile has room for. Together they bound the memory.
const MAX_PATHS: usize = 4000;
const MAX_DEPTH: usize = 12;
/// How many distinct values are counted exactly, in the first paths and in the others.
const CAPACITIES: [usize; 2] = [4096, 64];
const FIRST_PATHS: usize = 64;
/// What marks a string in the tally.
const STRING: &str = "\"";

struct Path {
    key: String,
    depth: usize,
    members: Vec<usize>,
    by_key: HashMap<Box<str>, usize>,
    has_more_keys: bool,
    items: Option<usize>,
    /// Which of its parent's objects it was last seen in. Of a repeated key the first counts, as in SQLite.
    last_seen_in: u64,
    objects: u64,
    /// Of its arrays.
    lengths: Sums,
    booleans: u64,
    numbers: Sums,
    strings: u64,
    numeric_strings: u64,
    /// Until a string is neither a number, a date nor a word for a missing value.
    may_be_spelled: bool,
    /// Until a string is no ISO date.
    dates: Option<Span>,
    tally: Tally,
}

impl Path {
    fn new(key: &str, depth: usize, capacity: usize) -> Self {
        Self {
            key: key.into(),
            depth,
            members: Vec::new(),
            by_key: HashMap::default(),
            has_more_keys: false,
            items: None,
            last_seen_in: 0,
            objects: 0,
            lengths: Sums::default(),
            booleans: 0,
            numbers: Sums::default(),
            strings: 0,
            numeric_strings: 0,
            may_be_spelled: true,
            dates: Some(Span::default()),
            tally: Tally::new(capacity),
        }
    }

    fn add_plain(&mut self, value: &Value, written: &str) {
        match value {
            Value::Null | Value::Json(_) => return,
            Value::Text(text) => return self.add_string(text),
            Value::Boolean(_) => self.booleans += 1,
            Value::Integer(value) => self.numbers.add(Number::Integer(*value)),
            Value::Real(value) => self.numbers.add(Number::Real(*value)),
        }
        self.tally.add(written, "");
    }

    fn add_string(&mut self, text: &str) {
        self.strings += 1;
        self.tally.add(text, STRING);
        match &mut self.dates {
            Some(span) if date::is_iso(text) => return span.add(text),
            dates => *dates = None,
        }
        let is_number = number::read(text).is_some();
        self.numeric_strings += u64::from(is_number);
        self.may_be_spelled = self.may_be_spelled && (is_number || number::is_missing(text) || date::looks_like(text));
    }

    fn kind(&self) -> Type {
        let number = if self.numbers.has_reals() { Type::Real(Mark::Point) } else { Type::Integer(Mark::Point) };
        let counts = [self.numbers.count, self.strings, self.booleans, self.objects, self.lengths.count];
        let names = ["number", "text", "boolean", "object", "array"].into_iter().zip(counts);
        let names: Vec<&str> = names.filter(|(_, count)| *count > 0).map(|(name, _)| name).collect();
        match names[..] {
            [] => Type::Null,
            ["number"] if !(self.numbers.has_reals() && self.numbers.has_long_integers()) => number,
            ["text"] if self.dates.is_some() => Type::Date(Order::DayFirst),
            ["text"] => Type::Text,
            _ => Type::Json(names),
        }
    }
}

/// A tree, whose root is the record.
pub struct Paths(Vec<Path>);

impl Paths {
    pub fn new() -> Self {
        Self(vec![Path::new("", 0, 0)])
    }

    pub fn start_record(&mut self) {
        self.0[0].objects += 1;
    }

    /// The id of a record, which is no node.
    pub fn add_id(&mut self, key: &str, id: &str) {
        if let Some(path) = self.member(0, key) {
            self.0[path].add_string(id);
        }
    }

    pub fn add_field(&mut self, key: &str, node: Node) {
        if let Some(path) = self.member(0, key) {
            self.add(path, node);
        }
    }

    fn add(&mut self, at: usize, node: Node) {
        match node.shape() {
            Shape::String | Shape::Bare => self.0[at].add_plain(&node.value(), node.written()),
            Shape::Object => {
                self.0[at].objects += 1;
                for child in node.children() {
                    if let Some(path) = self.member(at, &child.key().unwrap_or_default()) {
                        self.add(path, child);
                    }
                }
            }
            Shape::Array => {
                self.0[at].lengths.add(Number::Integer(node.children().count() as i64));
                for child in node.children() {
                    if self.0[at].items.is_none() {
                        self.0[at].items = self.new_path(at, "");
                    }
                    let Some(items) = self.0[at].items else { break };
                    self.add(items, child);
                }
            }
        }
    }

    /// `None` if this key is not followed, or has just been seen.
    fn member(&mut self, parent: usize, key: &str) -> Option<usize> {
        let at = match self.0[parent].by_key.get(key) {
            Some(at) => *at,
            None => {
                let most = if parent == 0 { MAX_COLUMNS } else { MAX_KEYS };
                let is_full = self.0[parent].members.len() >= most;
                self.0[parent].has_more_keys |= is_full;
                let at = if is_full { None } else { self.new_path(parent, key) }?;
                self.0[parent].by_key.insert(key.into(), at);
                self.0[parent].members.push(at);
                at
            }
        };
        let object = self.0[parent].objects;
        (std::mem::replace(&mut self.0[at].last_seen_in, object) != object).then_some(at)
    }

    fn new_path(&mut self, parent: usize, key: &str) -> Option<usize> {
        let depth = self.0[parent].depth + 1;
        if depth > MAX_DEPTH || (depth > 1 && self.0.len() >= MAX_PATHS) {
            self.0[parent].has_more_keys = true;
            return None;
        }
        self.0.push(Path::new(key, depth, CAPACITIES[usize::from(self.0.len() > FIRST_PATHS)]));
        Some(self.0.len() - 1)
    }

    /// The record's fields.
    pub fn finish(&self) -> Nested {
        self.nested(&self.0[0])
    }

    fn nested(&self, path: &Path) -> Nested {
        Nested {
            members: path.members.iter().map(|at| self.column(&self.0[*at], path.objects)).collect(),
            items: path.items.map(|at| Box::new(self.column(&self.0[at], path.lengths.sum() as u64))),
            lengths: path.lengths.range().map(|(low, high)| (low.as_f64() as u64, high.as_f64() as u64)),
            has_more_keys: path.has_more_keys,
        }
    }

    /// `places` is how many objects or items it could be in.
    fn column(&self, path: &Path, places: u64) -> Column {
        let values = path.objects + path.lengths.count + path.booleans + path.numbers.count + path.strings;
        let kind = path.kind();
        let is_numbers = path.numbers.count > 0 && path.numbers.count == values;
        let has_numbers_in_text = path.strings > 0 && (path.numeric_strings + path.numbers.count) * 2 > values;
        Column {
            name: path.key.clone(),
            key: path.key.clone(),
            values,
            nulls: places - values,
            counts: path.tally.finish(|text| match text.strip_prefix(STRING) {
                Some(string) => Value::Text(string.to_string().into()),
                None => bare_value(text).clipped(usize::MAX),
            }),
            range: match kind {
                Type::Date(_) => path.dates.as_ref().and_then(Span::range),
                _ => path.numbers.range().filter(|_| is_numbers).map(|(low, high)| (low.into(), high.into())),
            },
            mean: is_numbers.then(|| path.numbers.sum() / values as f64),
            written: None,
            warning: has_numbers_in_text.then(|| format!("numbers in text; {}", use_number(Mark::Point))),
            nested: self.nested(path),
            is_nested: path.depth > 1,
            is_spelled: path.may_be_spelled && path.dates.is_none() && path.strings + path.numbers.count == values,
            kind,
        }
    }
}
