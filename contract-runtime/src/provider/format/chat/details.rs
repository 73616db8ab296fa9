//! Joins the pieces of `reasoning_details`, which gateways stream.

use crate::provider::json::Object;

#[derive(Default)]
pub(super) struct Details(Vec<Detail>);

impl Details {
    pub(super) fn add(&mut self, piece: Object) {
        let text = Detail::text_key(&piece).map(|key| piece.label(key)).unwrap_or_default();
        match self.0.last_mut() {
            Some(last) if last.is_continued_by(&piece) => {
                last.text.push_str(&text);
                for key in ["id", "signature", "format"] {
                    last.fields.refresh(key, piece.get(key));
                }
            }
            _ => self.0.push(Detail { fields: piece, text }),
        }
    }

    pub(super) fn finish(self) -> Vec<Object> {
        self.0.into_iter().map(Detail::finish).collect()
    }
}

/// One entry of `reasoning_details`. Its text comes in pieces, and its signature holds only for the whole.
struct Detail {
    fields: Object,
    text: String,
}

impl Detail {
    /// The key of the text that comes in pieces. An encrypted entry has none, and comes whole.
    fn text_key(fields: &Object) -> Option<&'static str> {
        match fields.label("type").as_str() {
            "reasoning.text" => Some("text"),
            "reasoning.summary" => Some("summary"),
            _ => None,
        }
    }

    fn is_continued_by(&self, piece: &Object) -> bool {
        let agrees = |key| {
            let (own, its) = (self.fields.label(key), piece.label(key));
            own.is_empty() || its.is_empty() || own == its
        };
        Self::text_key(piece).is_some()
            && self.fields.label("type") == piece.label("type")
            && self.fields.count("index") == piece.count("index")
            && agrees("id")
            && agrees("signature")
    }

    fn finish(mut self) -> Object {
        if let Some(key) = Self::text_key(&self.fields) {
            self.fields.set_text(key, &self.text);
        }
        self.fields
    }
}
