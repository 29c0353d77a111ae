//! What a file's name says of its kind. Names such as `.txt` and `.json` say too little, and are left to the text.

use crate::input::Kind;

const SOURCE: &str = "c h cc cpp cxx hpp hh m mm rs go java kt kts scala cs fs swift dart zig py pyi rb php pl pm lua r \
    jl ex exs erl hs ml clj el vim js jsx mjs cjs ts tsx vue svelte css scss less sh bash zsh fish ps1 bat sql proto tf \
    toml yaml yml ini cfg cmake mk gradle nix s asm xml xsd svg po pot ics vcf";
const PROSE: &str = "md markdown mdx rst adoc org tex srt vtt eml";

const BY_EXTENSION: [(&str, Kind); 5] = [
    (SOURCE, Kind::Source),
    (PROSE, Kind::Prose),
    ("log", Kind::Log),
    ("csv tsv", Kind::Table),
    ("diff patch", Kind::Diff),
];

/// What rotating and packing add to a name, as in `app.log.2.gz`.
fn is_added(extension: &str) -> bool {
    ["gz", "zst", "xz", "bz2"].contains(&extension) || extension.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn kind(path: &str) -> Option<Kind> {
    let (_, extensions) = path.rsplit('/').next()?.split_once('.')?;
    let extension = extensions.rsplit('.').find(|extension| !is_added(extension))?;
    let is_listed = |list: &str| list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(extension));
    BY_EXTENSION.into_iter().find(|(list, _)| is_listed(list)).map(|(_, kind)| kind)
}
