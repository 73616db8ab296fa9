//! How nodes refer to each other.

/// A place in [`Graph::nodes`](super::Graph::nodes).
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(pub(crate) usize);

impl NodeId {
    /// The schemas `true` and `false`, with which every graph starts.
    pub(crate) const ANYTHING: Self = Self(0);
    pub(crate) const NOTHING: Self = Self(1);
}
