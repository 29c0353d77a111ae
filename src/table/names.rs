//! Names of columns and keys: finding the one that was asked for, and making a new one that is free.

use std::collections::{HashMap, HashSet};

/// Where `wanted` stands among `names`. Another letter case counts only if no name has the same one.
pub fn positions<'a>(names: impl Iterator<Item = &'a str> + Clone, wanted: &str) -> Vec<usize> {
    let matching = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
        names.clone().enumerate().filter(|(_, name)| is_match(name)).map(|(position, _)| position).collect()
    };
    let exact = matching(&|name| name == wanted);
    if !exact.is_empty() {
        return exact;
    }
    let folded = fold(wanted);
    matching(&|name| fold(name) == folded)
}

fn fold(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The names in use. Letter case makes no difference, as it makes none to a spreadsheet or to SQL.
#[derive(Default)]
pub struct Taken {
    names: HashSet<String>,
    /// The last suffix tried for a name, so that many equal names take linear time.
    suffixes: HashMap<String, usize>,
}

impl Taken {
    pub fn new<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self { names: names.map(fold).collect(), suffixes: HashMap::new() }
    }

    /// Takes `name`, or else the first free one of `name_2`, `name_3` and so on.
    pub fn claim(&mut self, name: &str) -> String {
        let mut candidate = name.to_string();
        while !self.names.insert(fold(&candidate)) {
            let suffix = self.suffixes.entry(fold(name)).or_insert(1);
            *suffix += 1;
            candidate = format!("{name}_{suffix}");
        }
        candidate
    }
}

/// What a column is called that has no name. Columns count from 0 here, and from 1 for users.
pub fn unnamed(column: usize) -> String {
    format!("column {}", column + 1)
}

/// For each name, one that is not empty and that no other column has.
pub fn distinct(names: &[String]) -> Vec<String> {
    let mut all = Taken::new(names.iter().map(String::as_str));
    let mut seen = HashSet::new();
    let key = |(column, name): (usize, &String)| match name.as_str() {
        "" => all.claim(&unnamed(column)),
        _ if seen.insert(name.clone()) => name.clone(),
        _ => all.claim(name),
    };
    names.iter().enumerate().map(key).collect()
}
