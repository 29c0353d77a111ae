//! Where the records of a JSON document are. One pass, which holds none of its text.

use crate::error::Result;
use crate::input::Text;
use crate::stop::Stop;
use std::io::BufRead;
use std::ops::Range;

/// With this many members of any kind, an object is a map from ids, and a list of plain values is a table too.
const MANY: u64 = 64;
/// With this many members, all of them objects, an object is a map from ids.
const MANY_OBJECTS: u64 = 20;
/// Records that lie deeper are rare, and are still found by `json_tree` on `lines`.
const DEEPEST: usize = 16;
/// About how much is read into memory at a time.
const PIECE_BYTES: u64 = 128 << 10;
/// A smaller list inside a lone record is just one of its values.
const LARGE: u64 = 16 << 10;
const LONGEST_KEY: usize = 80;

/// An array of records, or an object whose keys are their ids.
#[derive(Clone, Debug, Default)]
pub struct Found {
    /// As jq writes it. Empty for values that follow one another at the top.
    pub path: String,
    pub is_keyed: bool,
    /// Each holds whole records, and no bracket of the list itself.
    pub pieces: Vec<Range<u64>>,
    pub is_unclosed: bool,
}

impl Found {
    fn size(&self) -> u64 {
        self.span().end - self.span().start
    }

    pub fn span(&self) -> Range<u64> {
        self.pieces[0].start..self.pieces[self.pieces.len() - 1].end
    }
}

/// An array or object that is open, and that lies only inside objects and first items.
#[derive(Default)]
struct Frame {
    is_object: bool,
    key: Vec<u8>,
    commas: u64,
    objects: u64,
    arrays: u64,
    pieces: Vec<Range<u64>>,
    piece_start: u64,
    /// How many lists had been found when it was opened.
    found_before: usize,
}

impl Frame {
    fn cut(&mut self, at: u64) {
        self.pieces.push(self.piece_start..at);
        self.piece_start = at;
    }

    fn holds_records(&self) -> bool {
        let members = self.commas + 1;
        let is_list_of_records = if self.is_object {
            members >= MANY_OBJECTS && self.objects == members
        } else {
            (self.objects + self.arrays) * 2 >= members
        };
        members >= MANY || is_list_of_records
    }
}

#[derive(Default)]
struct Finder {
    /// The text as a list of the values at its top.
    top: Frame,
    frames: Vec<Frame>,
    /// How many brackets are open inside the last frame.
    depth: u64,
    in_string: bool,
    is_escaped: bool,
    last_string: Vec<u8>,
    found: Vec<Found>,
    /// All arrays at the top. Several are the pages of one list, as `gh api --paginate` prints them.
    pages: Found,
}

/// The largest first.
pub fn find(text: &Text, stop: &Stop) -> Result<Vec<Found>> {
    let mut finder = Finder::default();
    let (mut reader, mut offset) = (text.reader(), 0);
    loop {
        stop.check()?;
        let bytes = reader.fill_buf()?;
        let length = bytes.len().min(PIECE_BYTES as usize);
        if length == 0 {
            return Ok(finder.finish(offset));
        }
        finder.feed(&bytes[..length], offset);
        reader.consume(length);
        offset += length as u64;
    }
}

impl Finder {
    fn feed(&mut self, bytes: &[u8], offset: u64) {
        let mut at = 0;
        while at < bytes.len() {
            if self.in_string {
                at += self.read_string(&bytes[at..]);
                continue;
            }
            let position = offset + at as u64;
            match bytes[at] {
                b'"' => {
                    self.in_string = true;
                    self.last_string.clear();
                }
                byte @ (b'{' | b'[') => self.open(byte == b'{', position + 1),
                b'}' | b']' if self.depth > 0 => {
                    self.depth -= 1;
                    self.cut_at_top(position + 1);
                }
                b'}' | b']' => self.close(position, false),
                b',' if self.depth == 0 => {
                    if let Some(frame) = self.frames.last_mut() {
                        frame.commas += 1;
                        if position - frame.piece_start >= PIECE_BYTES {
                            frame.cut(position);
                        }
                    }
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// Gives how many bytes it took.
    fn read_string(&mut self, bytes: &[u8]) -> usize {
        let skipped = usize::from(std::mem::take(&mut self.is_escaped));
        let mark = memchr::memchr2(b'"', b'\\', &bytes[skipped..]).map(|at| at + skipped);
        let end = mark.map_or(bytes.len(), |at| at + 1);
        self.is_escaped = mark.is_some_and(|at| bytes[at] == b'\\');
        self.in_string = mark.is_none() || self.is_escaped;
        if self.depth == 0 {
            let room = LONGEST_KEY.saturating_sub(self.last_string.len());
            self.last_string.extend(&bytes[..room.min(end - usize::from(!self.in_string))]);
        }
        end
    }

    fn open(&mut self, is_object: bool, inside: u64) {
        if self.depth > 0 {
            return self.depth += 1;
        }
        let nesting = self.frames.len();
        let parent = self.frames.last_mut().unwrap_or(&mut self.top);
        *(if is_object { &mut parent.objects } else { &mut parent.arrays }) += 1;
        let is_searched = match nesting {
            0 => parent.objects == 0 || parent.objects + parent.arrays == 1,
            _ => parent.commas < (if parent.is_object { MANY } else { 1 }) && nesting < DEEPEST,
        };
        if !is_searched {
            return self.depth = 1;
        }
        let key = std::mem::take(&mut self.last_string);
        self.frames.push(Frame {
            is_object,
            key,
            piece_start: inside,
            found_before: self.found.len(),
            ..Frame::default()
        });
    }

    fn close(&mut self, at: u64, is_unclosed: bool) {
        let Some(mut frame) = self.frames.pop() else { return };
        frame.cut(at);
        if self.frames.is_empty() && !frame.is_object {
            self.pages.pieces.extend(frame.pieces.iter().cloned());
            self.pages.is_unclosed = is_unclosed;
        }
        // An array of one object, as in `runs[0].results`, only wraps what is in that.
        let is_large = |inner: &Found| inner.size() > LARGE && inner.size() * 2 > at - frame.pieces[0].start;
        let is_wrapper = frame.commas == 0 && self.found[frame.found_before..].iter().any(is_large);
        if !is_wrapper && (frame.holds_records() || !frame.is_object) {
            self.found.truncate(frame.found_before);
        }
        if !is_wrapper && frame.holds_records() {
            let inner = self.frames.iter().chain([&frame]).skip(1);
            let path: String = self.frames.iter().zip(inner).map(|(outer, inner)| step(outer, &inner.key)).collect();
            let path = if path.starts_with('.') { path } else { format!(".{path}") };
            self.found.push(Found { path, is_keyed: frame.is_object, pieces: frame.pieces, is_unclosed });
        }
        self.cut_at_top(at + u64::from(!is_unclosed));
    }

    fn cut_at_top(&mut self, at: u64) {
        if self.depth == 0 && self.frames.is_empty() && at - self.top.piece_start >= PIECE_BYTES {
            self.top.cut(at);
        }
    }

    fn finish(mut self, size: u64) -> Vec<Found> {
        while !self.frames.is_empty() {
            self.close(size, true);
        }
        match (self.top.objects, self.top.arrays) {
            (0, 0) | (1, 0) | (0, 1) => {
                self.found.sort_by_key(|found| std::cmp::Reverse(found.size()));
                self.found
            }
            (0, _) => vec![Found { path: ".".into(), ..self.pages }],
            _ => {
                self.top.cut(size);
                vec![Found { pieces: self.top.pieces, ..Found::default() }]
            }
        }
    }
}

fn step(outer: &Frame, key: &[u8]) -> String {
    if !outer.is_object {
        return "[0]".into();
    }
    let key = String::from_utf8_lossy(key);
    let is_word = !key.is_empty() && key.chars().all(|character| character.is_ascii_alphanumeric() || character == '_');
    if is_word { format!(".{key}") } else { format!(".\"{}\"", crate::text::flatten(&key)) }
}
