//! Which documents are sent whole, and which overview each of the others gets. No I/O.

use super::MAX_OVERVIEWS;
use crate::config::Overflow;
use crate::input::Kind;
use crate::model::Coverage;

/// A digest may take 32 KiB, so a smaller log would gain too little from one.
pub const SMALLEST_LOG: usize = 64 << 10;
/// From here on a model can't add up a table by eye, and a page is mostly markup.
pub const SMALLEST_OTHER: usize = 32 << 10;

/// How the model gets a document.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    Whole,
    /// All of its words, without markup or base64.
    Text,
    Digest,
    Profile,
    Passages,
    /// A model takes notes on each of its parts.
    Notes,
}

impl View {
    pub fn coverage(self) -> Coverage {
        match self {
            Self::Whole => Coverage::Whole,
            Self::Text => Coverage::Text,
            Self::Digest => Coverage::Digested,
            Self::Profile => Coverage::Profile,
            Self::Passages => Coverage::Passages,
            Self::Notes => Coverage::Split,
        }
    }
}

/// What the choice depends on, of one document.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub kind: Kind,
    pub size: usize,
    /// `Some` if it has a `View::Text`.
    pub size_as_text: Option<usize>,
    /// It is a table, or JSON that is mostly records.
    pub has_records: bool,
    /// It was found in a folder that is mostly source or prose, so it is a fixture or a sample.
    pub is_among_source: bool,
}

/// What the choice depends on, of the job.
#[derive(Clone, Copy)]
pub struct Policy {
    pub overflow: Overflow,
    /// The most that one request holds.
    pub room: usize,
    /// A recipe usually needs everything, and a small model can't be trusted to look things up.
    pub is_recipe: bool,
    pub is_small_model: bool,
}

pub fn views(candidates: &[Candidate], policy: Policy) -> Vec<View> {
    let mut plan = Plan { candidates, views: vec![View::Whole; candidates.len()], room: policy.room };
    match policy.overflow {
        Overflow::Auto => plan.choose(policy),
        Overflow::Digest => {
            plan.change(|one| (one.size > SMALLEST_OTHER).then_some(View::Digest));
            plan.change_unless_it_fits(|_| Some(View::Digest));
        }
        Overflow::Split => plan.change_unless_it_fits(|_| Some(View::Notes)),
        Overflow::Truncate | Overflow::Error => {}
    }
    plan.views
}

struct Plan<'a> {
    candidates: &'a [Candidate],
    views: Vec<View>,
    room: usize,
}

impl Plan<'_> {
    /// From the least loss to the most, until what is left fits.
    fn choose(&mut self, policy: Policy) {
        let wants_everything = policy.is_recipe || policy.is_small_model;
        if policy.is_small_model && !policy.is_recipe && self.fits() {
            return;
        }
        self.change(|one| one.size_as_text.map(|_| View::Text));
        if wants_everything && self.fits() {
            return;
        }
        self.change(|one| one.summary().filter(|view| one.size >= smallest_for(*view)));

        let of_writing = if wants_everything { View::Notes } else { View::Passages };
        let room = self.room;
        let among_source = self.candidates.iter().filter(|one| one.is_among_source).map(|one| one.size).sum::<usize>();
        let is_too_large = |one: &Candidate| match one.is_among_source {
            true => among_source > room,
            false => one.size_as_text.unwrap_or(one.size) > room,
        };
        self.change(|one| is_too_large(one).then(|| one.summary().unwrap_or(of_writing)));
        // A few small inputs beside large ones, such as an error beside the source, are what the question is about.
        let is_small = |one: &Candidate| one.size < SMALLEST_OTHER;
        let in_small = self.candidates.iter().filter(|one| is_small(one) && !one.is_among_source).map(|one| one.size);
        if in_small.sum::<usize>() < SMALLEST_OTHER {
            let may_change = |one: &Candidate| one.is_among_source || !is_small(one);
            self.change_unless_it_fits(|one| one.summary().filter(|_| may_change(one)));
            self.change_unless_it_fits(|one| may_change(one).then_some(of_writing));
        }
        self.change_unless_it_fits(Candidate::summary);
        self.change_unless_it_fits(|_| Some(of_writing));
    }

    /// Only what is still to be sent in full can change.
    fn change(&mut self, choose: impl Fn(&Candidate) -> Option<View>) {
        for (one, view) in self.candidates.iter().zip(&mut self.views) {
            if matches!(view, View::Whole | View::Text) {
                *view = choose(one).unwrap_or(*view);
            }
        }
    }

    fn change_unless_it_fits(&mut self, choose: impl Fn(&Candidate) -> Option<View>) {
        if !self.fits() {
            self.change(choose);
        }
    }

    fn fits(&self) -> bool {
        let has_overview = self.views.iter().any(|view| !matches!(view, View::Whole | View::Text));
        let for_overviews = if has_overview { MAX_OVERVIEWS.min(self.room) } else { 0 };
        size_in_full(self.candidates, &self.views) + for_overviews <= self.room
    }
}

fn size_in_full(candidates: &[Candidate], views: &[View]) -> usize {
    let size = |(one, view): (&Candidate, &View)| match view {
        View::Whole => one.size,
        View::Text => one.size_as_text.unwrap_or(one.size),
        _ => 0,
    };
    candidates.iter().zip(views).map(size).sum()
}

fn smallest_for(view: View) -> usize {
    if view == View::Digest { SMALLEST_LOG } else { SMALLEST_OTHER }
}

impl Candidate {
    /// Logs and records repeat themselves, so they can be summed up. Writing can only be searched or read.
    fn summary(&self) -> Option<View> {
        match self.kind.is_log() {
            _ if self.is_among_source => None,
            true => Some(View::Digest),
            false => self.has_records.then_some(View::Profile),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use View::*;
    use proptest::prelude::*;

    const USUAL: Policy = Policy { overflow: Overflow::Auto, room: 200 << 10, is_recipe: false, is_small_model: false };

    fn candidate(kind: Kind, kib: usize) -> Candidate {
        let size_as_text = (kind == Kind::Page).then_some(kib << 6);
        Candidate { kind, size: kib << 10, size_as_text, has_records: kind == Kind::Table, is_among_source: false }
    }

    #[test]
    fn each_document_is_judged_by_itself() {
        let sizes = [
            (Kind::Log, 63),
            (Kind::Log, 64),
            (Kind::Table, 32),
            (Kind::Page, 300),
            (Kind::Source, 50),
            (Kind::Prose, 201),
        ];
        let all = sizes.map(|(kind, kib)| candidate(kind, kib));
        assert_eq!(views(&all, USUAL), [Whole, Digest, Profile, Text, Whole, Passages]);
        let beside_source =
            [(Kind::Log, 2), (Kind::Source, 150), (Kind::Source, 100)].map(|(kind, kib)| candidate(kind, kib));
        assert_eq!(views(&beside_source, USUAL), [Whole, Passages, Passages]);
        let recipe = Policy { is_recipe: true, ..USUAL };
        assert_eq!(views(&all[..4], recipe), [Whole, Whole, Whole, Text]);
        assert_eq!(views(&all[4..], recipe), [Whole, Notes]);
        assert_eq!(views(&all.map(|one| Candidate { is_among_source: true, ..one }), USUAL), [Passages; 6]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_sent_in_full_fits(
            sizes in prop::collection::vec((prop::sample::select(&[Kind::Log, Kind::Table, Kind::Page, Kind::Prose][..]), 0..300usize), 0..20),
            mode in 0..3usize,
            room in 1..300_000usize,
            is_recipe: bool,
            is_small_model: bool,
        ) {
            let candidates: Vec<_> = sizes.into_iter().map(|(kind, kib)| candidate(kind, kib)).collect();
            let overflow = [Overflow::Auto, Overflow::Digest, Overflow::Split][mode];
            let views = views(&candidates, Policy { overflow, room, is_recipe, is_small_model });
            let plan = Plan { candidates: &candidates, views, room };
            prop_assert!(plan.fits());
        }
    }
}
