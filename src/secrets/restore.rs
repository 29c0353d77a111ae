//! Putting the real values into an answer: exactly, or not at all.

use super::placeholder::{self, Frame, Placeholder};
use super::quoting::{self, Written};
use super::shell_quoting;
use super::vault::{Secret, Vault};
use crate::error::{Error, Kind, Result};

/// `[secret:` in base64, at each of the three places in a group of bytes that it can start at.
const ENCODED_OPENINGS: [&str; 3] = ["W3NlY3JldD", "tzZWNyZXQ6", "bc2VjcmV0O"];

/// What an answer is, which decides how a value is spelled in it.
#[derive(Clone, Copy, PartialEq)]
pub enum Target<'a> {
    /// Anything. What stands before a placeholder on its line decides.
    Text,
    Json,
    Command {
        shell: &'a str,
    },
    /// Each value as the input spelled it.
    Original,
    /// It is meant for others, so secrets keep their placeholders.
    Public,
}

/// Restores one answer.
pub struct Restorer<'a> {
    pub vault: &'a Vault,
    pub target: Target<'a>,
    /// Whether the model was given the placeholder with this number. It can only have guessed any other.
    pub was_sent: &'a dyn Fn(u32) -> bool,
    /// Is told each value as it is put in.
    pub on_value: &'a dyn Fn(&str),
}

impl Restorer<'_> {
    /// Adds a piece of the answer to what was restored before it. No placeholder may be cut in two.
    pub fn extend(&self, restored: &mut String, piece: &str) -> Result<()> {
        if self.vault.is_empty() {
            restored.push_str(piece);
            return Ok(());
        }
        if self.target != Target::Public && ENCODED_OPENINGS.iter().any(|opening| piece.contains(opening)) {
            return Err(failure("the model encoded a secret's placeholder as if it were the value"));
        }
        let mut copied = 0;
        for found in placeholder::all(piece) {
            let spelling = &piece[found.range.clone()];
            let Some(secret) = self.secret(&found, spelling)? else { continue };
            restored.push_str(&piece[copied..found.range.start]);
            copied = found.range.end;
            // A member that was a number is one again, unless a schema decides.
            let is_member = restored.strip_suffix('"').is_some_and(|lead| lead.trim_end().ends_with("\":"));
            if secret.written == Written::AsNumber
                && self.target != Target::Json
                && is_member
                && piece[copied..].starts_with('"')
            {
                restored.pop();
                copied += 1;
            }
            let value = self.spell(&secret, found.frame, restored, &piece[copied..]);
            let value =
                value.ok_or_else(|| failure(&format!("{spelling} cannot be quoted where the command has it")))?;
            (self.on_value)(&value);
            restored.push_str(&value);
        }
        restored.push_str(&piece[copied..]);
        Ok(())
    }

    pub fn restore(&self, answer: &str) -> Result<String> {
        let mut restored = String::new();
        self.extend(&mut restored, answer).map(|()| restored)
    }

    /// `None` for what is only text.
    fn secret(&self, found: &Placeholder, spelling: &str) -> Result<Option<Secret<'_>>> {
        let issued =
            found.number.filter(|number| (self.was_sent)(*number)).and_then(|number| self.vault.secret(number));
        let issued = issued.filter(|secret| secret.kind == found.kind);
        if self.target == Target::Public {
            return Ok(issued.filter(|secret| secret.is_text && found.frame != Frame::Broken));
        }
        let has_brackets = matches!(found.frame, Frame::Brackets | Frame::Percent);
        match (issued, found.number) {
            (Some(_), _) if found.frame == Frame::Broken => Err(failure(&format!("the model altered {spelling}"))),
            (Some(secret), _) => Ok(Some(secret)),
            _ if !has_brackets || self.vault.is_kept(found) => Ok(None),
            (None, Some(number)) if self.vault.is_lost(number) || self.vault.may_have_lost() => {
                let error =
                    Error::new(Kind::Incomplete, format!("no answer: the value of {spelling} is no longer known"));
                Err(error.hint("ask again with the input that held it"))
            }
            (None, None) if !self.vault.has_kind(&found.kind) => Ok(None),
            (None, _) => {
                Err(failure(&format!("the model wrote {spelling}, which stands for nothing that it was given")))
            }
        }
    }

    fn spell(&self, secret: &Secret, frame: Frame, before: &str, after: &str) -> Option<String> {
        let &Secret { value, written, .. } = secret;
        match self.target {
            Target::Original | Target::Public => Some(value.into()),
            _ if frame == Frame::Percent && !secret.is_text => Some(percent_encoded(&written.unescape(value))),
            Target::Text => Some(quoting::for_text(before, after, value, written)),
            Target::Json => Some(quoting::for_json(before, value, written)),
            Target::Command { shell } => shell_quoting::quote(shell, before, &written.unescape(value)),
        }
    }
}

fn percent_encoded(value: &str) -> String {
    let encode = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    value.bytes().map(encode).collect()
}

fn failure(why: &str) -> Error {
    Error::new(Kind::Incomplete, format!("no answer: {why}"))
        .hint("ask again, or send the real values with --send-secrets")
}
