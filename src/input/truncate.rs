//! Keeping both ends of a text that is too large. Its secrets are hidden already, so it can be cut anywhere.

const GAP: &str = "\n[qq: the middle of this input was left out]\n";

/// The start and the end of a text that comes in pieces, in constant memory.
pub struct Ends {
    size: usize,
    kept: String,
    pub has_dropped: bool,
}

impl Ends {
    /// A text of up to `size` bytes is kept whole.
    pub fn new(size: usize) -> Self {
        Self { size, kept: String::new(), has_dropped: false }
    }

    pub fn push(&mut self, piece: &str) {
        self.kept.push_str(piece);
        if self.kept.len() > 4 * self.size {
            let head = self.kept.ceil_char_boundary(self.size);
            let tail = self.kept.floor_char_boundary(self.kept.len() - self.size);
            self.kept.drain(head..tail.max(head));
            self.has_dropped = true;
        }
    }

    /// `hide_known` gets the ends while they are still twice as long, so that the final cut parts no secret.
    pub fn finish(&mut self, hide_known: impl Fn(&str) -> String) -> String {
        let kept = hide_known(&self.kept);
        self.has_dropped |= kept.len() > self.size;
        if self.has_dropped { truncate(&kept, self.size) } else { kept }
    }
}

/// The start, the gap's mark and the end, in at most `size` bytes if the mark fits.
pub fn truncate(text: &str, size: usize) -> String {
    let half = size.min(text.len()).saturating_sub(GAP.len()) / 2;
    [&text[..text.floor_char_boundary(half)], GAP, &text[text.ceil_char_boundary(text.len() - half)..]].concat()
}

/// Shortens the largest texts until all fit in `size`.
pub fn truncate_all(mut texts: Vec<&mut String>, size: usize) {
    texts.sort_by_key(|text| text.len());
    let count = texts.len();
    let mut room = size;
    for (index, text) in texts.into_iter().enumerate() {
        let share = room / (count - index);
        if text.len() > share {
            *text = truncate(text, share);
        }
        room = room.saturating_sub(text.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn both_ends_survive_with_whole_characters(piece in "[a-zé語😀]{1,9}", repeats in 300..3000usize, size in 80..200usize) {
            let mut ends = Ends::new(size);
            (0..repeats).for_each(|_| ends.push(&piece));
            let kept = ends.finish(str::to_string);
            let (head, tail) = kept.split_once(GAP).unwrap();
            let text = piece.repeat(repeats);
            prop_assert!(text.starts_with(head) && text.ends_with(tail) && !head.is_empty() && !tail.is_empty());
            prop_assert!(kept.len() <= size && ends.has_dropped);
        }
    }
}
