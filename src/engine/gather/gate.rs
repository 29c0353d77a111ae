//! What a gate needs beyond the text of its input: the bytes to pass on, and all that a shell could make of them.

use crate::engine::run::Run;
use crate::error::{Error, Result};
use crate::input::{self, Loaded};
use crate::model::Content;
use serde::{Deserialize, Serialize};

/// A gate shows this much of the readable bytes of an image or PDF. It does not pass on one that has more.
const MAX_SHOWN_BYTES: usize = 32 << 10;

/// What a gate that follows up may be shown of what was piped to a plain question.
#[derive(Default, Serialize, Deserialize)]
pub enum GateView {
    /// What the question's model got.
    #[default]
    Same,
    /// Something was tidied away or hidden, and this has it. Its secrets are yet to be hidden, by a gate's rules.
    Complete(String),
    /// Something was left out, converted or unreadable.
    Nothing,
}

impl GateView {
    pub fn of(run: Run, loaded: &Loaded) -> Result<Self> {
        let ([document], Some(original)) = (&loaded.documents[..], &loaded.original) else {
            return Ok(if loaded.media.is_some() { Self::Same } else { Self::Nothing });
        };
        if document.size() > run.settings.max_input {
            return Ok(Self::Nothing);
        }
        if document.text.read(0..u64::MAX)? == original.bytes() {
            return Ok(Self::Same);
        }
        let complete = input::decode_completely(original.bytes(), run.job.encoding);
        Ok(if complete.is_mostly_unreadable { Self::Nothing } else { Self::Complete(complete.text) })
    }
}

/// A valid image can carry a script, and the next command may be a shell.
pub fn readable_bytes_of(run: Run, media: &[u8]) -> Result<Content> {
    let text = input::as_a_shell_reads(media);
    if text.len() > MAX_SHOWN_BYTES {
        let error =
            Error::usage("cannot pass this image or PDF on: its bytes may hold text that the model would not see");
        return Err(error.hint("judge it with -q, and use the file itself afterwards"));
    }
    let name = Some("the bytes of the above, as a shell would read them".into());
    Ok(Content::text(name, run.secrecy.hider().hide(&text)))
}
