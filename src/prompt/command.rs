//! Reading the command out of a reply to `-x`.

use super::fence;
use crate::error::{Error, Kind, Result};

pub fn read(reply: &str) -> Result<String> {
    let opens_block = |line: &&str| fence::Fence::opened_by(line).is_some();
    let lead: String = reply.lines().take_while(|line| !opens_block(line)).collect();
    // After anything but an introduction, a fence is part of the command, as in a here-document.
    let is_introduced = lead.trim().is_empty() || (lead.trim_end().ends_with(':') && !lead.contains("<<"));
    let block = fence::first_block(reply).filter(|_| is_introduced).map(|(code, _)| code);
    let text = block.as_deref().unwrap_or(reply).trim();
    if text.lines().all(|line| line.trim_start().starts_with('#')) {
        return Err(Error::new(Kind::Incomplete, format!("no command: {}", text.trim_start_matches(['#', ' ']))));
    }
    let in_backticks =
        text.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).filter(|inner| !inner.contains('`'));
    Ok(in_backticks.unwrap_or(text).into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_markup_around_the_command_is_removed() {
        for reply in ["ls -l", "`ls -l`", "```sh\nls -l\n```", "Run this:\n\n```\nls -l\n```\nIt lists."] {
            assert_eq!(super::read(reply).unwrap(), "ls -l");
        }
        let here_document = "cat > README.md <<'END'\nTo clean:\n```\nrm -rf build\n```\nEND";
        assert_eq!(super::read(here_document).unwrap(), here_document);
    }
}
