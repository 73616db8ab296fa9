//! The struct that holds the model's arguments.
//!
//! A field's type is a type parameter where it can be. The derives then hold for any type, and the user's type is
//! checked in one place, so a missing derive is one error, not five. It also lets a method's parameter use `Self`
//! or the generics of its block, which a nested struct could not name.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{ExprPath, Ident, Lit, Meta, Type};

use super::spans::{at, generated, local};
use crate::model::{Key, Parameter, Source, Tool, is_field_attr, literal};

/// Each field nests a type one level deeper, and the compiler's recursion has a limit.
const MOST_PLAIN_FIELDS: usize = 16;

#[derive(Default)]
struct Fields<'a> {
    declarations: Vec<TokenStream>,
    /// The struct's type parameters, and the types that they stand for.
    variables: Vec<Ident>,
    substituted: Vec<&'a Type>,
    /// The types that must stay as they are to give a default, and names for them that fit in a string.
    defaulted: Vec<&'a Type>,
    aliases: Vec<Ident>,
    /// What the derives need of all those types.
    bounds: TokenStream,
}

impl<'a> Fields<'a> {
    fn push(&mut self, parameter: &'a Parameter) {
        let (name, ty) = (parameter.name().map(generated), &parameter.ty);
        let has_default = parameter.has_key(Key::DEFAULT);
        let stand_in = format_ident!("__T{}", self.declarations.len());
        let field = if parameter.has_key(Key::CUSTOM) {
            quote!(#name: #ty)
        } else if has_default && !parameter.is_generic {
            // With `for<..>`, the compiler assumes a bound on a concrete type, and checks it only at the call.
            self.bounds.extend(quote!(for<'__a> #stand_in: __contract::Argument,));
            self.aliases.push(stand_in);
            self.defaulted.push(ty);
            quote!(#name: #ty)
        } else {
            let default = has_default.then(|| quote!(+ ::core::default::Default));
            self.bounds.extend(quote!(#stand_in: __contract::Argument #default,));
            self.variables.push(stand_in.clone());
            self.substituted.push(ty);
            quote!(#name: #stand_in)
        };
        let attrs = parameter.attrs.iter().filter(|attr| is_field_attr(attr));
        // Schemars drops a constraint that does not suit the type. This list lets `build()` notice.
        let kinds = parameter.constraints();
        let expected =
            (!kinds.is_empty()).then(|| quote!(#[schemars(extend("x-constraints" = [#(#kinds),*]))]));
        self.declarations.push(quote!(#(#attrs)* #expected #field));
    }
}

/// A block that declares the struct and gives the runtime's `Decoder` for it.
pub fn decoder(tool: &Tool) -> TokenStream {
    let mut fields = Fields::default();
    for parameter in tool.parameters_from(Source::Model) {
        fields.push(parameter);
    }
    let Fields { declarations, variables, substituted, defaulted, aliases, bounds } = fields;
    let rename_all = tool.options.rename_all.iter();
    let plain = plain_deserialize(tool, &variables, &bounds);
    let bound = bounds.to_string();
    let derived =
        plain.is_none().then(|| quote!(#[derive(__contract::Deserialize)] #[serde(bound = #bound)]));
    // Schemars ignores `bound` on a struct that is not generic.
    let constant = (!defaulted.is_empty()).then(|| quote!(const __GENERIC: bool = true));
    let span = if let [only] = defaulted[..] { at(only) } else { at(&tool.sig.ident) };
    let call = quote_spanned!(span=> __decoder::<#(#substituted),*>());
    let items = quote! {
        // Schemars writes a bare `Some` for a default, and the user may have one of their own.
        #[allow(unused_imports)]
        use ::core::option::Option::Some;
        #(type #aliases = #defaulted;)*

        #[derive(__contract::JsonSchema)]
        #derived
        #[serde(crate = "__contract::serde" #(, rename_all = #rename_all)*)]
        #[schemars(crate = "__contract::schemars", bound = #bound)]
        struct __Arguments<#(#variables,)* #constant> { #(#declarations),* }

        #plain

        fn __decoder<#(#variables),*>() -> __contract::Decoder<__Arguments<#(#variables),*>> where #bounds {
            __contract::Decoder::NEW
        }
    };
    quote!({ #items #call })
}

/// One call in place of serde's derive, if no attribute needs the derive.
fn plain_deserialize(tool: &Tool, variables: &[Ident], bounds: &TokenStream) -> Option<TokenStream> {
    let fields: Vec<_> = tool.parameters_from(Source::Model).collect();
    if fields.len() > MOST_PLAIN_FIELDS || fields.iter().any(|field| field.has_key(Key::CUSTOM)) {
        return None;
    }
    let (mut list, mut values) = (quote!(()), Vec::new());
    for field in fields.iter().rev() {
        let name = generated(field.name()?);
        let default = match &field.serde_entries()[..] {
            [] => None,
            [entry] => Some(default_function(entry)?),
            _ => return None,
        };
        // Not the parameter's name, which could hide a default's function.
        let slot = local(&format!("slot{}", values.len()));
        if let Some(default) = default {
            list = quote!((#slot, #list, ()));
            values.push(quote!(#name: ::core::option::Option::unwrap_or_else(#slot, #default)));
        } else {
            list = quote!((#slot, #list));
            values.push(quote!(#name: #slot));
        }
    }
    let keys = tool.json_keys().ok()?;
    let deserializer = local("deserializer");
    Some(quote! {
        impl<'__de, #(#variables),*> __contract::Deserialize<'__de> for __Arguments<#(#variables),*>
        where
            #bounds
        {
            fn deserialize<__D: __contract::Deserializer<'__de>>(
                #deserializer: __D,
            ) -> __contract::Result<Self, __D::Error> {
                __contract::deserialize_fields(#deserializer, &[#(#keys),*], |#list| Self { #(#values),* })
            }
        }
    })
}

/// The function that `default` or `default = "path"` names.
fn default_function(entry: &Meta) -> Option<TokenStream> {
    match entry {
        _ if !entry.path().is_ident("default") => None,
        Meta::NameValue(entry) => {
            let Lit::Str(path) = literal(&entry.value)? else { return None };
            path.parse::<ExprPath>().ok().map(|path| quote!(#path))
        }
        _ => Some(quote!(::core::default::Default::default)),
    }
}
