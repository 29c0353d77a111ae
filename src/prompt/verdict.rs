//! Reading a gate's verdict.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Yes,
    No,
    Unknown,
}

impl Verdict {
    /// The verdict and the reason. A first line that is not just a verdict is part of the reason.
    pub fn read(reply: &str) -> (Self, &str) {
        let reply = reply.trim();
        let (first, rest) = reply.split_once('\n').unwrap_or((reply, ""));
        let emphasis = ['*', '_', '`'];
        let word = first.trim().trim_matches(emphasis);
        let word = word.strip_suffix('.').unwrap_or(word).trim_end_matches(emphasis);
        [Self::Yes, Self::No, Self::Unknown]
            .into_iter()
            .find(|verdict| word.eq_ignore_ascii_case(verdict.word()))
            .map_or((Self::Unknown, reply), |verdict| (verdict, rest.trim()))
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
            Self::Unknown => "unknown",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, *};

    #[test]
    fn only_a_bare_first_line_is_a_verdict() {
        for (reply, verdict) in
            [("yes", Yes), ("**Yes.**\nwhy", Yes), ("\n_NO_.\r\nwhy", No), ("`no`", No), ("Unknown", Unknown)]
        {
            assert_eq!(Verdict::read(reply).0, verdict, "{reply}");
        }
        for reply in ["No idea", "yes, but", "no?", "yes...", "not yes", "nope", "Well.\nyes", "yes/no", "~~yes~~", ""]
        {
            assert_eq!(Verdict::read(reply), (Unknown, reply));
        }
    }
}
