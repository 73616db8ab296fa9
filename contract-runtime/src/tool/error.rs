use std::{error::Error, fmt, io, iter};

type BoxError = Box<dyn Error + Send + Sync>;

/// Why a tool or a hook failed, and whether the model may be told.
///
/// `?` on any other error hides it: it is logged, and the model gets a fixed sentence. To show some of your own
/// errors, map them for a whole toolbox with [`map_error`](crate::ToolboxBuilder::map_error), or by hand:
///
/// ```
/// use contract_runtime::ToolError;
///
/// enum ShopError {
///     AlreadyRefunded,
///     Database(std::io::Error),
/// }
///
/// impl ShopError {
///     // Use it as `shop.refund(..).await.map_err(ShopError::for_model)?`.
///     fn for_model(self) -> ToolError {
///         match self {
///             Self::AlreadyRefunded => ToolError::not_applied("This order was already refunded."),
///             Self::Database(error) => error.into(),
///         }
///     }
/// }
/// ```
///
/// A `ToolError` cannot be a [`std::error::Error`] and also accept every `?`. Where one is needed, use
/// [`into_std`](Self::into_std). It converts into `anyhow::Error` and back without losing what it says.
pub struct ToolError(Box<Visibility>);

#[derive(Debug)]
enum Visibility {
    Shown(Shown),
    Hidden(BoxError),
}

/// The text for the model. It is found again by its type, anywhere in a chain of errors.
#[derive(Debug, Clone)]
struct Shown {
    text: String,
    not_applied: bool,
}

impl ToolError {
    /// An error that the model is shown. From a write, it leaves the outcome `uncertain`.
    pub fn new(text: impl fmt::Display) -> Self {
        Self(Box::new(Visibility::Shown(Shown { text: text.to_string(), not_applied: false })))
    }

    /// An error that the model is shown, with the promise that the write changed nothing.
    pub fn not_applied(text: impl fmt::Display) -> Self {
        Self(Box::new(Visibility::Shown(Shown { text: text.to_string(), not_applied: true })))
    }

    /// The text for the model, or `None` if the error is hidden.
    #[must_use]
    pub fn shown(&self) -> Option<&str> {
        match &*self.0 {
            Visibility::Shown(shown) => Some(&shown.text),
            Visibility::Hidden(_) => None,
        }
    }

    /// Whether it promises that nothing changed.
    #[must_use]
    pub fn is_not_applied(&self) -> bool {
        matches!(&*self.0, Visibility::Shown(shown) if shown.not_applied)
    }

    /// Converts an `anyhow::Error` so that [`map_error`](crate::ToolboxBuilder::map_error) sees all of its chain.
    ///
    /// `?` converts one too, but anyhow then hides the type of its outermost error. A tool that returns
    /// `anyhow::Result` is converted this way by itself.
    #[must_use]
    pub fn from_anyhow(error: anyhow::Error) -> Self {
        error.reallocate_into_boxed_dyn_error_without_backtrace().into()
    }

    /// A hidden error and its causes, the outermost first.
    pub(crate) fn hidden_chain(&self) -> impl Iterator<Item = &(dyn Error + 'static)> {
        let first: Option<&(dyn Error + 'static)> = match &*self.0 {
            Visibility::Shown(_) => None,
            Visibility::Hidden(error) => Some(&**error),
        };
        // Both wrappers leave the error that they hold out of `source`.
        iter::successors(first, |&link| {
            if let Some(StdToolError(inner)) = link.downcast_ref() {
                return inner.hidden_chain().next();
            }
            match link.downcast_ref::<io::Error>().and_then(io::Error::get_ref) {
                Some(inner) => Some(inner),
                None => link.source(),
            }
        })
    }

    /// Wraps it as a [`std::error::Error`]. `?` unwraps it again.
    #[must_use]
    pub fn into_std(self) -> StdToolError {
        StdToolError(self)
    }
}

fn chain<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    iter::successors(Some(error), |&error| error.source())
}

impl<E: Into<BoxError>> From<E> for ToolError {
    fn from(error: E) -> Self {
        let error = error.into();
        let shown = chain(&*error).find_map(|link| link.downcast_ref::<Shown>()).cloned();
        Self(Box::new(shown.map_or(Visibility::Hidden(error), Visibility::Shown)))
    }
}

impl From<ToolError> for anyhow::Error {
    fn from(error: ToolError) -> Self {
        Self::new(error.into_std())
    }
}

/// Writes the text, or a hidden error with its causes. It is for logs, not for the model.
impl fmt::Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Visibility::Shown(shown) => shown.fmt(f),
            Visibility::Hidden(error) => {
                write!(f, "{error}")?;
                chain(&**error).skip(1).try_for_each(|cause| write!(f, ": {cause}"))
            }
        }
    }
}

impl fmt::Debug for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Error for Shown {}

/// A [`ToolError`] as a [`std::error::Error`].
#[derive(Debug)]
pub struct StdToolError(ToolError);

impl fmt::Display for StdToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0.0 {
            Visibility::Shown(shown) => shown.fmt(f),
            Visibility::Hidden(error) => error.fmt(f),
        }
    }
}

impl Error for StdToolError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        match &*self.0.0 {
            Visibility::Shown(shown) => Some(shown),
            Visibility::Hidden(error) => error.source(),
        }
    }
}
