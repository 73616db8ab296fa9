//! Equality as JSON Schema has it: `1.0` is `1`, and the order of keys does not count.

use std::{
    collections::HashMap,
    hash::{BuildHasher, Hasher},
};

use foldhash::quality::RandomState;

use super::{
    canonical::{Numbers, form},
    decimal::Decimal,
    tokens::Tokens,
};

/// Containers of this many bytes are hashed only once, however many sets they lie in.
const WORTH_KEEPING: usize = 256;

/// Whether the checked values that start these two texts are equal.
pub(crate) fn equal(mut a: Tokens<'_>, mut b: Tokens<'_>) -> bool {
    match (a.peek(), b.peek()) {
        (Some(b'-' | b'0'..=b'9'), Some(b'-' | b'0'..=b'9')) => {
            Decimal::new(a.token()) == Decimal::new(b.token())
        }
        (Some(b'"'), Some(b'"')) => a.string() == b.string(),
        (Some(b'[' | b'{'), _) => form(a.text, a.at, Numbers::Exact) == form(b.text, b.at, Numbers::Exact),
        (first, other) => first == other,
    }
}

/// Hashes values of one text, so that equal values get the same hash.
#[derive(Default)]
pub(crate) struct Hashes {
    /// The hash and the end of large containers, by their start.
    kept: HashMap<usize, (u64, usize)>,
}

impl Hashes {
    /// Passes the next value and gives its hash.
    pub(crate) fn next(&mut self, tokens: &mut Tokens<'_>, seed: &RandomState) -> u64 {
        match tokens.peek() {
            Some(b'[' | b'{') => self.container(tokens, seed),
            Some(b'"') => seed.hash_one((b'"', &*tokens.string())),
            Some(b'-' | b'0'..=b'9') => {
                let number = Decimal::new(tokens.token());
                let mut hasher = seed.build_hasher();
                hasher.write_i8(number.sign());
                hasher.write_i64(number.magnitude());
                hasher.write_i64(number.significant_digits());
                number.digits().for_each(|digit| hasher.write_u8(digit));
                hasher.finish()
            }
            _ => seed.hash_one(tokens.token()),
        }
    }

    fn container(&mut self, tokens: &mut Tokens<'_>, seed: &RandomState) -> u64 {
        let start = tokens.at;
        if let Some(&(hash, end)) = self.kept.get(&start) {
            tokens.at = end;
            return hash;
        }
        let bracket = tokens.token();
        let mut hash = seed.hash_one(bracket);
        while tokens.has_more() {
            let first = self.next(tokens, seed);
            hash = match bracket {
                "[" => seed.hash_one((hash, first)),
                _ => hash.wrapping_add(seed.hash_one((first, self.next(tokens, seed)))),
            };
        }
        if tokens.at - start >= WORTH_KEEPING {
            self.kept.insert(start, (hash, tokens.at));
        }
        hash
    }
}
