//! Lets the compiler settle `#[cfg]` and `#[cfg_attr]` on parameters and methods, which a macro cannot evaluate.
//!
//! The item is printed twice, once as it is if the first condition holds and once as it is if not, each under that
//! `#[cfg]` and with our attribute on it again. One copy survives, so the work is linear in the number of
//! conditions, and no other module ever meets one.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Attribute, Meta, Token, parse::ParseStream, punctuated::Punctuated};

use crate::syntax::{Function, ImplBlock, Member, parameter_attrs};

pub trait Conditional: Clone + ToTokens {
    /// Shows `keep` the attributes of each part, and removes the parts that it refuses.
    fn retain(&mut self, keep: &mut dyn FnMut(&mut Vec<Attribute>) -> bool);
}

impl Conditional for Function {
    fn retain(&mut self, keep: &mut dyn FnMut(&mut Vec<Attribute>) -> bool) {
        let inputs = std::mem::take(&mut self.sig.inputs).into_pairs();
        self.sig.inputs = inputs
            .filter_map(|mut input| keep(parameter_attrs(input.value_mut())).then_some(input))
            .collect();
    }
}

impl Conditional for ImplBlock {
    fn retain(&mut self, keep: &mut dyn FnMut(&mut Vec<Attribute>) -> bool) {
        self.members.retain_mut(|member| {
            let Member::Function(function) = member else { return true };
            function.retain(keep);
            keep(&mut function.attrs)
        });
    }
}

/// Both forms of `item` under `attribute`, or `None` if it has no conditions left.
pub fn split(item: &mut impl Conditional, attribute: impl FnOnce() -> TokenStream) -> Option<TokenStream> {
    let mut first = None;
    item.retain(&mut |attrs| {
        first = first.take().or_else(|| attrs.iter().find_map(Condition::of));
        true
    });
    let predicate = first?.predicate;
    let [holds, fails] = [true, false].map(|holds| {
        let mut item = item.clone();
        item.retain(&mut |attrs| assume(attrs, &predicate.to_string(), holds));
        item
    });
    let attribute = attribute();
    Some(quote! {
        #[cfg(#predicate)] #attribute #holds
        #[cfg(not(#predicate))] #attribute #fails
    })
}

/// Settles the attributes that depend on `predicate`, and says whether their owner still exists.
fn assume(attrs: &mut Vec<Attribute>, predicate: &str, holds: bool) -> bool {
    let mut exists = true;
    for attr in std::mem::take(attrs) {
        match Condition::of(&attr).filter(|condition| condition.predicate.to_string() == predicate) {
            None => attrs.push(attr),
            Some(Condition { then: None, .. }) => exists &= holds,
            Some(Condition { then: Some(metas), .. }) if holds => {
                attrs.extend(metas.into_iter().map(|meta| Attribute { meta, ..attr.clone() }));
            }
            Some(_) => {}
        }
    }
    exists
}

struct Condition {
    predicate: TokenStream,
    /// The attributes that a `cfg_attr` adds. A `cfg` has `None`.
    then: Option<Punctuated<Meta, Token![,]>>,
}

impl Condition {
    fn of(attr: &Attribute) -> Option<Self> {
        let adds_attributes = attr.path().is_ident("cfg_attr");
        if !adds_attributes && !attr.path().is_ident("cfg") {
            return None;
        }
        let parser = |input: ParseStream| {
            let mut predicate = TokenStream::new();
            while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
                predicate.extend([input.parse::<TokenTree>()?]);
            }
            let then = adds_attributes.then(|| Punctuated::parse_terminated(input)).transpose()?;
            Ok(Self { predicate, then })
        };
        // One that is malformed stays where it is, for rustc to report.
        attr.parse_args_with(parser).ok()
    }
}
