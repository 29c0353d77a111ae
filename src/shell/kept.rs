//! Keeping the start and the end of a command's output, whatever its size and however full the disk.

use crate::descriptor::nameless_file;
use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

/// Room for the line that marks a gap.
const NOTE_BYTES: u64 = 128;

/// The start of the output is in a file. The end is in memory until the command has finished.
pub struct Kept {
    file: Option<File>,
    in_file: u64,
    file_limit: u64,
    end: VecDeque<u8>,
    end_limit: usize,
    total: u64,
    is_utf16: bool,
}

impl Kept {
    pub fn new(file: Option<File>, limit: u64, end_limit: usize) -> Self {
        let file_limit = limit - end_limit as u64 - NOTE_BYTES;
        Self { file, in_file: 0, file_limit, end: VecDeque::new(), end_limit, total: 0, is_utf16: false }
    }

    /// A NUL is kept as a symbol, or one stray byte would have the whole output refused as binary.
    pub fn push(&mut self, bytes: &[u8]) {
        if self.total == 0 {
            self.is_utf16 = crate::text::split_bom(bytes).0 != encoding_rs::UTF_8;
        }
        if self.is_utf16 || !bytes.contains(&0) {
            return self.store(bytes);
        }
        let pieces: Vec<&[u8]> = bytes.split(|byte| *byte == 0).collect();
        self.store(&pieces.join("␀".as_bytes()));
    }

    fn store(&mut self, bytes: &[u8]) {
        let has_room = self.in_file == self.total && self.total + bytes.len() as u64 <= self.file_limit;
        self.total += bytes.len() as u64;
        if has_room && self.file.as_ref().is_some_and(|file| file.write_all_at(bytes, self.in_file).is_ok()) {
            self.in_file = self.total;
            return;
        }
        self.end.extend(bytes);
        self.end.drain(..self.end.len().saturating_sub(self.end_limit));
    }

    /// All that was kept, in one rewound file.
    pub fn finish(mut self) -> io::Result<File> {
        let mut end = Vec::from(std::mem::take(&mut self.end));
        if self.in_file + (end.len() as u64) < self.total {
            self.mark_gap(&mut end);
        }
        let Some(file) = self.file.take() else { return nameless_file(&[&end]) };
        if file.set_len(self.in_file).and_then(|()| file.write_all_at(&end, self.in_file)).is_ok() {
            return Ok(file);
        }
        let mut start = vec![0; self.in_file as usize];
        file.read_exact_at(&mut start, 0)?;
        nameless_file(&[&start, &end])
    }

    /// Widens the gap to whole lines, because half of a secret would not be recognised.
    fn mark_gap(&mut self, end: &mut Vec<u8>) {
        self.in_file -= self.unfinished_line().unwrap_or(0);
        let partial_line = memchr::memchr(b'\n', end).map_or(0, |line_end| line_end + 1);
        let missing = self.total - self.in_file - (end.len() - partial_line) as u64;
        end.splice(..partial_line, format!("[qq: {missing} bytes of the output were not kept]\n").into_bytes());
    }

    /// How many bytes follow the file's last line end, if that is near.
    fn unfinished_line(&self) -> Option<u64> {
        let length = self.in_file.min(1 << 16);
        let mut last = vec![0; length as usize];
        self.file.as_ref()?.read_exact_at(&mut last, self.in_file - length).ok()?;
        Some((last.len() - memchr::memrchr(b'\n', &last)? - 1) as u64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    fn kept(file: Option<File>, output: &str, piece: usize) -> String {
        let mut kept = Kept::new(file, 1000, 200);
        output.as_bytes().chunks(piece).for_each(|bytes| kept.push(bytes));
        io::read_to_string(kept.finish().unwrap()).unwrap()
    }

    fn lines(count: usize) -> String {
        (0..count).map(|number| format!("line {number}\n")).collect()
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn without_a_file_that_can_be_written_the_end_is_kept() {
        for file in [None, File::open("/dev/null").ok()] {
            let kept = kept(file, &lines(500), 64);
            assert!(kept.starts_with("[qq: 4192 bytes") && kept.ends_with("line 499\n"), "{kept}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn whole_lines_are_kept_and_the_rest_is_counted(count in 0..300usize, piece in 1..300usize) {
            let output = lines(count);
            let kept = kept(tempfile::tempfile().ok(), &output, piece);
            prop_assert!(kept.len() <= 1000);
            let Some((start, rest)) = kept.split_once("[qq: ") else {
                prop_assert_eq!(kept, output);
                return Ok(());
            };
            let (missing, end) = rest.split_once(" bytes of the output were not kept]\n").unwrap();
            prop_assert!(output.starts_with(start) && start.ends_with('\n'));
            prop_assert!(output.ends_with(end) && end.starts_with("line"));
            prop_assert_eq!(start.len() + missing.parse::<usize>().unwrap() + end.len(), output.len());
        }
    }
}
