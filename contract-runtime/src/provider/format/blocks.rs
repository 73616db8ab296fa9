use std::collections::HashMap;

use crate::provider::error::ModelError;

/// The pieces of a streamed turn, in the order that they began. An index is only a name: it may be huge,
/// absent or used again.
pub(super) struct Blocks<T> {
    blocks: Vec<T>,
    positions: HashMap<u64, usize>,
}

impl<T> Default for Blocks<T> {
    fn default() -> Self {
        Self { blocks: Vec::new(), positions: HashMap::new() }
    }
}

impl<T> Blocks<T> {
    pub(super) fn start(&mut self, index: Option<u64>, block: T) {
        self.positions.extend(index.map(|index| (index, self.blocks.len())));
        self.blocks.push(block);
    }

    /// The newest block with this index, or without an index the newest of all.
    pub(super) fn get(&mut self, index: Option<u64>) -> Result<&mut T, ModelError> {
        let block = match index {
            Some(index) => self.positions.get(&index).and_then(|&position| self.blocks.get_mut(position)),
            None => self.blocks.last_mut(),
        };
        block.ok_or_else(|| ModelError::malformed("it continues a block that never began"))
    }

    pub(super) fn finish<U>(self, finish: impl FnMut(T) -> U) -> Vec<U> {
        self.blocks.into_iter().map(finish).collect()
    }
}
