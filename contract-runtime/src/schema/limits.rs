/// How much a model may send, and how much goes back to it.
///
/// ```
/// use contract_runtime::Limits;
///
/// let limits = Limits::default().with_input_bytes(64 * 1024).with_depth(16);
/// assert_eq!(limits.error_bytes(), 2048);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    input_bytes: usize,
    depth: usize,
    output_bytes: usize,
    error_bytes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { input_bytes: 1 << 20, depth: 64, output_bytes: 1 << 20, error_bytes: 2048 }
    }
}

impl Limits {
    /// The highest depth limit. Deserializing recurses, and this much fits a thread's stack.
    pub const MAX_DEPTH: usize = 128;

    /// The lowest error text limit. This much holds every fixed explanation.
    pub const MIN_ERROR_BYTES: usize = 512;

    /// Sets the longest argument text. The default is 1 MiB.
    #[must_use]
    pub fn with_input_bytes(self, input_bytes: usize) -> Self {
        Self { input_bytes, ..self }
    }

    /// Sets how deep arrays and objects may nest, up to [`Self::MAX_DEPTH`]. The default is 64.
    #[must_use]
    pub fn with_depth(self, depth: usize) -> Self {
        Self { depth: depth.min(Self::MAX_DEPTH), ..self }
    }

    /// Sets the largest result, counting its JSON, text and images. The default is 1 MiB.
    #[must_use]
    pub fn with_output_bytes(self, output_bytes: usize) -> Self {
        Self { output_bytes, ..self }
    }

    /// Sets the longest explanation for the model, from [`Self::MIN_ERROR_BYTES`]. The default is 2 KiB.
    #[must_use]
    pub fn with_error_bytes(self, error_bytes: usize) -> Self {
        Self { error_bytes: error_bytes.max(Self::MIN_ERROR_BYTES), ..self }
    }

    /// The longest argument text.
    #[must_use]
    pub fn input_bytes(&self) -> usize {
        self.input_bytes
    }

    /// How deep arrays and objects may nest.
    #[must_use]
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// The largest result.
    #[must_use]
    pub fn output_bytes(&self) -> usize {
        self.output_bytes
    }

    /// The longest explanation for the model.
    #[must_use]
    pub fn error_bytes(&self) -> usize {
        self.error_bytes
    }
}
