use base64::{Engine, prelude::BASE64_STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::{Echoes, Limits, OutputSchema, Problems, SchemaError};

/// A result with text or images, and perhaps structured data too.
///
/// ```
/// use contract_runtime::{Content, Image};
///
/// # let png = [0_u8; 8];
/// let chart = Content::new().text("Sales by month").image(Image::new("image/png", png));
/// let with_figures = Content::data(vec![120, 95, 143]).text("March was the best month.");
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Content<T = NoData> {
    data: T,
    parts: Vec<Part>,
}

/// Marks a [`Content`] that has no structured data, and so no output schema.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct NoData;

impl Content {
    /// A result that is empty so far.
    pub fn new() -> Self {
        Self::data(NoData)
    }
}

impl Default for Content {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Content<T> {
    /// A result with structured data, which is checked against its output schema like any other.
    pub fn data(data: T) -> Self {
        Self { data, parts: Vec::new() }
    }

    /// Adds text.
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.parts.push(Part::Text(text.into()));
        self
    }

    /// Adds an image.
    pub fn image(mut self, image: Image) -> Self {
        self.parts.push(Part::Image(image));
        self
    }
}

/// A piece of a result that is not structured data.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// Plain text.
    Text(String),
    /// A picture.
    Image(Image),
}

impl Part {
    /// Masks the secrets that its text repeats.
    pub(super) fn mask(&mut self, echoes: &Echoes) {
        if let Self::Text(text) = self {
            *text = echoes.mask(text);
        }
    }
}

/// A picture in a result or in a user's message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    media_type: String,
    base64: String,
}

impl Image {
    /// An image from a media type, such as `image/png`, and the bytes of its file.
    pub fn new(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        Self { media_type: media_type.into(), base64: BASE64_STANDARD.encode(bytes) }
    }

    /// Its media type.
    #[must_use]
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// Its bytes in Base64, as every wire format carries them.
    #[must_use]
    pub fn base64(&self) -> &str {
        &self.base64
    }
}

/// A result that has passed the output gate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Output {
    pub(crate) json: Option<String>,
    pub(crate) parts: Vec<Part>,
}

impl Output {
    pub(crate) fn with_parts(
        json: Option<String>,
        parts: Vec<Part>,
        limits: &Limits,
    ) -> Result<Self, Problems> {
        let part_bytes = parts.iter().map(|part| match part {
            Part::Text(text) => text.len(),
            Part::Image(image) => image.media_type.len() + image.base64.len(),
        });
        let (bytes, limit) =
            (part_bytes.chain(json.as_ref().map(String::len)).sum::<usize>(), limits.output_bytes());
        if bytes > limit {
            return Err(Problems::one("", format!("the result has {bytes} bytes; the limit is {limit}")));
        }
        Ok(Self { json, parts })
    }
}

/// What a tool can return: any `Serialize + JsonSchema` type, or [`Content`]. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a tool cannot return `{Self}`",
    label = "a result needs `Serialize` and `JsonSchema`",
    note = "add `#[derive(serde::Serialize, schemars::JsonSchema)]` to `{Self}`"
)]
pub trait IntoOutput: Sized {
    #[doc(hidden)]
    fn schema() -> Result<Option<OutputSchema>, SchemaError>;

    // `Output` cannot be named outside this crate, which seals the trait.
    #[doc(hidden)]
    fn into_output(self, schema: Option<&OutputSchema>, limits: &Limits) -> Result<Output, Problems>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> IntoOutput for T {
    fn schema() -> Result<Option<OutputSchema>, SchemaError> {
        OutputSchema::of::<T>().map(Some)
    }

    #[inline]
    fn into_output(self, schema: Option<&OutputSchema>, limits: &Limits) -> Result<Output, Problems> {
        let json = schema.map(|schema| schema.encode(&self, limits)).transpose()?;
        Ok(Output { json, parts: Vec::new() })
    }
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + JsonSchema> IntoOutput for Content<T> {
    fn schema() -> Result<Option<OutputSchema>, SchemaError> {
        <T as IntoOutput>::schema()
    }

    fn into_output(self, schema: Option<&OutputSchema>, limits: &Limits) -> Result<Output, Problems> {
        Output::with_parts(self.data.into_output(schema, limits)?.json, self.parts, limits)
    }
}

#[diagnostic::do_not_recommend]
impl IntoOutput for Content {
    fn schema() -> Result<Option<OutputSchema>, SchemaError> {
        Ok(None)
    }

    fn into_output(self, _: Option<&OutputSchema>, limits: &Limits) -> Result<Output, Problems> {
        Output::with_parts(None, self.parts, limits)
    }
}
