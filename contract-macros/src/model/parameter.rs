use proc_macro2::TokenTree;
use syn::{Attribute, Ident, Meta, Pat, PatType, Type};

use crate::types;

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
}

impl Parameter {
    pub fn new(typed: &PatType) -> Self {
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
        Self { source, attrs: typed.attrs.clone(), pattern: (*typed.pat).clone(), ty: (*typed.ty).clone() }
    }

    /// `None` for `_` and for a pattern that takes the value apart.
    pub fn name(&self) -> Option<&Ident> {
        match &self.pattern {
            Pat::Ident(binding) => Some(&binding.ident),
            _ => None,
        }
    }

    /// The keys in its attributes named `owner`: `#[serde(default, rename = "n")]` has `default` and `rename`.
    pub fn keys(&self, owner: &str) -> Vec<Ident> {
        let mut keys = Vec::new();
        for attr in self.attrs.iter().filter(|attr| attr.path().is_ident(owner)) {
            let Meta::List(list) = &attr.meta else { continue };
            let tokens: Vec<_> = list.tokens.clone().into_iter().collect();
            let entries =
                tokens.split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','));
            keys.extend(entries.filter_map(|entry| match entry.first() {
                Some(TokenTree::Ident(key)) => Some(key.clone()),
                _ => None,
            }));
        }
        keys
    }

    /// Whether a `#[serde]` or `#[schemars]` attribute has one of these keys.
    pub fn has_key(&self, wanted: &[&str]) -> bool {
        let mut keys = self.keys("serde").into_iter().chain(self.keys("schemars"));
        keys.any(|key| wanted.iter().any(|wanted| key == wanted))
    }
}

/// Whether a parameter's attribute belongs on its field in the arguments.
pub fn is_field_attr(attr: &Attribute) -> bool {
    ["doc", "serde", "schemars"].iter().any(|name| attr.path().is_ident(name))
}
