//! Putting placeholders in the place of secrets, for all of a job's threads.

use super::finding::{Finding, splice};
use super::gate::Gate;
use super::machine::Machine;
use super::placeholder;
use super::quoting::Written;
use super::scanner::{Scanner, Settled};
use super::vault::Vault;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

/// Why a text is sent, which decides what a placeholder may stand for.
#[derive(Clone)]
pub enum Purpose {
    Question,
    /// What passes may be run on this machine, so nothing that a shell acts on is hidden.
    Gate(Machine),
}

/// Replaces what scanners find, and numbers the secrets in the order that it is given them.
pub struct Hider {
    is_on: bool,
    gate: Option<Mutex<Gate>>,
    vault: RwLock<Vault>,
}

impl Hider {
    pub fn new(purpose: Purpose) -> Self {
        let gate = match purpose {
            Purpose::Question => None,
            Purpose::Gate(machine) => Some(Mutex::new(Gate::new(machine))),
        };
        Self { is_on: true, gate, vault: RwLock::default() }
    }

    /// One that changes nothing, for `--send-secrets`.
    pub fn off() -> Self {
        Self { is_on: false, ..Self::new(Purpose::Question) }
    }

    pub fn scanner(&self) -> Scanner {
        if self.is_on { Scanner::new() } else { Scanner::off() }
    }

    /// The text with a placeholder for each finding. `hide_known` is still to be done.
    pub fn replace<'a>(&self, settled: &'a Settled) -> Cow<'a, str> {
        self.replace_part(settled, 0..settled.text.len())
    }

    /// As `replace`, for one record or cell.
    pub fn replace_part<'a>(&self, settled: &'a Settled, part: Range<usize>) -> Cow<'a, str> {
        let text = &settled.text[part.clone()];
        let first = settled.findings.partition_point(|found| found.range.end <= part.start);
        let inside = settled.findings[first..].iter().take_while(|found| found.range.start < part.end);
        let within = |at: usize| at.clamp(part.start, part.end) - part.start;
        let mut findings: Vec<_> =
            inside.map(|found| found.at(within(found.range.start)..within(found.range.end))).collect();
        let stays = |found: &Finding| found.is_placeholder() && self.keeps(&text[found.range.clone()]);
        findings.retain(|found| !found.range.is_empty() && !stays(found));
        if let Some(mut gate) = self.gate() {
            gate.learn(text, &findings);
        }
        self.admit(text, &findings)
    }

    /// Hides the values that stand alone here, and were found by their name elsewhere. Twice changes nothing.
    pub fn hide_known<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let places = self.vault().find_known(text);
        if places.is_empty() {
            return Cow::Borrowed(text);
        }
        let findings = places.into_iter().map(|place| Finding { continues: true, ..Finding::new(place, "secret") });
        self.admit(text, &outside_placeholders(text, findings))
    }

    /// How many values `hide_known` looks for. It only grows.
    pub fn known(&self) -> usize {
        self.vault().known_count()
    }

    /// All steps at once, for a short original text.
    pub fn hide(&self, text: &str) -> String {
        self.hide_known(&self.replace(&self.scanner().scan_whole(text))).into_owned()
    }

    /// As `hide`, for a text from an earlier turn. Its placeholders are this vault's, or their values are lost.
    pub fn adopt(&self, text: &str) -> String {
        placeholder::numbers_in(text).for_each(|number| self.vault_mut().adopt(number));
        let findings = self.scanner().scan_whole(text).findings.into_iter().filter(|found| !found.is_placeholder());
        self.hide_known(&self.admit(text, &outside_placeholders(text, findings))).into_owned()
    }

    /// Goes on from an earlier turn, so that its placeholders keep their meaning.
    pub fn inherit(&self, vault: Vault) {
        *self.vault_mut() = vault;
    }

    pub fn vault(&self) -> RwLockReadGuard<'_, Vault> {
        self.vault.read().expect("no holder panics")
    }

    fn vault_mut(&self) -> RwLockWriteGuard<'_, Vault> {
        self.vault.write().expect("no holder panics")
    }

    fn gate(&self) -> Option<MutexGuard<'_, Gate>> {
        self.gate.as_ref().map(|gate| gate.lock().expect("no holder panics"))
    }

    /// Whether a placeholder from the input stays as it is. A gate restores nothing, and must see every backslash.
    fn keeps(&self, spelling: &str) -> bool {
        placeholder::all(spelling).next().is_none_or(|found| self.vault_mut().keep(found)) || self.gate.is_some()
    }

    fn admit<'a>(&self, text: &'a str, findings: &[Finding]) -> Cow<'a, str> {
        if findings.is_empty() {
            return Cow::Borrowed(text);
        }
        let pieces =
            self.gate().map(|gate| findings.iter().flat_map(|found| gate.pieces(text, found)).collect::<Vec<_>>());
        let mut vault = self.vault_mut();
        let replace = |found: &Finding| {
            let placeholder = vault.admit(&text[found.range.clone()], found);
            (
                found.range.clone(),
                if found.written == Some(Written::AsNumber) { format!("\"{placeholder}\"") } else { placeholder },
            )
        };
        let hidden = splice(text, pieces.as_deref().unwrap_or(findings).iter().map(replace));
        if pieces.is_some() {
            // Its pieces may be too short to be known again where the whole stands alone.
            findings.iter().for_each(|whole| {
                vault.expect(&text[whole.range.clone()], whole.kind, whole.written.unwrap_or_default())
            });
        }
        hidden
    }
}

fn outside_placeholders(text: &str, findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let placeholders: Vec<_> = placeholder::all_exact(text).map(|(place, _)| place).collect();
    let is_outside = |found: &Finding| {
        let next = placeholders.partition_point(|place| place.end <= found.range.start);
        placeholders.get(next).is_none_or(|place| place.start >= found.range.end)
    };
    findings.filter(is_outside).collect()
}

/// The text for history, with `[masked]` for each secret. Borrowed if there is none.
///
/// The mark has no number, so that a later run can't take it for one of its own placeholders.
pub fn mask(text: &str) -> Cow<'_, str> {
    let hider = Hider::new(Purpose::Question);
    let hidden = hider.adopt(text);
    let vault = hider.vault();
    if vault.count() == 0 {
        return Cow::Borrowed(text);
    }
    let own = placeholder::all_exact(&hidden).filter(|(_, number)| vault.secret(*number).is_some());
    Cow::Owned(splice(&hidden, own.map(|(place, _)| (place, "[masked]"))).into_owned())
}
