//! The struct that holds the model's arguments.
//!
//! A field's type is a type parameter where it can be. The derives then hold for any type, and the user's type is
//! checked in one place, so a missing derive is one error, not five. It also lets a method's parameter use `Self`
//! or the generics of its block, which a nested struct could not name.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericParam, Generics, Ident, Type};

use super::{at, generated, local};
use crate::{
    model::{Parameter, Source, Tool, is_field_attr},
    syntax::mentions,
};

/// With one of these keys, the user's own code decodes or describes the field, and its type may have no derives.
const CUSTOM_KEYS: &[&str] =
    &["bound", "deserialize_with", "schema_with", "skip", "skip_deserializing", "with"];

/// With one of these, the derives handle a value of the field's real type, to put its default in the schema.
const DEFAULT_KEYS: &[&str] = &["default", "serialize_with", "skip_serializing_if"];

/// Each field nests a type one level deeper, and the compiler's recursion has a limit.
const MOST_PLAIN_FIELDS: usize = 16;

pub struct Arguments {
    pub items: TokenStream,
    /// An expression that gives the runtime's `Decoder` for the struct.
    pub decoder: TokenStream,
}

pub fn expand(tool: &Tool, outer: &Generics) -> Arguments {
    let mut fields = Fields::default();
    for parameter in tool.parameters_from(Source::Model) {
        fields.push(parameter, outer);
    }
    let Fields { declarations, substituted, defaulted, has_other_bounds } = fields;
    let variables: Vec<_> = (0..substituted.len()).map(|index| format_ident!("__T{index}")).collect();
    let aliases: Vec<_> = (0..defaulted.len()).map(|index| format_ident!("__D{index}")).collect();
    let rename_all = tool.options.rename_all.iter();

    // With `for<..>`, the compiler assumes a bound on a concrete type, and checks it only where it is needed.
    // Schemars ignores `bound` on a struct that is not generic, hence the constant.
    let (bounds, constant) = if defaulted.is_empty() || has_other_bounds {
        (None, None)
    } else {
        let bound =
            quote!(#(#variables: __contract::Argument,)* #(for<'__a> #aliases: __contract::Argument,)*);
        let bound = bound.to_string();
        let bounds = quote!(#[serde(bound = #bound)] #[schemars(bound = #bound)]);
        (Some(bounds), Some(quote!(const __GENERIC: bool = true)))
    };
    let plain = plain_deserialize(tool, &variables);
    let derived = plain.is_none().then(|| quote!(__contract::Deserialize));
    let mut items = quote! {
        #(type #aliases = #defaulted;)*

        #[derive(__contract::JsonSchema, #derived)]
        #[serde(crate = "__contract::serde" #(, rename_all = #rename_all)*)]
        #[schemars(crate = "__contract::schemars")]
        #bounds
        struct __Arguments<#(#variables,)* #constant> { #(#declarations),* }

        #plain
    };
    if has_other_bounds {
        return Arguments {
            items,
            decoder: quote!(__contract::Decoder::<__Arguments<#(#substituted),*>>::NEW),
        };
    }

    items.extend(quote! {
        fn __decoder<#(#variables: __contract::Argument),*>() -> __contract::Decoder<__Arguments<#(#variables),*>>
        where
            #(for<'__a> #defaulted: __contract::Argument,)*
        {
            __contract::Decoder::NEW
        }
    });
    let span = if let [only] = defaulted[..] { at(only) } else { at(&tool.sig.ident) };
    Arguments { items, decoder: quote_spanned!(span=> __decoder::<#(#substituted),*>()) }
}

/// One call in place of serde's derive, if no attribute needs the derive.
fn plain_deserialize(tool: &Tool, variables: &[Ident]) -> Option<TokenStream> {
    let fields: Vec<_> = tool.parameters_from(Source::Model).collect();
    if fields.len() > MOST_PLAIN_FIELDS
        || fields.len() > variables.len()
        || fields.iter().any(|field| field.attrs.iter().any(|attr| attr.path().is_ident("serde")))
    {
        return None;
    }
    let keys = tool.json_keys().ok()?;
    let names: Vec<_> = fields.iter().filter_map(|field| field.name().map(generated)).collect();
    let list = names.iter().rfold(quote!(()), |rest, name| quote!((#name, #rest)));
    let deserializer = local("deserializer");
    Some(quote! {
        impl<'__de, #(#variables: __contract::Deserialize<'__de>),*> __contract::Deserialize<'__de>
            for __Arguments<#(#variables),*>
        {
            fn deserialize<__D: __contract::Deserializer<'__de>>(
                #deserializer: __D,
            ) -> __contract::Result<Self, __D::Error> {
                __contract::deserialize_fields(#deserializer, &[#(#keys),*], |#list| Self { #(#names),* })
            }
        }
    })
}

#[derive(Default)]
struct Fields<'a> {
    declarations: Vec<TokenStream>,
    /// The types that `__T0`, `__T1`.. stand for.
    substituted: Vec<&'a Type>,
    /// The types that `__D0`, `__D1`.. are aliases of.
    defaulted: Vec<&'a Type>,
    /// Whether the derives may ask more of a type parameter than `Argument`.
    has_other_bounds: bool,
}

impl<'a> Fields<'a> {
    fn push(&mut self, parameter: &'a Parameter, outer: &Generics) {
        let (name, ty) = (parameter.name(), &parameter.ty);
        let (is_custom, has_default) = (parameter.has_key(CUSTOM_KEYS), parameter.has_key(DEFAULT_KEYS));
        let field = if !(is_custom || has_default) || uses_outer_generics(ty, outer) {
            let variable = format_ident!("__T{}", self.substituted.len());
            self.substituted.push(ty);
            self.has_other_bounds |= is_custom || has_default;
            quote!(#name: #variable)
        } else {
            self.defaulted.extend((!is_custom).then_some(ty));
            quote!(#name: #ty)
        };
        let attrs = parameter.attrs.iter().filter(|attr| is_field_attr(attr));
        self.declarations.push(quote!(#(#attrs)* #field));
    }
}

fn uses_outer_generics(ty: &Type, outer: &Generics) -> bool {
    let names = outer.params.iter().filter_map(|generic| match generic {
        GenericParam::Type(ty) => Some(ty.ident.to_string()),
        GenericParam::Const(constant) => Some(constant.ident.to_string()),
        GenericParam::Lifetime(_) => None,
    });
    names.chain(["Self".into()]).any(|name| mentions(ty.to_token_stream(), &name))
}
