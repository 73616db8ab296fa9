//! What a conversation holds, in no provider's format.

use std::borrow::Cow;

use base64::{Engine, prelude::BASE64_STANDARD};

use super::result::ToolResult;
use crate::tool::{Call, Image};

/// One message of a [`Conversation`](super::Conversation), as it reads in any format.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message<'a> {
    /// What the user said. An agent's request to repair an answer is one too.
    #[non_exhaustive]
    User {
        /// The words.
        text: &'a str,
        /// The images and PDFs.
        attachments: &'a [Attachment],
    },
    /// A model's turn, with the results that it has got.
    #[non_exhaustive]
    Assistant {
        /// What it wrote for the user, without its reasoning.
        text: Cow<'a, str>,
        /// Its calls, in order.
        calls: &'a [Call],
        /// Their results so far, in the order of their arrival.
        results: &'a [ToolResult],
    },
    /// What an agent told the model in the user's place, such as that a write has been decided.
    #[non_exhaustive]
    Note {
        /// The words.
        text: &'a str,
    },
}

/// What a user says, with any images and PDFs.
///
/// ```
/// use contract_runtime::{Image, provider::{Conversation, UserMessage}};
///
/// # let (photo, invoice) = ([0_u8; 8], [0_u8; 8]);
/// let message = UserMessage::new("It came broken.")
///     .with_image(Image::new("image/jpeg", photo))
///     .with_pdf("invoice.pdf", invoice);
/// assert!(!Conversation::from(message).is_trusted());
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct UserMessage {
    pub(super) text: String,
    pub(super) attachments: Vec<Attachment>,
    pub(super) marked_untrusted: bool,
}

impl UserMessage {
    /// A message with these words.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), attachments: Vec::new(), marked_untrusted: false }
    }

    /// Attaches an image. A format that cannot carry its type is sent a note in its place.
    pub fn with_image(mut self, image: Image) -> Self {
        self.attachments.push(Attachment::Image(image));
        self
    }

    /// Attaches a PDF, from its file's name and bytes.
    pub fn with_pdf(mut self, name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        let pdf = Pdf { name: name.into(), base64: BASE64_STANDARD.encode(bytes) };
        self.attachments.push(Attachment::Pdf(pdf));
        self
    }

    /// Marks words that hold an outsider's text, such as a pasted email. An attachment always counts as such.
    pub fn untrusted(self) -> Self {
        Self { marked_untrusted: true, ..self }
    }
}

impl From<String> for UserMessage {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}

impl<S: AsRef<str> + ?Sized> From<&S> for UserMessage {
    fn from(text: &S) -> Self {
        Self::new(text.as_ref())
    }
}

/// A file in a user's message.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Attachment {
    /// A picture.
    Image(Image),
    /// A document.
    Pdf(Pdf),
}

/// A PDF in a user's message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pdf {
    pub(super) name: String,
    pub(super) base64: String,
}

impl Pdf {
    pub(super) const MEDIA_TYPE: &str = "application/pdf";

    /// Its file's name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its bytes in Base64, as every wire format carries them.
    #[must_use]
    pub fn base64(&self) -> &str {
        &self.base64
    }
}
