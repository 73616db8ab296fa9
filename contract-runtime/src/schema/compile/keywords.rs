//! Reads the values of keywords.

use serde_json::{Map, Value};

use crate::schema::{
    keywords::{CHECKER, Keyword, Role, Type},
    node::{Count, Kinds},
    text::{decimal::Decimal, path::quoted},
};

/// What the two older drafts mean otherwise, such as a list under `items`, is refused where it stands.
const DIALECTS: [&str; 3] = ["draft/2020-12", "draft/2019-09", "draft-07"];

/// One schema object, all of whose keywords are known.
#[derive(Clone, Copy)]
pub(super) struct Keywords<'s>(&'s Map<String, Value>);

impl<'s> Keywords<'s> {
    pub(super) fn new(schema: &'s Value, is_root: bool) -> Result<Self, String> {
        let map = schema.as_object().ok_or("a schema must be an object, `true` or `false`")?;
        for (keyword, value) in map {
            match keyword.as_str() {
                "$schema" if is_known_dialect(value) => {}
                "$schema" => {
                    return Err("`$schema` names a dialect that is not supported; use 2020-12".into());
                }
                "$id" if is_root => {}
                "$id" => return Err(NESTED_ID.into()),
                known if Keyword::known_to(CHECKER, known).is_some() => {}
                unknown => {
                    return Err(format!(
                        "the keyword {} is not enforced; remove it, or start its name with `x-` if it is only a note",
                        quoted(unknown)
                    ));
                }
            }
        }
        Ok(Self(map))
    }

    pub(super) fn has_own_rules(self) -> bool {
        self.0.keys().filter_map(|name| Keyword::named(name)).any(|keyword| keyword.role == Role::Rule)
    }

    pub(super) fn get(self, keyword: &str) -> Option<&'s Value> {
        self.0.get(keyword)
    }

    /// The keyword's value if it is there, or an error if that is not `expected`.
    pub(super) fn read<T>(
        self,
        keyword: &str,
        expected: &str,
        convert: impl FnOnce(&'s Value) -> Option<T>,
    ) -> Result<Option<T>, String> {
        self.get(keyword).map(|value| convert(value).ok_or_else(|| malformed(keyword, expected))).transpose()
    }

    pub(super) fn entries(
        self,
        keyword: &str,
    ) -> Result<impl Iterator<Item = (&'s String, &'s Value)>, String> {
        Ok(self.read(keyword, "an object", Value::as_object)?.into_iter().flatten())
    }

    pub(super) fn number(self, keyword: &str) -> Result<Option<Box<str>>, String> {
        self.read(keyword, "a number", |value| Some(value.as_number()?.to_string().into()))
    }

    pub(super) fn count(self, least: &str, most: &str) -> Result<Count, String> {
        let read = |keyword| {
            self.read(keyword, "an integer that is not negative", |value| {
                let literal = value.as_number()?.to_string();
                let count = Some(Decimal::new(&literal)).filter(|n| n.is_integer() && n.sign() >= 0)?;
                Some(count.unsigned_abs().and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX))
            })
        };
        Ok(Count { min: read(least)?.unwrap_or(0), max: read(most)?.unwrap_or(usize::MAX) })
    }

    pub(super) fn kinds(self) -> Result<Kinds, String> {
        let kinds = self.read("type", "the name of a JSON type, or a list of them", |value| match value {
            Value::Array(names) => {
                names.iter().try_fold(Kinds::NONE, |all, name| Some(all | kind_named(name)?))
            }
            name => kind_named(name),
        })?;
        Ok(kinds.unwrap_or(Kinds::ALL))
    }
}

pub(super) const NESTED_ID: &str = "`$id` is supported only at the root; refer to `#/$defs/Name` instead";

pub(super) fn malformed(keyword: &str, expected: &str) -> String {
    format!("`{keyword}` must be {expected}")
}

pub(super) fn strings(list: &Value) -> Option<Vec<&str>> {
    list.as_array()?.iter().map(Value::as_str).collect()
}

fn is_known_dialect(address: &Value) -> bool {
    let name = address.as_str().and_then(|address| address.split_once("://json-schema.org/"));
    name.and_then(|(_, name)| name.trim_end_matches('#').strip_suffix("/schema"))
        .is_some_and(|name| DIALECTS.contains(&name))
}

fn kind_named(name: &Value) -> Option<Kinds> {
    Some(match Type::named(name)? {
        Type::Null => Kinds::NULL,
        Type::Boolean => Kinds::BOOLEAN,
        Type::String => Kinds::STRING,
        Type::Array => Kinds::ARRAY,
        Type::Object => Kinds::OBJECT,
        Type::Integer => Kinds::INTEGER,
        Type::Number => Kinds::NUMBER,
    })
}
