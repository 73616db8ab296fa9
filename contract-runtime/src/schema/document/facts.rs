//! What is known of a property of a Rust type beyond its schema.

/// What serde hands a property's value to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Recipient {
    #[default]
    Unknown,
    /// Nothing: it passes over the value.
    Nobody,
    /// Its own buffer, behind which nothing can be seen.
    Buffer,
    /// The function of a `deserialize_with` or a `with`.
    Function,
    Option,
    OtherType,
}

#[derive(Debug, Clone, Copy, Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is found out, and used, apart from the others")]
pub(crate) struct Facts {
    /// Tells one declaration from another, where a union has copied it into each of its branches.
    pub(crate) declaration: usize,
    /// It is the tag of an enum.
    pub(crate) is_tag: bool,
    /// It has `skip_serializing_if`, which can keep a default out of the schema.
    pub(crate) is_skipped: bool,
    /// Its default is different each time, as a fresh id is.
    pub(crate) is_computed: bool,
    /// Its author says that its default moves with time.
    pub(crate) default_varies: bool,
    /// Why its default cannot be written out, though the schema gives it.
    pub(crate) hindrance: Option<&'static str>,
    pub(crate) recipient: Recipient,
    /// Its type has a `null`, but serde must see the property left out, or it might not use the default.
    pub(crate) hides_null: bool,
    /// The schema requires it, but serde also takes `null`, or nothing.
    pub(crate) is_lenient: bool,
    /// Its type is `Patch`.
    pub(crate) is_patch: bool,
    /// `null` leaves it out, even if its type has a `null`.
    pub(crate) null_omits: bool,
    /// At run time it could be left out or be `null`, and without `adapt` the model can only send `null`.
    pub(crate) null_erases: bool,
}

/// Facts have no say in whether two schemas mean the same.
impl PartialEq for Facts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}
