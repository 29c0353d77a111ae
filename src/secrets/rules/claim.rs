//! What a secret's name says of the values that are nested under it.

use super::literal::Literal;
use super::name::Name;
use super::names::{self, Evidence, Meaning, is_one_of};
use super::stand_ins::is_reference;
use super::ties::Tie;
use super::values;
use crate::secrets::finding::Finding;
use std::ops::Range;
use std::sync::Arc;

/// The values under a name, such as the items of `api_keys` or the `value` in `db_password`.
#[derive(Clone)]
pub struct Claim {
    /// In the singular.
    name: Arc<str>,
    meaning: Meaning,
    /// A parser's `tokens` are words, and a container's `secrets` are names.
    is_vague: bool,
    is_list: bool,
    reach: Reach,
}

/// Which values are secrets.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// Those that the name would take if they were given to it.
    Phrases,
    /// The same, but under a heading or a field's name several words are advice or an error.
    Words,
    /// Under a key that says nothing, the value must look like a secret by itself.
    Evident,
    /// All, as in a Kubernetes Secret.
    All,
}

impl Claim {
    pub fn of(name: &str) -> Option<Self> {
        let singular = names::singular(name);
        let meaning = names::meaning(singular).or_else(|| names::meaning(name))?;
        let words = names::words(name);
        let is_owned = words.iter().any(|word| is_one_of(word, "client api jwt webhook signing"));
        let is_vague = meaning.needed > Evidence::Plain || meaning.kind == "secret" && singular != name && !is_owned;
        let is_list = singular != name && !name.starts_with(char::is_uppercase);
        Some(Self {
            name: singular.into(),
            meaning,
            is_vague,
            is_list,
            reach: if is_list { Reach::Phrases } else { Reach::Words },
        })
    }

    pub fn on_everything() -> Self {
        let meaning = Meaning { kind: "secret", needed: Evidence::Plain };
        Self { name: "".into(), meaning, is_vague: false, is_list: false, reach: Reach::All }
    }

    pub fn is_on_everything(&self) -> bool {
        self.reach == Reach::All
    }

    /// The claim on what is under a key, which is under `outer`.
    pub fn under(outer: Option<&Self>, key: &str) -> Option<Self> {
        if outer.is_some_and(Self::is_on_everything) {
            return outer.cloned();
        }
        if names::has_stem(key)
            && !key.contains(['@', '/'])
            && let Some(own) = Self::of(key)
        {
            return Some(own);
        }
        let outer = outer?;
        let words = names::words(key);
        if !words.is_empty() && words.iter().all(|word| names::is_neutral(word)) {
            return Some(outer.for_text());
        }
        // A key or a login is made of many things, most of them public.
        let is_too_vague = outer.meaning.needed == Evidence::Random && outer.meaning.kind != "credentials";
        let describes = words.last().is_some_and(|word| names::describes(word));
        // In a list of passwords, the keys say whose they are.
        let reach = if outer.is_list && outer.meaning.kind == "password" { outer.reach } else { Reach::Evident };
        (!is_too_vague && !describes).then(|| Self { reach, ..outer.clone() })
    }

    /// For what is the value itself, and so may have several words.
    pub fn for_text(&self) -> Self {
        Self { reach: if self.reach == Reach::Words { Reach::Phrases } else { self.reach }, ..self.clone() }
    }

    pub fn find(&self, text: &str, place: Range<usize>) -> Option<Finding> {
        self.takes(&text[place.clone()]).then(|| Finding::new(place, self.meaning.kind))
    }

    fn takes(&self, value: &str) -> bool {
        let mut meaning = self.meaning;
        let tie = match self.reach {
            Reach::All => return !value.is_empty() && !is_reference(value),
            Reach::Words | Reach::Evident if value.contains(' ') => return false,
            Reach::Evident if self.is_vague && meaning.kind != "secret" => {
                if !values::is_made_up(value) && !values::is_random(value) {
                    return false;
                }
                meaning.needed = Evidence::Plain;
                Tie::Loose
            }
            Reach::Evident => Tie::Loose,
            Reach::Words | Reach::Phrases if self.is_vague => Tie::Loose,
            Reach::Words | Reach::Phrases => Tie::Pair,
        };
        // Such as `ec2:Ipv4PoolId` under `conditionKeys`.
        let is_qualified_name = self.meaning.needed == Evidence::Random && value.contains(':');
        !is_qualified_name && Literal::listed(value, tie).is_secret(&Name::alone(&self.name), meaning)
    }
}
