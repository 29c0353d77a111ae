//! Ranking passages: BM25 of each, with what its name, its file or page and its path add.
//!
//! It reads nothing. The weights were fitted with `cargo bench --bench passages`, on the part that it calls tuned.

use super::finder::{Count, Finder};
use super::marker::Style;
use super::role::Role;
use super::scan::{Hit, Scan};
use super::words::words;
use std::ops::Range;

/// BM25's `k1`: how soon more of the same word stops counting.
const SATURATION: f32 = 0.8;
const AREA_SATURATION: f32 = 2.0;
/// BM25's `b`: how much a long text is marked down.
const LENGTH_PENALTY: f32 = 0.4;
const AREA_LENGTH_PENALTY: f32 = 0.6;
/// What each kind of evidence counts for, beside a word in the passage itself.
const PAIR: f32 = 0.5;
const SECTION_NAME: f32 = 0.7;
const SAME_FILE: f32 = 1.0;
const SAME_PAGE: f32 = 0.3;
const FILE_NAME: f32 = 1.0;
const FOLDER_NAME: f32 = 0.5;
/// A word that is written as a name is what the question is about.
const WRITTEN_AS_NAME: f32 = 1.5;
/// Multiplies the score of what the question names: a definition, a file or a page.
const NAMED: f32 = 2.0;

/// Each further passage of a file is marked down by this much more, which lets other files in.
const CROWDING: f32 = 0.1;
/// A passage with less than this share of the best score is not worth its tokens.
const WEAKEST: f32 = 0.2;
/// No budget has room for more.
const MAX_FROM_A_DOCUMENT: usize = 100;
const MAX_RANKED: usize = 400;

/// A passage that matches.
#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    pub document: usize,
    pub passage: usize,
    /// The section that starts in it, if the question asks for that by name.
    pub named: Option<usize>,
    score: f32,
    comes_last: bool,
}

/// The passages that match, the best first.
pub struct Ranking {
    pub best: Vec<Ranked>,
    /// What each term and pair is worth, by how rare it is.
    pub worth: Vec<f32>,
}

/// `paths` has one for each scan.
pub fn rank(scans: &[Scan], paths: &[&str], finder: &Finder) -> Ranking {
    let question = finder.question;
    let measures = Measures::new(scans, paths, finder);
    let mut best = Vec::new();
    for (document, (scan, path)) in scans.iter().zip(paths).enumerate() {
        let is_named = question.names_file(file_name(path));
        let weight = if is_named { NAMED } else { scan.role.weight(question) };
        let comes_last = scan.role == Role::Generated && !is_named;
        let scores = measures.score(scan, measures.score_path(path, finder), &question.pages);
        let ranked = |(passage, score)| Ranked { document, passage, named: None, score: score * weight, comes_last };
        let mut own: Vec<Ranked> = scores.into_iter().enumerate().map(ranked).collect();
        for &section in &scan.named {
            let first = &mut own[scan.layout.passage_at(scan.layout.sections[section].label.bytes.start)];
            if first.named.is_none() {
                // A heading's words have counted already, and many headings have the same ones.
                let boost = if scan.style == Style::Prose { 1.0 } else { NAMED };
                (first.named, first.score) = (Some(section), first.score * boost);
            }
        }
        for bytes in scan.generated.iter().map(|section| &scan.layout.sections[*section].bytes) {
            let inside = scan.layout.passage_at(bytes.start)..scan.layout.passage_at(bytes.end);
            own[inside].iter_mut().for_each(|ranked| ranked.comes_last = true);
        }
        keep_best(&mut own, MAX_FROM_A_DOCUMENT);
        let floor = own.first().map_or(0.0, |first| first.score * WEAKEST);
        let crowding = if scans.len() > 1 { CROWDING } else { 0.0 };
        let crowded = |(earlier, ranked): (usize, Ranked)| Ranked {
            score: ranked.score / (1.0 + crowding * earlier as f32),
            ..ranked
        };
        best.extend(own.into_iter().filter(|ranked| ranked.score >= floor).enumerate().map(crowded));
        if best.len() > 10 * MAX_RANKED {
            keep_best(&mut best, MAX_RANKED);
        }
    }
    keep_best(&mut best, MAX_RANKED);
    let floor = best.first().map_or(0.0, |first| first.score * WEAKEST);
    best.retain(|ranked| ranked.score >= floor);
    Ranking { best, worth: measures.in_passages.worth }
}

fn keep_best(ranked: &mut Vec<Ranked>, most: usize) {
    ranked.retain(|ranked| ranked.score > 0.0);
    // The sort is stable, so of equals the earlier one wins.
    ranked.sort_by(|one, other| one.comes_last.cmp(&other.comes_last).then(other.score.total_cmp(&one.score)));
    ranked.truncate(most);
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What BM25 needs to know of a collection of texts.
struct Collection {
    worth: Vec<f32>,
    mean_size: f32,
}

impl Collection {
    /// `counts` has each term once for each text that holds it.
    fn new(texts: usize, bytes: u64, counts: impl Iterator<Item = Count>, finder: &Finder) -> Self {
        let mut holders = vec![0.0; finder.question.counted()];
        counts.for_each(|count| holders[usize::from(count.term)] += count.times.min(1.0));
        let worth = |(term, holders): (usize, f32)| {
            let rarity = ((texts as f32 + 1.0) / (holders.max(1.0) + 0.5)).ln().max(0.0);
            let weight =
                finder.question.terms.get(term).map_or(PAIR, |term| if term.is_name { WRITTEN_AS_NAME } else { 1.0 });
            weight * rarity
        };
        Self { worth: holders.into_iter().enumerate().map(worth).collect(), mean_size: bytes as f32 / texts as f32 }
    }

    fn bm25(&self, count: Count, size: u64, saturation: f32, length_penalty: f32) -> f32 {
        let length = 1.0 - length_penalty + length_penalty * size as f32 / self.mean_size;
        self.worth[usize::from(count.term)] * count.times * (saturation + 1.0) / (count.times + saturation * length)
    }

    /// Each term counts once at most.
    fn presence(&self, count: Count) -> f32 {
        self.worth[usize::from(count.term)] * count.times.min(1.0)
    }
}

/// How rare each term is, among passages, paths and areas. An area is a page, or a file that has no pages.
struct Measures {
    in_passages: Collection,
    in_areas: Collection,
    in_paths: Collection,
}

impl Measures {
    fn new(scans: &[Scan], paths: &[&str], finder: &Finder) -> Self {
        let bytes = scans.iter().filter_map(|scan| scan.layout.passages.last()).map(|last| last.bytes.end).sum();
        let passages = scans.iter().map(|scan| scan.layout.passages.len()).sum();
        let in_passages = scans.iter().flat_map(|scan| &scan.in_text).map(|hit| hit.count);
        let in_areas = scans.iter().flat_map(|scan| areas(scan).flat_map(|area| totals(&scan.in_text, &area)));
        Self {
            in_passages: Collection::new(passages, bytes, in_passages, finder),
            in_areas: Collection::new(scans.iter().flat_map(areas).count(), bytes, in_areas, finder),
            in_paths: Collection::new(paths.len(), 0, paths.iter().flat_map(|path| finder.count(path)), finder),
        }
    }

    /// A file's name counts for more, the more of it the question has.
    fn score_path(&self, path: &str, finder: &Finder) -> f32 {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let name = name.rsplit_once('.').map_or(name, |(name, _)| name);
        let in_name = finder.count(name);
        let matched = in_name.iter().filter(|count| usize::from(count.term) < finder.question.terms.len()).count();
        let share = (matched as f32 / words(name).count().max(1) as f32).min(1.0);
        let worth = |counts: Vec<Count>| counts.into_iter().map(|count| self.in_paths.presence(count)).sum::<f32>();
        FILE_NAME * worth(in_name) * (0.5 + share) + FOLDER_NAME * worth(finder.count(folders))
    }

    /// The score of each passage of a document.
    fn score(&self, scan: &Scan, for_path: f32, named_pages: &[u32]) -> Vec<f32> {
        let passages = &scan.layout.passages;
        let size = |some: Range<usize>| passages[some.end - 1].bytes.end - passages[some.start].bytes.start;
        let mut own = vec![0.0; passages.len()];
        for hit in &scan.in_text {
            let index = hit.passage as usize;
            own[index] += self.in_passages.bm25(hit.count, size(index..index + 1), SATURATION, LENGTH_PENALTY);
        }
        for hits in scan.in_names.chunk_by(|one, other| one.passage == other.passage) {
            let index = hits[0].passage as usize;
            own[index] += SECTION_NAME
                * totals(hits, &(index..index + 1)).map(|count| self.in_passages.presence(count)).sum::<f32>();
        }
        let mut scores = vec![0.0; passages.len()];
        for area in areas(scan) {
            let bm25 = |count| self.in_areas.bm25(count, size(area.clone()), AREA_SATURATION, AREA_LENGTH_PENALTY);
            let page = scan.layout.page_at(passages[area.start].bytes.start);
            let weight = if page.is_some() { SAME_PAGE } else { SAME_FILE };
            let around = weight * totals(&scan.in_text, &area).map(bm25).sum::<f32>() + for_path;
            let is_named = page.is_some_and(|(number, _)| named_pages.contains(number));
            // The opening stands for a file of which only the path matches.
            for index in area.filter(|&index| own[index] > 0.0 || is_named || (index == 0 && for_path > 0.0)) {
                scores[index] = own[index] + around;
                if is_named {
                    scores[index] += NAMED * (1.0 + self.in_passages.worth.iter().sum::<f32>());
                }
            }
        }
        scores
    }
}

/// The passages of each page, or all of a document that has no pages.
fn areas(scan: &Scan) -> impl Iterator<Item = Range<usize>> {
    let starts = scan.layout.pages.iter().map(|(_, mark)| scan.layout.passage_at(mark.bytes.start));
    let ends = starts.clone().chain([scan.layout.passages.len()]);
    [0].into_iter().chain(starts).zip(ends).map(|(start, end)| start..end).filter(|area| !area.is_empty())
}

/// Each term's count in these passages together.
fn totals(hits: &[Hit], passages: &Range<usize>) -> impl Iterator<Item = Count> + use<> {
    let first_of = |passage: usize| hits.partition_point(|hit| (hit.passage as usize) < passage);
    let mut totals = Vec::new();
    for hit in &hits[first_of(passages.start)..first_of(passages.end)] {
        hit.count.add_to(&mut totals);
    }
    totals.into_iter()
}
