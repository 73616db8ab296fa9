use std::{collections::BTreeMap, fmt};

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::visible::{visible, visible_json};
use crate::schema::{MASK, Secrets};

/// What a write will do, for a person to read. Nothing is cut, every text has been made [`visible`], and each
/// [`Secret`](crate::Secret) is masked.
///
/// `Display` gives all of it:
///
/// ```text
/// Refund 500 cents on order-1
/// Tool: refund_order
/// Target: order-1
/// Arguments:
///   amount_cents: 500
///   order_id: "order-1"
/// ```
///
/// A display of your own should show the same: the summary alone is only what the tool's author chose to say.
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct Preview {
    summary: Option<String>,
    tool: String,
    target: String,
    fields: Vec<PreviewField>,
    repeat: bool,
    /// The same with nothing masked, if anything is.
    #[serde(skip)]
    revealed: Option<Box<Self>>,
}

/// One argument in a [`Preview`].
#[derive(Clone, PartialEq, Eq, Serialize)]
pub struct PreviewField {
    name: String,
    value: String,
    /// The value as it is, if `value` is masked. Only that there is one is serialized.
    #[serde(rename = "secret", skip_serializing_if = "Option::is_none", serialize_with = "as_true")]
    revealed: Option<String>,
}

fn as_true<T, S: Serializer>(_: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(true)
}

impl Preview {
    pub(crate) fn new(
        summary: Option<&str>,
        tool: &str,
        target: &str,
        arguments: &str,
        secrets: &Secrets,
        repeat: bool,
    ) -> Self {
        // Values keep their text, so that no number is rounded on its way to the approver.
        let mut fields = Vec::new();
        if let Ok(members) = serde_json::from_str::<BTreeMap<String, &RawValue>>(arguments) {
            for (name, value) in members {
                let masked = secrets.mask_argument(&name, value.get());
                fields.push(PreviewField::new(&name, visible_json(value.get()), masked));
            }
        } else {
            let masked = (!secrets.is_empty()).then(|| MASK.to_owned());
            fields.push(PreviewField::new("(unreadable)", visible(arguments), masked));
        }
        let has_secret = fields.iter().any(PreviewField::is_secret);
        let revealed = has_secret
            .then(|| Box::new(Self::new(summary, tool, target, arguments, &Secrets::default(), repeat)));
        let echoes = secrets.echoes(arguments);
        let masked = |text: &str| visible(&echoes.mask(text));
        Self {
            summary: summary.map(masked),
            tool: visible(tool),
            target: masked(target),
            fields,
            repeat,
            revealed,
        }
    }

    /// All of it with nothing masked, for the page on which a person decides. Keep it out of lists and logs.
    ///
    /// Show this to whoever decides. The model chooses the secret, so it could hide a word of the masked summary or
    /// target by using that word as the secret.
    #[must_use]
    pub fn reveal(&self) -> &Self {
        self.revealed.as_deref().unwrap_or(self)
    }

    /// The effect in words, if the tool has a `preview` hook.
    #[must_use]
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// The tool's name.
    #[must_use]
    pub fn tool(&self) -> &str {
        &self.tool
    }

    /// What it acts on.
    #[must_use]
    pub fn target(&self) -> &str {
        &self.target
    }

    /// Every argument, by name, with defaults filled in.
    #[must_use]
    pub fn fields(&self) -> &[PreviewField] {
        &self.fields
    }

    /// Whether an identical write has already succeeded.
    #[must_use]
    pub fn is_repeat(&self) -> bool {
        self.repeat
    }
}

impl PreviewField {
    fn new(name: &str, value: String, masked: Option<String>) -> Self {
        match masked {
            Some(masked) => Self { name: visible(name), value: visible_json(&masked), revealed: Some(value) },
            None => Self { name: visible(name), value, revealed: None },
        }
    }

    /// The argument's name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its value as JSON on one line, so a string has its quotes. Each secret in it is `"[secret]"`.
    #[must_use]
    pub fn value(&self) -> &str {
        &self.value
    }

    /// Whether it is a [`Secret`](crate::Secret) or holds one, so that [`value`](Self::value) is masked.
    #[must_use]
    pub fn is_secret(&self) -> bool {
        self.revealed.is_some()
    }

    /// Its value with nothing masked, for the page on which a person decides. Keep it out of lists and logs.
    #[must_use]
    pub fn reveal(&self) -> &str {
        self.revealed.as_deref().unwrap_or(&self.value)
    }
}

#[expect(clippy::missing_fields_in_debug, reason = "`revealed` repeats the others with their secrets")]
impl fmt::Debug for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preview")
            .field("summary", &self.summary)
            .field("tool", &self.tool)
            .field("target", &self.target)
            .field("fields", &self.fields)
            .field("repeat", &self.repeat)
            .finish()
    }
}

impl fmt::Debug for PreviewField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PreviewField")
            .field("name", &self.name)
            .field("value", &self.value)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Preview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(summary) = &self.summary {
            writeln!(f, "{summary}")?;
        }
        if self.repeat {
            writeln!(f, "This is a repeat: an identical write has already succeeded.")?;
        }
        write!(f, "Tool: {}\nTarget: {}\nArguments:", self.tool, self.target)?;
        if self.fields.is_empty() {
            f.write_str(" none")?;
        }
        self.fields.iter().try_for_each(|field| write!(f, "\n  {}: {}", field.name, field.value))
    }
}
