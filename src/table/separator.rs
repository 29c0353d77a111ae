//! Choosing a table's separator, by how well each explains its first rows.

use super::doubt::Doubt;
use super::line::Line;
use super::sample::Sample;

/// The separators that qq tells apart by itself.
pub const SEPARATORS: [u8; 4] = *b",;\t|";
/// Where one of these fits as well, the user is asked.
const RARE: [u8; 4] = *b"^~#\x1f";
/// Times have colons and text has spaces, so these raise a doubt only where nothing else splits the table.
const COMMON_IN_TEXT: [u8; 2] = *b": ";

/// A few rows in a hundred may be damaged.
const MIN_PERCENT: usize = 95;

/// `take` reads the first rows under a separator, or as one column. `wanted` are the columns that the user named.
pub fn choose(take: impl Fn(Option<u8>) -> Option<Sample>, wanted: &[&str]) -> Option<(Sample, Option<Doubt>)> {
    let (best, doubt) = match best_of(SEPARATORS.map(|separator| take(Some(separator))), wanted) {
        Some(found) => found,
        None => (take(None)?, None),
    };
    let header = best.header();
    if doubt.is_some() || (!wanted.is_empty() && header.has_names(wanted)) {
        return Some((best, doubt));
    }
    let mut others = RARE.into_iter().chain(COMMON_IN_TEXT.into_iter().filter(|_| best.dialect.separator.is_none()));
    let is_in_header = |separator: u8| header.texts.iter().any(|text| text.contains(char::from(separator)));
    let is_no_worse =
        |other: &Line| other.width() >= header.width() || (other.is_cut_cleanly && !header.is_cut_cleanly);
    let fits = |other: Sample| is_no_worse(other.header()) && splits_well(&other);
    let rival = others.find(|other| is_in_header(*other) && take(Some(*other)).is_some_and(fits));
    let doubt = rival.map(|rival| match best.dialect.separator {
        Some(usual) => Doubt::Separators(usual, rival),
        None => Doubt::RareSeparator(rival),
    });
    Some((best, doubt))
}

/// `None` if no separator splits a header.
fn best_of(samples: [Option<Sample>; 4], wanted: &[&str]) -> Option<(Sample, Option<Doubt>)> {
    let mut samples: Vec<Sample> = samples.into_iter().flatten().collect();
    let is_named_column = |sample: &Sample| !wanted.is_empty() && sample.header().has_names(wanted);
    if samples.iter().any(is_named_column) {
        samples.retain(is_named_column);
    }
    samples.retain(|sample| sample.header().width() > 1 || (wanted.is_empty() && sample.has_title_for_header()));
    samples.sort_by_cached_key(Sample::fit);
    let best = samples.pop()?;
    let rival = samples.pop().filter(|second| second.fit() == best.fit());
    let doubt = rival.and_then(|rival| Some(Doubt::Separators(rival.dialect.separator?, best.dialect.separator?)));
    Some((best, doubt))
}

/// Two words a line may be names, so spaces must also leave a column of numbers.
fn splits_well(sample: &Sample) -> bool {
    let is_mostly = |count: usize| count * 100 >= sample.body().len() * MIN_PERCENT;
    let has_values = is_mostly(sample.body().iter().filter(|line| line.has_values()).count());
    let is_even = sample.header().filled > 1 && sample.body().len() > 1 && sample.even_percent() >= MIN_PERCENT;
    let has_quoted_names = sample.header().row.cells.iter().filter(|cell| cell.is_quoted).count() > 1;
    has_quoted_names || (is_even && (has_values || sample.dialect.separator != Some(b' ')))
}
