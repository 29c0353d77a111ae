//! Where in a text a rule may apply, told from three bytes at a time.

use super::{commands, formats, names, sql};

pub const FORMAT: u8 = 1;
pub const NAME: u8 = 2;
pub const COMMAND: u8 = 4;
pub const MARK: u8 = 8;
pub const KEY_BLOCK: u8 = 16;
pub const SQL: u8 = 32;
/// The end of the name `data`.
pub const DATA: u8 = 64;

/// Words that mark a value as secret, and are not the name of one.
pub const MARKERS: [&str; 2] = ["sensitive", "securestring"];

/// Small enough for the processor's nearest cache.
const TABLE_BITS: u32 = 14;

/// For the hash of any three bytes, the rules that may start with them. The compiler builds it.
static TRIGGERS: [u8; 1 << TABLE_BITS] = triggers();

/// The first place where some rules may apply, and those rules.
pub fn find(bytes: &[u8]) -> Option<(usize, u8)> {
    let at = bytes.windows(3).position(|three| TRIGGERS[slot(three)] != 0)?;
    Some((at, TRIGGERS[slot(&bytes[at..])]))
}

/// Ignores case.
const fn slot(bytes: &[u8]) -> usize {
    let three = u32::from_le_bytes([bytes[0], bytes[1], bytes[2], 0]) | 0x20_2020;
    (three.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize
}

const fn triggers() -> [u8; 1 << TABLE_BITS] {
    let mut table = [0; 1 << TABLE_BITS];
    let mut index = 0;
    while index < formats::FORMATS.len() {
        add(&mut table, &[formats::FORMATS[index].prefix], FORMAT);
        index += 1;
    }
    index = 0;
    while index < commands::OPTIONS.len() {
        add(&mut table, &[commands::OPTIONS[index].program], COMMAND);
        index += 1;
    }
    // A port in `.pgpass`.
    let mut digits = 10;
    while digits < 100 {
        table[slot(&[b':', b'0' + digits / 10, b'0' + digits % 10])] |= MARK;
        digits += 1;
    }
    add(&mut table, &names::STEMS, NAME);
    add(&mut table, &MARKERS, NAME);
    add(&mut table, &["://", ":\\/", "@tcp", ":AA", ":*:", "bearer"], MARK);
    add(&mut table, &["private", "openvpn"], KEY_BLOCK);
    add(&mut table, &sql::KEYWORDS, SQL);
    add(&mut table, &["ta:", "ta\"", "ta\\"], DATA);
    table
}

const fn add(table: &mut [u8], starts: &[&str], rule: u8) {
    let mut index = 0;
    while index < starts.len() {
        table[slot(starts[index].as_bytes())] |= rule;
        index += 1;
    }
}
