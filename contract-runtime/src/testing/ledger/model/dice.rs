use sha2::{Digest as _, Sha256};

/// A hash of the seed and a counter, so that a seed means the same on every platform.
pub(super) struct Dice {
    pub(super) seed: u64,
    rolls: u64,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self { seed, rolls: 0 }
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        self.rolls += 1;
        let hash = Sha256::new()
            .chain_update(self.seed.to_be_bytes())
            .chain_update(self.rolls.to_be_bytes())
            .finalize();
        usize::from(u16::from_be_bytes([hash[0], hash[1]])) % bound
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}
