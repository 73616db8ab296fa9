use quote::ToTokens;
use syn::{Attribute, Generics, Ident, Meta, Pat, PatType, Token, Type, punctuated::Punctuated};

use crate::{syntax::mentions, types};

/// Who supplies a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Model,
    Context,
    Approved,
    Invocation,
}

pub struct Parameter {
    pub source: Source,
    pub attrs: Vec<Attribute>,
    pub pattern: Pat,
    pub ty: Type,
    /// Whether its type names `Self` or a generic of its `impl` block.
    pub is_generic: bool,
}

impl Parameter {
    pub fn new(typed: &PatType, outer: &Generics) -> Self {
        let referent = types::without_reference(&typed.ty);
        let is_reference = matches!(types::peel(&typed.ty), Type::Reference(_));
        let source = if typed.attrs.iter().any(|attr| attr.path().is_ident("context")) {
            Source::Context
        } else if is_reference && types::is_named(referent, "Approved") {
            Source::Approved
        } else if is_reference && types::is_named(referent, "Invocation") {
            Source::Invocation
        } else {
            Source::Model
        };
        let (attrs, pattern, ty) = (typed.attrs.clone(), (*typed.pat).clone(), (*typed.ty).clone());
        let names = outer
            .type_params()
            .map(|ty| &ty.ident)
            .chain(outer.const_params().map(|constant| &constant.ident));
        let is_generic = names
            .map(Ident::to_string)
            .chain(["Self".into()])
            .any(|name| mentions(ty.to_token_stream(), &name));
        Self { source, attrs, pattern, ty, is_generic }
    }

    /// `None` for `_` and for a pattern that takes the value apart.
    pub fn name(&self) -> Option<&Ident> {
        match &self.pattern {
            Pat::Ident(binding) => Some(&binding.ident),
            _ => None,
        }
    }

    /// The keys in its `#[serde]` and `#[schemars]` attributes.
    pub fn keys(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for attr in &self.attrs {
            let owner = ["serde", "schemars"].into_iter().find(|owner| attr.path().is_ident(owner));
            let Some(owner) = owner else { continue };
            keys.extend(entries(&attr.meta).iter().filter_map(|entry| {
                let has_value = entry.require_path_only().is_err();
                Some(Key { owner, name: entry.path().get_ident()?.clone(), has_value })
            }));
        }
        keys
    }

    /// The kinds of constraint in its `#[schemars]` attributes, such as `range` and `inner.length`.
    pub fn constraints(&self) -> Vec<String> {
        let attrs = self.attrs.iter().filter(|attr| attr.path().is_ident("schemars"));
        attrs.flat_map(|attr| constraints_in(&attr.meta)).collect()
    }

    /// The entries of its `#[serde]` attributes.
    pub fn serde_entries(&self) -> Vec<Meta> {
        let attrs = self.attrs.iter().filter(|attr| attr.path().is_ident("serde"));
        attrs.flat_map(|attr| entries(&attr.meta)).collect()
    }

    pub fn has_key(&self, names: &[&str]) -> bool {
        self.keys().iter().any(|key| key.is_one_of(names))
    }
}

/// What is between an attribute's parentheses. What does not parse is left for the derives to report.
fn entries(meta: &Meta) -> Punctuated<Meta, Token![,]> {
    meta.require_list()
        .and_then(|list| list.parse_args_with(Punctuated::parse_terminated))
        .unwrap_or_default()
}

fn constraints_in(meta: &Meta) -> Vec<String> {
    let kinds = entries(meta).into_iter().flat_map(|entry| {
        match entry.path().get_ident().map(Ident::to_string).as_deref() {
            Some(kind @ ("range" | "length")) => vec![kind.to_owned()],
            Some("pattern" | "regex" | "contains") => vec!["pattern".to_owned()],
            Some("inner") => constraints_in(&entry).iter().map(|kind| format!("inner.{kind}")).collect(),
            _ => Vec::new(),
        }
    });
    kinds.collect()
}

/// One entry of an attribute: `#[serde(default, rename = "n")]` has `default` and `rename`.
pub struct Key {
    pub owner: &'static str,
    pub name: Ident,
    pub has_value: bool,
}

impl Key {
    /// With one of these, the user's own code decodes or describes the field, so its type may have no derives.
    pub const CUSTOM: &[&str] =
        &["bound", "deserialize_with", "schema_with", "skip", "skip_deserializing", "with"];

    /// With one of these, the derives handle a value of the field's real type, to put its default in the schema.
    pub const DEFAULT: &[&str] = &["default", "serialize_with", "skip_serializing_if"];

    pub fn is_one_of(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.name == name)
    }
}

/// Whether a parameter's attribute belongs on its field in the arguments.
pub fn is_field_attr(attr: &Attribute) -> bool {
    ["doc", "serde", "schemars"].iter().any(|name| attr.path().is_ident(name))
}
