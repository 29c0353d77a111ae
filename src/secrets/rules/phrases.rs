//! Finding a value of several words without quotes, as `.env` files allow.

use super::name::Name;
use super::names::{Evidence, is_in_capitals, is_one_of};
use super::stand_ins::is_stand_in;
use super::values;
use crate::secrets::context::{rest_of_line, run, starts_with_quote};
use crate::secrets::finding::Finding;

const MAX_PHRASE: usize = 512;

/// Programs that are often given a secret in a variable.
const PROGRAMS: &str = "rm dd mv cp systemctl kill halt mount sudo su eval exec source sh bash dash zsh fish python \
    python3 perl ruby node php curl wget ssh scp rsync git docker kubectl terraform touch cat echo find xargs env \
    make npm npx pip cargo tar \
    psql pg_dump pg_dumpall pg_restore createdb dropdb mysql mysqldump mariadb mongo mongosh \
    redis-cli sqlcmd sshpass restic borg aws az gcloud gh helm vault ansible ansible-playbook docker-compose podman \
    yarn pnpm bun deno go java mvn gradle dotnet bundle rails rake mix uv poetry pytest flask uvicorn gunicorn";

/// Programs that are as likely to be a word of a passphrase, if two more words follow.
const EVERYDAY_WORDS: &str = "cat fish dash find touch kill halt mount echo tar bun mix flask vault poetry rake ruby";

/// The rest of the line from this byte, if that is plainly the value of `name=`.
pub fn find(text: &str, name: &Name, at: usize, is_in_string: impl FnOnce() -> bool) -> Option<Finding> {
    if !starts_assignment(name) || starts_with_quote(&text[at..]) {
        return None;
    }
    let window = &text[at..text.floor_char_boundary(at + MAX_PHRASE)];
    let line = rest_of_line(window, is_in_string());
    let phrase = line.split(" #").next()?.trim_end();
    let (first, others) = phrase.split_once(' ')?;
    let meaning = name.meaning()?;
    let is_clear =
        meaning.needed == Evidence::Plain || meaning.needed == Evidence::Mixed && name.spelling.contains('_');
    // With spaces around `=`, it may be an expression.
    let is_tight = name.rest.len() == text.len() - at + 1;
    let is_value = is_tight || name.rest.starts_with(' ') && values::passphrase_length(phrase) == phrase.len();
    let is_exported = name.last_word_before() == "export";
    let is_secret = is_clear
        && is_value
        && !first.ends_with([';', '&', '|', ',', ')', '`'])
        && others.split(' ').all(is_plain_word)
        && (is_exported || !is_command(first, others))
        && !is_stand_in(phrase)
        && !values::is_location(phrase);
    is_secret.then(|| Finding::new(at..at + phrase.len(), meaning.kind))
}

/// Before the name stands at most `export`, a diff's mark or a log's prefix, and nothing of a command line.
fn starts_assignment(name: &Name) -> bool {
    if !name.rest.trim_start_matches(' ').starts_with('=') || name.spelling.starts_with("--") {
        return false;
    }
    let is_indented = name.lead.ends_with("  ") || name.lead.ends_with('\t');
    let is_in_command = name.lead.contains(['=', '$', '&', ';', '`', '?', '\'']) || name.lead.ends_with("run: ");
    (name.starts_line() || name.last_word_before() == "export")
        && !is_in_command
        && (is_in_capitals(name.spelling) || !is_indented)
}

/// No option, path, variable or piece of syntax.
fn is_plain_word(word: &str) -> bool {
    !word.starts_with(['-', '$']) && !word.contains(|next| "=/|&;<>`\"\\(){}[]".contains(next))
}

/// As in `PASSWORD=x psql app`. A random first word is a whole secret by itself.
fn is_command(first: &str, others: &str) -> bool {
    let others = others.trim_start();
    let program = &others[..run(others, |byte| byte != b' ')];
    let is_script = program.trim_end_matches('.').contains('.');
    let is_known = is_one_of(program, PROGRAMS);
    let is_sentence = is_one_of(program, EVERYDAY_WORDS) && others.split(' ').count() > 2;
    values::is_random(first) || is_script || is_known && !is_sentence
}
