//! Questions about a type as it is written. Traits decide what is valid; these only buy better messages.

use syn::{GenericArgument, PathArguments, PathSegment, Type};

/// The type without parentheses, or the invisible group that `macro_rules!` puts round a `$ty`.
pub fn peel(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel(&group.elem),
        Type::Paren(paren) => peel(&paren.elem),
        ty => ty,
    }
}

/// The `T` of `&T`.
pub fn shared_referent(ty: &Type) -> Option<&Type> {
    match peel(ty) {
        Type::Reference(reference) if reference.mutability.is_none() => Some(peel(&reference.elem)),
        _ => None,
    }
}

/// The `T` of `&T` or `&mut T`, or else the type itself.
pub fn without_reference(ty: &Type) -> &Type {
    match peel(ty) {
        Type::Reference(reference) => peel(&reference.elem),
        ty => ty,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match peel(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

pub fn is_named(ty: &Type, name: &str) -> bool {
    last_segment(ty).is_some_and(|last| last.ident == name && last.arguments.is_none())
}

pub fn generic_arguments(ty: &Type) -> impl Iterator<Item = &GenericArgument> {
    let arguments = last_segment(ty).and_then(|last| match &last.arguments {
        PathArguments::AngleBracketed(bracketed) => Some(&bracketed.args),
        _ => None,
    });
    arguments.into_iter().flatten()
}

/// The outermost type within `ty`, itself included, that `matches` accepts.
pub fn find(ty: &Type, matches: fn(&Type) -> bool) -> Option<&Type> {
    match peel(ty) {
        ty if matches(ty) => Some(ty),
        Type::Array(array) => find(&array.elem, matches),
        Type::Slice(slice) => find(&slice.elem, matches),
        Type::Reference(reference) => find(&reference.elem, matches),
        Type::Tuple(tuple) => tuple.elems.iter().find_map(|element| find(element, matches)),
        ty => generic_arguments(ty).find_map(|argument| match argument {
            GenericArgument::Type(argument) => find(argument, matches),
            _ => None,
        }),
    }
}

pub fn is_impl_trait(ty: &Type) -> bool {
    matches!(ty, Type::ImplTrait(_))
}

pub fn is_borrowed(ty: &Type) -> bool {
    let is_short =
        |argument: &_| matches!(argument, GenericArgument::Lifetime(life) if life.ident != "static");
    matches!(ty, Type::Reference(_)) || generic_arguments(ty).any(is_short)
}

/// A type of the user's own that is called `Map` has no key and value types, so it does not match.
pub fn is_map(ty: &Type) -> bool {
    let is_map_name = |name: &str| {
        name == "Map" || ["HashMap", "BTreeMap", "IndexMap", "DashMap"].iter().any(|map| name.ends_with(map))
    };
    generic_arguments(ty).count() >= 2
        && last_segment(ty).is_some_and(|last| is_map_name(&last.ident.to_string()))
}
