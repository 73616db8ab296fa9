//! The fields by which nodes are reached, for messages.
//!
//! A path is kept as its last segment and its parent. Written out, those of a chain would take quadratic memory.

use crate::schema::text::path::{push_key, shortened};

/// A place in [`Paths`], or none for the root.
#[derive(Clone, Copy)]
pub(super) struct Path(Option<usize>);

impl Path {
    pub(super) const ROOT: Self = Self(None);
}

#[derive(Clone, Copy)]
pub(super) enum Segment<'s> {
    Key(&'s str),
    AnyKey,
    Item,
}

#[derive(Default)]
pub(super) struct Paths<'s>(Vec<(Path, Segment<'s>)>);

impl<'s> Paths<'s> {
    pub(super) fn join(&mut self, parent: Path, segment: Segment<'s>) -> Path {
        self.0.push((parent, segment));
        Path(Some(self.0.len() - 1))
    }

    /// Such as `rows[].labels.*`.
    pub(super) fn written(&self, mut path: Path) -> String {
        let mut segments = Vec::new();
        while let Path(Some(place)) = path {
            let (parent, segment) = self.0[place];
            segments.push(segment);
            path = parent;
        }
        let mut text = String::new();
        for segment in segments.into_iter().rev() {
            match segment {
                Segment::Key(key) => push_key(&mut text, key),
                Segment::AnyKey if text.is_empty() => text.push('*'),
                Segment::AnyKey => text.push_str(".*"),
                Segment::Item => text.push_str("[]"),
            }
        }
        shortened(text)
    }
}
