/// A small seeded generator (`SplitMix64`), so that a test gives the same verdict on every run.
pub(crate) struct Random(pub(crate) u64);

impl Random {
    pub(crate) fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number from zero to `most`.
    pub(crate) fn up_to(&mut self, most: u32) -> u32 {
        u32::try_from(self.next() % (u64::from(most) + 1)).unwrap_or(most)
    }

    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(usize::try_from(self.next().checked_rem(items.len() as u64)?).ok()?)
    }

    /// Drops items at random until `most` are left. The first one stays.
    #[cfg(feature = "testing")]
    pub(crate) fn thin<T>(&mut self, items: &mut Vec<T>, most: usize) {
        while items.len() > most.max(1) {
            let index = usize::try_from(self.next() % (items.len() as u64 - 1)).unwrap_or(0);
            items.swap_remove(index + 1);
        }
    }
}
