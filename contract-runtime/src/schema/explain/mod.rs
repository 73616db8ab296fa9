//! Words for what a recording walk found.

mod expected;
mod suggest;
mod syntax;
mod words;

pub(super) use self::syntax::too_deep;
use self::{
    expected::Expected,
    suggest::Suggester,
    words::{List, amount},
};
use super::{
    lenient,
    node::{Float, Graph, Kinds, NodeId},
    problems::{Problem, Problems},
    text::{
        path::{LONGEST_ECHO, Locator, push_key, quoted},
        tokens::Tokens,
    },
    walk::{self, AmountFault, Fault, Finding, Findings},
};

/// More problems than this are only counted.
const MOST_LISTED: usize = 50;

/// Whose text is explained.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    /// The model wrote it and will read the explanation, so short values are quoted, with advice on what to send.
    Model,
    /// A tool wrote it, and it is being withheld, so no value is quoted.
    Tool,
}

/// Why a text that failed the quiet walk did so.
#[cold]
pub(super) fn problems(graph: &Graph, text: &str, depth: usize, author: Author) -> Problems {
    let findings = match walk::diagnose(graph, text, depth, Findings::to_explain(MOST_LISTED)) {
        Ok(findings) if findings.total > 0 => findings,
        Ok(_) => return Problems::one("", "the value matches more than one of the forms that it may take"),
        Err(malformed) => return syntax::problem(text, malformed, depth),
    };
    let mut locator = Locator::new(text);
    let explainer = Explainer { graph, text, author, suggester: &Suggester::new() };
    let listed = findings.kept.iter().map(|finding| {
        let mut path = locator.path(finding.at);
        if let Fault::Missing { name, .. } = finding.fault {
            push_key(&mut path, name);
        }
        Problem::new(path, explainer.message(finding))
    });
    Problems::new(listed.collect(), findings.total)
}

#[cold]
pub(super) fn too_long(bytes: usize, limit: usize) -> Problems {
    Problems::one("", format!("the text has {bytes} bytes; the limit is {limit}"))
}

pub(super) fn overflow(float: Float) -> &'static str {
    match float {
        Float::Single => "the number is too large for a 32-bit float, which holds up to 3.4e38",
        Float::Double => "the number is too large for a 64-bit float, which holds up to 1.79e308",
    }
}

#[derive(Clone, Copy)]
struct Explainer<'a> {
    graph: &'a Graph,
    text: &'a str,
    author: Author,
    suggester: &'a Suggester,
}

impl Explainer<'_> {
    fn message(self, finding: &Finding<'_>) -> String {
        let at = finding.at;
        match finding.fault {
            Fault::Mismatch(node) => self.mismatch(&[node], at),
            Fault::UnknownTag { union, key } => {
                let branches = self.expected(None).branches(union);
                let tags =
                    branches.iter().filter_map(|&branch| self.graph[branch].object.property(key)?.node);
                self.mismatch(&tags.collect::<Vec<_>>(), at)
            }
            Fault::Overflow(float) => overflow(float).into(),
            Fault::RoundsTo(bound) => {
                format!("as a 32-bit float the number equals {bound}, which is excluded")
            }
            Fault::Amount(fault) => self.amount(fault, at),
            Fault::Missing { node, has_default, .. } => self.missing(node, has_default),
            Fault::UnknownKey(object) => self.unknown_key(object, at),
            Fault::BadKey(keys) => format!("this key is not allowed; expected {}", self.describe(keys)),
            Fault::RepeatedKey => "this key appears more than once; a key may appear only once".into(),
            Fault::RepeatedItem(first) => format!("the same as item {first}; the items must all differ"),
            Fault::Contains { node, wanted, found } => {
                format!("expected {} to be {}, found {found}", amount(wanted, "item"), self.describe(node))
            }
            Fault::Ambiguous => {
                "the value matches more than one of its forms; it must match exactly one".into()
            }
            Fault::Forbidden(node) => format!("must not be {}", self.describe(node)),
        }
    }

    fn expected(&self, given: Option<Kinds>) -> Expected<'_> {
        Expected { graph: self.graph, given }
    }

    fn describe(self, node: NodeId) -> String {
        self.expected(None).any_of(&[node])
    }

    fn mismatch(self, nodes: &[NodeId], at: usize) -> String {
        let mut tokens = Tokens::new(self.text, at);
        let kind = tokens.peek().map(Kinds::starting_with);
        let takes_numbers = nodes.iter().any(|&node| self.graph[node].kinds.meets(Kinds::NUMBER));
        let given = self.given(at, if takes_numbers { "another number" } else { "a number" });
        let message = format!("expected {}, got {given}", self.expected(kind).any_of(nodes));
        if self.author == Author::Tool || kind != Some(Kinds::STRING) {
            return message;
        }
        let given = tokens.string();
        if nodes.iter().any(|&node| lenient::unquoted(self.graph[node].kinds, &given).is_some()) {
            return message + "; send it as JSON, not inside a string";
        }
        let alternatives = nodes.iter().flat_map(|&node| self.expected(None).branches(node));
        let choices = alternatives.filter_map(|node| self.graph[node].choices.as_ref());
        match self.suggester.nearest(&given, choices.flat_map(|choices| choices.strings.iter())) {
            Some(nearest) => format!("{message}; did you mean {}?", serde_json::Value::from(nearest)),
            None => message,
        }
    }

    fn amount(self, fault: AmountFault, at: usize) -> String {
        let given = self.given(at, "a number");
        match fault {
            AmountFault::AsNumber(other_spelling) => {
                format!("expected {}, got {given}", self.expected(Some(Kinds::NUMBER)).any_of(&[other_spelling]))
            }
            AmountFault::AsString(other_spelling) => format!("expected {}, got {given}", self.describe(other_spelling)),
            AmountFault::Unreadable => format!("expected a plain number such as \"12.50\", got {given}"),
            AmountFault::Over96Bits => {
                "the amount cannot be kept exactly: it may have 28 digits, and none past the 28th decimal place".into()
            }
            AmountFault::OverADouble => {
                "as a number, an amount may have 15 digits and an exponent below 300; send it as a string".into()
            }
            AmountFault::Exponent => "the exponent of an amount must be below 300".into(),
        }
    }

    /// What stands at `at`, in few words however long it is.
    fn given(self, at: usize, unquoted_number: &str) -> String {
        let mut tokens = Tokens::new(self.text, at);
        let may_quote = |text: &str| self.author == Author::Model && text.len() <= LONGEST_ECHO;
        let counted =
            |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match tokens.peek() {
            Some(b'"') => match tokens.string() {
                string if may_quote(&string) => format!("the string {}", quoted(&string)),
                string => format!("a string of {}", counted(string.chars().count(), "character")),
            },
            Some(bracket @ (b'[' | b'{')) => {
                tokens.token();
                let values = std::iter::from_fn(|| tokens.has_more().then(|| tokens.value())).count();
                match bracket {
                    b'[' => format!("an array of {}", counted(values, "item")),
                    _ => format!("an object with {}", counted(values / 2, "field")),
                }
            }
            first => match tokens.token() {
                token if may_quote(token) || token == "null" => token.into(),
                _ if matches!(first, Some(b't' | b'f')) => "a boolean".into(),
                _ => unquoted_number.into(),
            },
        }
    }

    fn missing(self, node: Option<NodeId>, has_default: bool) -> String {
        let Some(node) = node else { return "this field is missing".into() };
        let advice = match self.author {
            Author::Model if has_default => "; send `null` for its default",
            Author::Model if self.graph[node].kinds.meets(Kinds::NULL) => "; send `null` for no value",
            _ => "",
        };
        format!("this field is missing; expected {}{advice}", self.describe(node))
    }

    fn unknown_key(self, object: NodeId, at: usize) -> String {
        let node = &self.graph[object];
        let key = Tokens::new(self.text, at).string();
        if let Some(nearest) = self.suggester.nearest(&key, node.object.names.iter()) {
            return format!("unknown field; did you mean `{nearest}`?");
        }
        let names = List::of_code(node.object.names.iter());
        let patterns = List::of_code(node.object.patterns.iter().map(|(pattern, _)| pattern.source()));
        match (node.steps.is_empty(), names.is_empty(), patterns.is_empty()) {
            (true, true, true) => "unknown field; this object has none".into(),
            (true, false, true) => format!("unknown field; the fields are {}", names.joined("and")),
            (true, true, false) => format!("unknown field; a key must match {}", patterns.joined("or")),
            _ => "unknown field".into(),
        }
    }
}
