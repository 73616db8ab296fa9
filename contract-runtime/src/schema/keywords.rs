//! The keywords of JSON Schema: what each is for, what it holds, and which parts of this library understand it.

use serde_json::Value;

/// Marks a property for which `null` means "use the default". `default` beside it has the value, if known.
pub(crate) const NULL_IS_DEFAULT: &str = "x-null-is-default";

/// Put by its author on a Rust field whose default moves, as today's date does. No one value of it is then stated.
pub(crate) const DEFAULT_VARIES: &str = "x-default-varies";

/// Lists the bounds of a number, by keyword, that only restate its Rust type.
pub(crate) const TYPE_BOUNDS: &str = "x-type-bounds";

/// Marks a string or a number that is one spelling of an exact amount. It holds an object with the three keys below.
pub(crate) const AMOUNT: &str = "x-amount";
/// Whether the type rounds what does not fit 96 bits and 28 places.
pub(crate) const AMOUNT_IN_96_BITS: &str = "in96Bits";
/// Whether the type is handed a number as a string.
pub(crate) const AMOUNT_AS_TEXT: &str = "asText";
/// The schema that the other spelling of the same value must fit, if there is one.
pub(crate) const AMOUNT_OTHER_SPELLING: &str = "otherSpelling";

/// Marks a value that the function gets in another form: `map`, `json` or `clear`.
pub(crate) const ADAPTED: &str = "x-adapted";

/// Marks the schema of a `Patch<T>`. It is `false` if `T` takes `null` by itself.
pub(crate) const PATCH: &str = "x-patch";

/// Holds the rules of an original schema that cannot be checked.
pub(crate) const UNCHECKED: &str = "x-unchecked";

#[derive(Debug)]
pub(crate) struct Keyword {
    pub(crate) name: &'static str,
    pub(crate) role: Role,
    /// The one type whose values it constrains, if it lets all others pass.
    pub(crate) applies_to: Option<Type>,
    pub(crate) holds: Holds,
    users: Users,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It names the document or stores definitions.
    Frame,
    /// It has no say in which values are valid.
    Annotation,
    /// It constrains the value or its parts.
    Rule,
    /// It applies other schemas to the same value.
    Applicator,
}

/// What a keyword's value is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Anything,
    Text,
    Flag,
    Number,
    Positive,
    Count,
    List,
    Names,
    Types,
    Schema,
    Schemas,
    NamedSchemas,
}

/// A set of the parts of this library that use schemas.
type Users = u8;

/// The checker enforces it, or knows that there is nothing to enforce.
pub(crate) const CHECKER: Users = 1;
/// The strict rewrite carries its meaning over.
pub(crate) const STRICT: Users = 2;
/// The lock file tells how it changed. It compares any other keyword as text.
pub(crate) const LOCK: Users = 4;
const ALL: Users = CHECKER | STRICT | LOCK;

const ANY: Option<Type> = None;
const NUMBERS: Option<Type> = Some(Type::Number);
const STRINGS: Option<Type> = Some(Type::String);
const ARRAYS: Option<Type> = Some(Type::Array);
const OBJECTS: Option<Type> = Some(Type::Object);

macro_rules! table {
    ($($name:literal $role:ident $applies_to:ident $holds:ident $users:expr;)*) => {
        impl Keyword {
            /// Any name that starts with `x-` is an annotation that everyone passes over.
            pub(crate) fn named(name: &str) -> Option<&'static Self> {
                Some(match name {
                    $($name => &const { row($name, Role::$role, $applies_to, Holds::$holds, $users) },)*
                    _ if is_extension(name) => &const { row("x-", Role::Annotation, ANY, Holds::Anything, ALL) },
                    _ => return None,
                })
            }
        }
    };
}

table! {
    "$schema"               Frame      ANY     Anything     ALL;
    "$id"                   Frame      ANY     Anything     ALL;
    "$defs"                 Frame      ANY     NamedSchemas ALL;
    "definitions"           Frame      ANY     NamedSchemas ALL;

    "title"                 Annotation ANY     Anything     ALL;
    "description"           Annotation ANY     Text         ALL;
    "default"               Annotation ANY     Anything     ALL;
    "examples"              Annotation ANY     Anything     ALL;
    "deprecated"            Annotation ANY     Anything     ALL;
    "readOnly"              Annotation ANY     Anything     ALL;
    "writeOnly"             Annotation ANY     Anything     ALL;
    "$comment"              Annotation ANY     Anything     ALL;
    "contentEncoding"       Annotation ANY     Anything     CHECKER | STRICT;
    "contentMediaType"      Annotation ANY     Anything     CHECKER | STRICT;
    "contentSchema"         Annotation ANY     Schema       CHECKER;
    "example"               Annotation ANY     Anything     STRICT;
    "discriminator"         Annotation ANY     Anything     STRICT;

    "type"                  Rule       ANY     Types        ALL;
    "enum"                  Rule       ANY     List         ALL;
    "const"                 Rule       ANY     Anything     ALL;
    "minimum"               Rule       NUMBERS Number       ALL;
    "maximum"               Rule       NUMBERS Number       ALL;
    "exclusiveMinimum"      Rule       NUMBERS Number       ALL;
    "exclusiveMaximum"      Rule       NUMBERS Number       ALL;
    "multipleOf"            Rule       NUMBERS Positive     ALL;
    "minLength"             Rule       STRINGS Count        ALL;
    "maxLength"             Rule       STRINGS Count        ALL;
    "pattern"               Rule       STRINGS Text         ALL;
    "format"                Rule       STRINGS Text         ALL;
    "items"                 Rule       ARRAYS  Schema       ALL;
    "prefixItems"           Rule       ARRAYS  Schemas      ALL;
    "additionalItems"       Rule       ARRAYS  Schema       STRICT;
    "minItems"              Rule       ARRAYS  Count        ALL;
    "maxItems"              Rule       ARRAYS  Count        ALL;
    "uniqueItems"           Rule       ARRAYS  Flag         ALL;
    "contains"              Rule       ARRAYS  Schema       CHECKER;
    "minContains"           Rule       ARRAYS  Count        CHECKER;
    "maxContains"           Rule       ARRAYS  Count        CHECKER;
    "properties"            Rule       OBJECTS NamedSchemas ALL;
    "required"              Rule       OBJECTS Names        ALL;
    "patternProperties"     Rule       OBJECTS NamedSchemas ALL;
    "additionalProperties"  Rule       OBJECTS Schema       ALL;
    "propertyNames"         Rule       OBJECTS Schema       CHECKER | STRICT;
    "minProperties"         Rule       OBJECTS Count        CHECKER | LOCK;
    "maxProperties"         Rule       OBJECTS Count        CHECKER | LOCK;

    "$ref"                  Applicator ANY     Text         ALL;
    "allOf"                 Applicator ANY     Schemas      ALL;
    "anyOf"                 Applicator ANY     Schemas      ALL;
    "oneOf"                 Applicator ANY     Schemas      ALL;
    "not"                   Applicator ANY     Schema       CHECKER;
    "if"                    Applicator ANY     Schema       CHECKER;
    "then"                  Applicator ANY     Schema       CHECKER;
    "else"                  Applicator ANY     Schema       CHECKER;
    "dependentRequired"     Applicator OBJECTS Anything     CHECKER;
    "dependentSchemas"      Applicator OBJECTS NamedSchemas CHECKER;
    "unevaluatedProperties" Applicator OBJECTS Schema       ALL;
    "unevaluatedItems"      Applicator ARRAYS  Schema       CHECKER;
}

const fn row(
    name: &'static str,
    role: Role,
    applies_to: Option<Type>,
    holds: Holds,
    users: Users,
) -> Keyword {
    Keyword { name, role, applies_to, holds, users }
}

pub(crate) fn is_extension(name: &str) -> bool {
    name.starts_with("x-")
}

impl Keyword {
    /// The keyword of this name, if `user` understands it.
    pub(crate) fn known_to(user: Users, name: &str) -> Option<&'static Self> {
        Self::named(name).filter(|keyword| keyword.users & user != 0)
    }

    /// Whether it has a say in which values are valid.
    pub(crate) fn constrains(&self) -> bool {
        matches!(self.role, Role::Rule | Role::Applicator)
    }

    /// What `value` must be, if it is not that. A subschema is judged where it is read.
    pub(crate) fn expected_instead_of(&self, value: &Value) -> Option<&'static str> {
        let (is_well_formed, expected) = match self.holds {
            Holds::Anything | Holds::Schema => return None,
            Holds::Text => (value.is_string(), "a string"),
            Holds::Flag => (value.is_boolean(), "true or false"),
            Holds::Number => (value.as_f64().is_some(), "a finite number"),
            Holds::Positive => (value.as_f64().is_some_and(|number| number > 0.0), "a number above zero"),
            Holds::Count => (count(value).is_some(), "a count"),
            Holds::List | Holds::Schemas => (value.is_array(), "a list"),
            Holds::Names => {
                (value.is_array() && one_or_many(value).iter().all(Value::is_string), "a list of names")
            }
            Holds::Types => (
                one_or_many(value).iter().all(|name| Type::named(name).is_some()),
                "the name of a JSON type, or a list of them",
            ),
            Holds::NamedSchemas => (value.is_object() || self.role == Role::Frame, "an object"),
        };
        (!is_well_formed).then_some(expected)
    }
}

/// The items of a list, or any other value alone.
pub(crate) fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub(crate) fn count(value: &Value) -> Option<u64> {
    // `2.0` is a count too.
    value.as_u64().or_else(|| value.as_f64()?.to_string().parse().ok())
}

/// What `type` can name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Type {
    Null,
    Boolean,
    Integer,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    pub(crate) fn named(name: &Value) -> Option<Self> {
        Some(match name.as_str()? {
            "null" => Self::Null,
            "boolean" => Self::Boolean,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "string" => Self::String,
            "array" => Self::Array,
            "object" => Self::Object,
            _ => return None,
        })
    }

    /// The narrowest type of a value.
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Null,
            Value::Bool(_) => Self::Boolean,
            Value::Number(number) if number.as_f64().is_some_and(|float| float.fract() == 0.0) => {
                Self::Integer
            }
            Value::Number(_) => Self::Number,
            Value::String(_) => Self::String,
            Value::Array(_) => Self::Array,
            Value::Object(_) => Self::Object,
        }
    }

    pub(crate) fn includes(self, other: Self) -> bool {
        self == other || (self, other) == (Self::Number, Self::Integer)
    }
}
