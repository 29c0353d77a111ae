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

/// Odd numbers with well-mixed bits, for two hashes that have nothing in common.
const FACTORS: [u32; 2] = [0x9e37_79b1, 0x85eb_ca6b];
/// So many places are tried without a branch.
const STRIDE: usize = 8;

/// For the hash of any three bytes, the rules that may start with them. The compiler builds it.
static TRIGGERS: [u8; 1 << TABLE_BITS] = triggers(FACTORS[0]);
/// The same by the other hash, to weed out the first one's collisions.
static CONFIRMED: [u8; 1 << TABLE_BITS] = triggers(FACTORS[1]);

/// The first place where some rules may apply, and those rules.
pub fn find(bytes: &[u8]) -> Option<(usize, u8)> {
    let first = |bytes: &[u8; 4]| TRIGGERS[slot(*bytes, FACTORS[0])];
    let mut at = 0;
    loop {
        while let Some(chunk) = bytes[at..].first_chunk::<{ STRIDE + 3 }>() {
            let hits = u64::from_le_bytes(std::array::from_fn(|index| chunk[index..].first_chunk().map_or(0, first)));
            if hits != 0 {
                at += hits.trailing_zeros() as usize / 8;
                break;
            }
            at += STRIDE;
        }
        let &[one, two, three] = bytes[at..].first_chunk()?;
        let start = [one, two, three, 0];
        let rules = first(&start) & CONFIRMED[slot(start, FACTORS[1])];
        if rules != 0 {
            return Some((at, rules));
        }
        at += 1;
    }
}

/// Ignores case, and the fourth byte.
const fn slot(bytes: [u8; 4], factor: u32) -> usize {
    ((u32::from_le_bytes(bytes) | 0xff20_2020).wrapping_mul(factor) >> (32 - TABLE_BITS)) as usize
}

const fn triggers(factor: u32) -> [u8; 1 << TABLE_BITS] {
    let mut table = [0; 1 << TABLE_BITS];
    let mut index = 0;
    while index < formats::FORMATS.len() {
        add(&mut table, factor, &[formats::FORMATS[index].prefix], FORMAT);
        index += 1;
    }
    index = 0;
    while index < commands::OPTIONS.len() {
        add(&mut table, factor, &[commands::OPTIONS[index].program], COMMAND);
        index += 1;
    }
    add(&mut table, factor, &names::STEMS, NAME);
    add(&mut table, factor, &MARKERS, NAME);
    add(&mut table, factor, &["://", ":\\/", "@tcp", ":AA", ":*:", "bearer"], MARK);
    add(&mut table, factor, &["private", "openvpn"], KEY_BLOCK);
    add(&mut table, factor, &sql::KEYWORDS, SQL);
    add(&mut table, factor, &["ta:", "ta\"", "ta\\"], DATA);
    table
}

const fn add(table: &mut [u8], factor: u32, starts: &[&str], rule: u8) {
    let mut index = 0;
    while index < starts.len() {
        let start = starts[index].as_bytes();
        table[slot([start[0], start[1], start[2], 0], factor)] |= rule;
        index += 1;
    }
}
