//! The forms in which one tree is written, each for another use.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// With the `x-` markers and number formats, for the checker and for export.
    Annotated,
    /// Standard keywords only, as users see it.
    Plain,
    /// The plain form, and what `null` stands for.
    WithDefaults,
    /// All that changes meaning and nothing else: no descriptions or type names, and enums in sorted order.
    WithoutProse,
    /// The annotated form, with the properties that lenient mode lets a call leave out not required.
    Lenient,
    /// The values as the function gets them. It is not strict, and must be written before `defaults` runs.
    Received,
}

impl Form {
    pub(super) fn is_for_checker(self) -> bool {
        matches!(self, Self::Annotated | Self::Lenient | Self::Received)
    }
}
