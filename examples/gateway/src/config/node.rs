//! JSON values that know their place in the file.

use std::{collections::HashSet, fmt::Display, path::Path, time::Duration};

use anyhow::{Error, Result, anyhow};
use contract_runtime::approval::visible;
use jsonc_parser::{CollectOptions, ParseOptions, ast::Value, common::Ranged, parse_to_ast};

/// JSON as hosts read it: with comments and trailing commas, and no other liberty.
pub const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A file's name and text.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub file: &'a Path,
    pub text: &'a str,
}

impl<'a> Source<'a> {
    pub fn parse(self) -> Result<Value<'a>> {
        let parsed = parse_to_ast(self.text, &CollectOptions::default(), &SYNTAX).map_err(|error| {
            anyhow!(
                "{}: this is not JSON: {}",
                self.place(error.range().start),
                visible(&error.kind().to_string())
            )
        })?;
        parsed.value.ok_or_else(|| anyhow!("{} is empty; it should hold `mcpServers`", self.file.display()))
    }

    fn place(self, offset: usize) -> String {
        let before = self.text.get(..offset).unwrap_or(self.text);
        let line = before.rsplit('\n').next().unwrap_or_default();
        format!(
            "{}, line {}, column {}",
            self.file.display(),
            before.matches('\n').count() + 1,
            line.chars().count() + 1
        )
    }
}

#[derive(Clone)]
pub struct Node<'a> {
    source: Source<'a>,
    /// Such as `mcpServers.files.args[0]`.
    path: String,
    pub value: &'a Value<'a>,
}

/// An object's members in the file's order.
pub struct Members<'a>(pub Vec<(&'a str, Node<'a>)>);

impl<'a> Node<'a> {
    pub fn root(source: Source<'a>, value: &'a Value<'a>) -> Self {
        Self { source, path: String::new(), value }
    }

    pub fn place(&self) -> String {
        let place = self.source.place(self.value.range().start);
        if self.path.is_empty() { place } else { format!("{place}, at {}", self.path) }
    }

    /// A mistake never quotes the value of a variable or a header, which may be a key.
    pub fn mistake(&self, what: impl Display) -> Error {
        anyhow!("{}: {what}", self.place())
    }

    pub fn members(&self) -> Result<Members<'a>> {
        let mut repeated = Vec::new();
        let members = self.distinct_members(&mut repeated)?;
        repeated.into_iter().next().map_or(Ok(members), Err)
    }

    /// The members whose key is there once. Each repeat is added to `mistakes`.
    pub fn distinct_members(&self, mistakes: &mut Vec<Error>) -> Result<Members<'a>> {
        let Value::Object(object) = self.value else { return Err(self.mistake("this must be an object")) };
        let (mut members, mut seen, mut repeated) = (Vec::new(), HashSet::new(), HashSet::new());
        for member in &object.properties {
            let (key, dot) = (member.name.as_str(), if self.path.is_empty() { "" } else { "." });
            let path = format!("{}{dot}{}", self.path, visible(key));
            let node = Self { source: self.source, path, value: &member.value };
            if !seen.insert(key) {
                mistakes.push(node.mistake("this key is there twice"));
                repeated.insert(key);
            }
            members.push((key, node));
        }
        members.retain(|(key, _)| !repeated.contains(key));
        Ok(Members(members))
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        let Value::Array(array) = self.value else { return Err(self.mistake("this must be a list")) };
        let item =
            |(index, value)| Self { source: self.source, path: format!("{}[{index}]", self.path), value };
        Ok(array.elements.iter().enumerate().map(item).collect())
    }

    pub fn text(&self) -> Result<&'a str> {
        match self.value {
            Value::StringLit(text) => Ok(&text.value),
            _ => Err(self.mistake("this must be a string")),
        }
    }

    /// Hosts take a number or a boolean where a program gets text.
    pub fn scalar(&self) -> Result<&'a str> {
        match self.value {
            Value::NumberLit(number) => Ok(number.value),
            Value::BooleanLit(flag) => Ok(if flag.value { "true" } else { "false" }),
            _ => self.text(),
        }
    }

    pub fn flag(&self) -> Result<bool> {
        match self.value {
            Value::BooleanLit(flag) => Ok(flag.value),
            _ => Err(self.mistake("this must be true or false")),
        }
    }

    pub fn count(&self) -> Result<u64> {
        let number = self.value.as_number_lit().map(|number| number.value);
        let whole =
            number.map(|text| text.strip_suffix(".0").unwrap_or(text)).and_then(|text| text.parse().ok());
        whole.filter(|count| *count > 0).ok_or_else(|| self.mistake("this must be a whole number, from 1"))
    }

    pub fn duration(&self) -> Result<Duration> {
        let duration = self.text().ok().and_then(|text| humantime::parse_duration(text).ok());
        duration
            .filter(|duration| !duration.is_zero())
            .ok_or_else(|| self.mistake(r#"this must be a length of time, such as "90s", "1h" or "7d""#))
    }
}

impl<'a> Members<'a> {
    /// A member that is `null` counts as left out.
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        let found = self.0.iter().find(|(known, _)| *known == key);
        found.map(|(_, node)| node).filter(|node| !matches!(node.value, Value::NullKeyword(_)))
    }

    /// The members of the object under `key`, if there is one, without those that are `null`.
    pub fn members_of(&self, key: &str) -> Result<Vec<(&'a str, Node<'a>)>> {
        let mut members = self.get(key).map(Node::members).transpose()?.map(|it| it.0).unwrap_or_default();
        members.retain(|(_, node)| node.value.as_null_keyword().is_none());
        Ok(members)
    }

    /// The member that has one of these spellings, and which.
    pub fn one_of(&self, spellings: &[&'static str]) -> Result<Option<(&'static str, &Node<'a>)>> {
        let mut found = spellings.iter().filter_map(|key| Some((*key, self.get(key)?)));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((_, second))) => {
                Err(second.mistake(format!("`{first}` is there too; keep one")))
            }
            (only, _) => Ok(only),
        }
    }

    /// For the gateway's own objects, where a misspelt key or a `null` would drop a rule in silence.
    pub fn allow_only(&self, keys: &[&str]) -> Result<()> {
        for (key, node) in &self.0 {
            if !keys.contains(key) {
                return Err(node.mistake(format!("this key is unknown; the keys are {}", keys.join(", "))));
            }
            if node.value.as_null_keyword().is_some() {
                return Err(node.mistake("this cannot be null; give it a value, or leave it out"));
            }
        }
        Ok(())
    }
}
