//! From the cells of a column to its type and its figures.

use super::date::{self, Order};
use super::number::{self, Mark, Number, Readings};
use super::sums::Sums;
use super::survey::{Column, Type};
use super::tally::Tally;
use super::value::{Value, quoted};
use std::cmp::Ordering;
use std::net::Ipv4Addr;

const ORDERS: [Order; 2] = [Order::DayFirst, Order::MonthFirst];
/// The years 1954 to 2064, as a spreadsheet counts days.
const SERIAL_DAYS: std::ops::Range<f64> = 20_000.0..60_000.0;
/// How many distinct values are counted exactly: in one column, and in all together.
const EXACT_IN_COLUMN: usize = 25_000;
const EXACT_IN_TABLE: usize = 300_000;
/// How many of the words among a column's numbers are named.
const NAMED_WORDS: usize = 2;

/// What to do about numbers in a text column.
pub fn use_number(mark: Mark) -> String {
    let call = if mark == Mark::Comma { "number(x, ',')" } else { "number(x)" };
    format!("to add or compare, use {call}")
}

fn is_measure(cell: &str) -> bool {
    const LONGEST_UNIT: usize = 8;
    let amount = cell.trim_end_matches(|character: char| character.is_alphabetic() || "°/²³".contains(character));
    cell.len() - amount.len() <= LONGEST_UNIT && number::read(amount).is_some()
}

/// The least and the greatest of some texts.
#[derive(Clone, Default)]
pub struct Span(Option<(String, String)>);

impl Span {
    #[inline]
    pub fn add(&mut self, text: &str) {
        match &mut self.0 {
            Some((low, _)) if text < low.as_str() => text.clone_into(low),
            Some((_, high)) if text > high.as_str() => text.clone_into(high),
            Some(_) => {}
            None => self.0 = Some((text.into(), text.into())),
        }
    }

    fn with(&self, other: &Self) -> Self {
        let mut both = self.clone();
        other.0.iter().flat_map(|(low, high)| [low, high]).for_each(|text| both.add(text));
        both
    }

    pub fn range(&self) -> Option<(Value<'static>, Value<'static>)> {
        self.0.clone().map(|(low, high)| (Value::Text(low.into()), Value::Text(high.into())))
    }
}

/// The numbers of a column, under both decimal marks until it is known which one holds.
#[derive(Default)]
struct Numbers {
    count: u64,
    /// Those that read the same under both.
    either: Sums,
    point: Sums,
    comma: Sums,
    unit: &'static str,
    /// One cell with a second unit.
    other_unit: Option<String>,
    /// Those with no unit, zero aside.
    bare: u64,
    /// `192.168.100.200` passes for a number in groups.
    addresses: u64,
    first_unusual: Option<String>,
    first_ambiguous: Option<String>,
}

impl Numbers {
    #[inline]
    fn add(&mut self, cell: &str, readings: Readings) {
        self.count += 1;
        match (readings.point, readings.comma) {
            (Some(point), Some(comma)) if point == comma => self.either.add(point),
            (point, comma) => {
                point.into_iter().for_each(|number| self.point.add(number));
                comma.into_iter().for_each(|number| self.comma.add(number));
                self.first_ambiguous.get_or_insert_with(|| cell.into());
            }
        }
        if !readings.is_plain {
            self.first_unusual.get_or_insert_with(|| cell.into());
            self.addresses += u64::from(cell.parse::<Ipv4Addr>().is_ok());
        }
        if readings.unit.is_empty() {
            self.bare += u64::from(!matches!(cell.as_bytes(), [b'0']));
        } else if self.unit.is_empty() {
            self.unit = readings.unit;
        } else if self.unit != readings.unit {
            self.other_unit.get_or_insert_with(|| cell.into());
        }
    }

    fn under(&self, mark: Mark) -> Sums {
        self.either.with(if mark == Mark::Point { &self.point } else { &self.comma })
    }

    fn all_read(&self, mark: Mark) -> bool {
        self.under(mark).count == self.count
    }

    /// Why they can't be one column of numbers.
    fn conflict(&self, mark: Mark) -> Option<String> {
        let sums = self.under(mark);
        match &self.other_unit {
            Some(cell) => Some(format!("numbers in several units, such as {} and {}", self.unit, quoted(cell))),
            None if self.unit == "%" && self.bare > 0 => Some("numbers with and without %".into()),
            None if sums.count < self.count => Some("numbers, some with decimal points and some with commas".into()),
            None if sums.has_reals() && sums.has_long_integers() => Some("numbers too long to be exact".into()),
            None => None,
        }
    }
}

pub struct Cells {
    tally: Tally,
    empty: u64,
    /// Cells such as `NA`.
    missing: u64,
    numbers: Numbers,
    /// All other cells.
    words: u64,
    first_words: Vec<String>,
    iso_dates: Span,
    /// The other dates under each of `ORDERS`, until a word is no date in it.
    dates: [Option<Span>; 2],
    /// Some date reads differently in the two orders.
    order_matters: bool,
    first_unusual_date: Option<String>,
    all_look_like_dates: bool,
    /// Every word so far is like `5 kg`.
    all_are_measures: bool,
}

impl Cells {
    /// For one of so many columns.
    pub fn new(columns: usize) -> Self {
        Self {
            tally: Tally::new((EXACT_IN_TABLE / columns).min(EXACT_IN_COLUMN)),
            empty: 0,
            missing: 0,
            numbers: Numbers::default(),
            words: 0,
            first_words: Vec::new(),
            dates: [Some(Span::default()), Some(Span::default())],
            iso_dates: Span::default(),
            order_matters: false,
            first_unusual_date: None,
            all_look_like_dates: true,
            all_are_measures: true,
        }
    }

    #[inline]
    pub fn add(&mut self, cell: &str) {
        if cell.is_empty() {
            return self.empty += 1;
        }
        self.tally.add(cell, "");
        let cell = cell.trim_ascii();
        if self.all_look_like_dates && date::is_iso(cell) {
            self.iso_dates.add(cell);
        } else if let Some(readings) = number::read(cell) {
            return self.numbers.add(cell, readings);
        } else if number::is_missing(cell) {
            return self.missing += 1;
        } else if self.all_look_like_dates {
            self.add_unusual_date(cell);
        }
        self.words += 1;
        self.all_are_measures = self.all_are_measures && is_measure(cell);
        if self.words < 100 && self.first_words.len() < NAMED_WORDS && !self.first_words.contains(&quoted(cell)) {
            self.first_words.push(quoted(cell));
        }
    }

    fn add_unusual_date(&mut self, cell: &str) {
        let readings = [0, 1].map(|at| self.dates[at].as_ref().and_then(|_| date::to_iso(cell, ORDERS[at])));
        self.order_matters |= readings[0] != readings[1];
        self.all_look_like_dates = readings.iter().any(Option::is_some) || date::looks_like(cell);
        self.first_unusual_date.get_or_insert_with(|| cell.into());
        for (span, reading) in self.dates.iter_mut().zip(readings) {
            match (span.as_mut(), reading) {
                (Some(span), Some(iso)) => span.add(&iso),
                _ => *span = None,
            }
        }
    }

    pub fn is_never_empty(&self) -> bool {
        self.empty == 0
    }

    fn is_numbers(&self) -> bool {
        self.words == 0 && self.numbers.count > self.numbers.addresses
    }

    /// The decimal mark that this column proves.
    pub fn proven_mark(&self) -> Option<Mark> {
        match [Mark::Point, Mark::Comma].map(|mark| self.is_numbers() && self.numbers.all_read(mark)) {
            [true, false] => Some(Mark::Point),
            [false, true] => Some(Mark::Comma),
            _ => None,
        }
    }

    /// A cell such as `1,234`, in a column that could be read under either mark.
    pub fn ambiguous_cell(&self) -> Option<&str> {
        let reads_both_ways = self.is_numbers() && self.numbers.all_read(Mark::Point) && self.proven_mark().is_none();
        self.numbers.first_ambiguous.as_deref().filter(|_| reads_both_ways)
    }

    /// `usual` is the table's decimal mark.
    pub fn sums(&self, usual: Mark) -> Option<(Sums, Mark)> {
        let mark = self.proven_mark().unwrap_or(usual);
        (self.is_numbers() && self.numbers.conflict(mark).is_none()).then(|| (self.numbers.under(mark), mark))
    }

    pub fn is_dates(&self) -> bool {
        self.dates().is_some()
    }

    fn dates(&self) -> Option<(&Span, Order)> {
        match &self.dates {
            _ if self.words == 0 || self.numbers.count > 0 => None,
            [Some(_), Some(_)] if self.order_matters => None,
            [Some(span), _] => Some((span, Order::DayFirst)),
            [_, span] => Some((span.as_ref()?, Order::MonthFirst)),
        }
    }

    pub fn finish(&self, name: String, usual: Mark) -> Column {
        let (values, nulls) = (self.numbers.count + self.words, self.empty + self.missing);
        let mut column = Column { name, values, nulls, ..Column::default() };
        let name = column.name.to_lowercase();
        // As numbers, the versions 3.1 and 3.10 would be one.
        let is_version = |sums: &Sums| sums.has_reals() && name.ends_with("version") && !name.ends_with("nversion");
        if let Some((sums, mark)) = self.sums(usual).filter(|(sums, _)| !is_version(sums)) {
            column.kind = if sums.has_reals() { Type::Real(mark) } else { Type::Integer(mark) };
            column.range = sums.range().map(|(low, high)| (low.into(), high.into()));
            column.mean = Some(sums.sum() / sums.count as f64);
            let with_marks = self.numbers.first_ambiguous.clone().filter(|_| mark == Mark::Comma);
            column.written = self.numbers.first_unusual.clone().or(with_marks);
            let are_days =
                |(low, high): (Number, Number)| [low, high].iter().all(|day| SERIAL_DAYS.contains(&day.as_f64()));
            if name.contains("date") && sums.range().is_some_and(are_days) {
                column.warning = Some("perhaps a spreadsheet's days; date(x + 2415018.5) gives the date".into());
            }
        } else if let Some((span, order)) = self.dates() {
            column.kind = Type::Date(order);
            column.range = span.with(&self.iso_dates).range();
            column.written = self.first_unusual_date.clone();
        } else if values + self.missing > 0 {
            column.kind = Type::Text;
            (column.values, column.nulls) = (values + self.missing, self.empty);
            column.warning = self.warning(usual);
        }
        column.counts = self.tally.finish(|cell| column.kind.read(cell).clipped(usize::MAX));
        column
    }

    fn warning(&self, usual: Mark) -> Option<String> {
        let mark = match self.numbers.point.count.cmp(&self.numbers.comma.count) {
            Ordering::Less => Mark::Comma,
            Ordering::Equal => usual,
            Ordering::Greater => Mark::Point,
        };
        let numbers = self.numbers.count - self.numbers.addresses;
        if self.words > 0 && numbers == 0 && self.all_look_like_dates {
            return Some("dates whose order or century is not certain, so they stay text and don't sort".into());
        }
        if self.words > numbers && self.all_are_measures {
            return Some(format!(
                "numbers with units, such as {}; sum, max and < misread text",
                self.first_words.join(", ")
            ));
        }
        let what = match self.words {
            _ if numbers <= self.words => return None,
            0 => self.numbers.conflict(mark)?,
            words => format!("{numbers} numbers and {words} others, such as {}", self.first_words.join(", ")),
        };
        Some(format!("{what}; {}", use_number(mark)))
    }
}
