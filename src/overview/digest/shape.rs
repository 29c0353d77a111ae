//! A line's shape: a hash that is equal for lines that differ only in numbers, times and ids.
//!
//! Numbers that tell how something ended are part of the shape, so one 500 stands out among a million 200s.
//! Every byte of the input passes through here, so it is one loop that allocates nothing.

const DIGIT: u8 = 1;
const HEX_LETTER: u8 = 2;
const OTHER_LETTER: u8 = 4;

/// What each byte is. 0 is what stands between words.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'0'..=b'9' => DIGIT,
            b'a'..=b'f' | b'A'..=b'F' => HEX_LETTER,
            b'g'..=b'z' | b'G'..=b'Z' | 0x80.. => OTHER_LETTER,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// What the words so far say about a number to come.
#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Nothing,
    /// The next word is an exit code, a status or a level.
    Code,
    /// The next word counts failures, so it matters whether it is 0.
    Tally,
    /// A later number of three digits is the status of a request.
    Status,
}

pub fn of(bytes: &[u8]) -> u64 {
    let mut shape = 0;
    let mut expect = Expect::Nothing;
    let mut follows_number = false;
    let mut at = 0;
    while at < bytes.len() {
        let byte = bytes[at];
        if CLASSES[byte as usize] == 0 {
            let joins_numbers = follows_number && matches!(byte, b'.' | b',' | b':' | b'-' | b'/');
            if byte > b' ' && !joins_numbers {
                shape = mix(shape, byte.into());
            }
            at += 1;
            continue;
        }
        let before = if at == 0 { b' ' } else { bytes[at - 1] };
        let word = Word::at(&bytes[at..]);
        at += word.bytes.len();
        if !word.is_number(before) {
            shape = mix(shape, word.hash);
            expect = word.announces(expect);
            if expect == Expect::Tally && follows_number && ends_with_zero_tally(&bytes[..at - word.bytes.len()]) {
                shape = mix(shape, 0);
            }
            follows_number = false;
            continue;
        }
        if expect != Expect::Nothing && word.is_outcome(expect, before, bytes.get(at)) {
            shape = mix(shape, word.hash);
            expect = Expect::Nothing;
        } else if !follows_number {
            shape = mix(shape, 1);
        }
        if expect != Expect::Status {
            expect = Expect::Nothing;
        }
        follows_number = true;
    }
    shape
}

/// As in `9 passed, 0 failed`, but not in `request 0 failed`.
fn ends_with_zero_tally(before: &[u8]) -> bool {
    matches!(before, b"0 " | [.., b',' | b';' | b':', b' ', b'0', b' '])
}

/// A run of letters and digits.
struct Word<'a> {
    bytes: &'a [u8],
    classes: u8,
    hash: u64,
}

impl<'a> Word<'a> {
    fn at(rest: &'a [u8]) -> Self {
        let mut classes = 0;
        let mut hash = 0u64;
        let mut length = 0;
        while length < rest.len() && CLASSES[rest[length] as usize] != 0 {
            classes |= CLASSES[rest[length] as usize];
            hash = hash.wrapping_mul(257).wrapping_add(rest[length].into());
            length += 1;
        }
        Self { bytes: &rest[..length], classes, hash }
    }

    fn is_number(&self, before: u8) -> bool {
        if self.classes & DIGIT != 0 {
            // Chinese and Japanese have no spaces, so there a "word" with a digit may be a whole sentence.
            return self.classes & OTHER_LETTER == 0 || self.bytes.is_ascii();
        }
        // By chance, a hash or a part of a UUID has no digit.
        let length = self.bytes.len();
        let is_hex = self.classes == HEX_LETTER && (length >= 7 || (length == 4 && before == b'-'));
        is_hex || is_date_name(self.bytes)
    }

    fn announces(&self, earlier: Expect) -> Expect {
        match self.bytes {
            b"GET" | b"POST" | b"PUT" | b"PATCH" | b"DELETE" | b"HEAD" | b"HTTP" => Expect::Status,
            b"status" | b"Status" | b"code" | b"Code" | b"statusCode" | b"exit" | b"exited" | b"level" => Expect::Code,
            b"failed" | b"Failed" | b"failures" | b"Failures" | b"errors" | b"Errors" => Expect::Tally,
            b"with" => earlier,
            _ if earlier == Expect::Status => earlier,
            _ => Expect::Nothing,
        }
    }

    fn is_outcome(&self, expect: Expect, before: u8, after: Option<&u8>) -> bool {
        match expect {
            Expect::Nothing => false,
            Expect::Code => self.classes == DIGIT && self.bytes.len() <= 3,
            Expect::Tally => self.bytes == b"0",
            Expect::Status => {
                let stands_alone = before == b' ' && matches!(after, None | Some(b' '));
                self.classes == DIGIT && self.bytes.len() == 3 && stands_alone
            }
        }
    }
}

/// Whether the word is a month or a weekday, as dates abbreviate them.
pub fn is_date_name(word: &[u8]) -> bool {
    const NAMES: &[u8] = b"JanFebMarAprMayJunJulAugSepOctNovDecMonTueWedThuFriSatSun";
    word.len() == 3
        && word[0].is_ascii_uppercase()
        && word[1].is_ascii_lowercase()
        && NAMES.chunks(3).any(|n| n == word)
}

/// The hash of each word that is no number.
pub fn words(text: &str) -> impl Iterator<Item = u64> {
    let words = text.as_bytes().split(|byte| CLASSES[*byte as usize] == 0).map(Word::at);
    words.filter(|word| !word.bytes.is_empty() && !word.is_number(b' ')).map(|word| mix(0, word.hash))
}

/// The hash with one more value in it.
pub fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(26) ^ value).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

pub type ByHash<T> = foldhash::HashMap<u64, T>;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_times_and_ids_are_no_part_of_a_shape() {
        for [one, other] in [
            ["request 0 failed", "request 1 failed"],
            ["Jun  9 06:06:20 sshd[19]: took 5ms", "Jul 10 16:00:01 sshd[2041]: took 1.25s"],
            ["job 0b9e77d2-abcd-4f00-9a31-3c5d11aa90ff done", "job 5d1f00aa-12c4-4b7e-8d00-77e1c2b3a4f5 done"],
            ["\"GET /a/123?n=200 HTTP/1.1\" 200 512", "\"GET /a/7?n=404 HTTP/1.1\" 200 90210"],
        ] {
            assert_eq!(of(one.as_bytes()), of(other.as_bytes()), "{one}");
        }
    }

    #[test]
    fn words_and_outcomes_are() {
        for [one, other] in [
            ["user ann left", "user bob left"],
            ["- value", "  value"],
            ["\"GET /a HTTP/1.1\" 200 512", "\"GET /a HTTP/1.1\" 500 512"],
            ["{\"status\":200}", "{\"status\":503}"],
            ["exited with 0.", "exited with 2."],
            ["Tests run: 4, Failures: 0", "Tests run: 4, Failures: 1"],
            ["9 passed; 0 failed", "9 passed; 2 failed"],
            ["第1步成功", "第1步失败"],
        ] {
            assert_ne!(of(one.as_bytes()), of(other.as_bytes()), "{one}");
        }
    }
}
