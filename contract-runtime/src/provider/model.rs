use std::sync::Arc;

use super::{
    delta::{Delta, DeltaListener},
    error::ModelError,
    name::Provider,
    quirks::Quirks,
    reply::Reply,
    request::Request,
};
use crate::tool::handler::BoxFuture;

/// Hears a model's text as it arrives.
pub type TextListener<'a> = &'a mut (dyn FnMut(&str) + Send);

/// A way to reach one model. The `http` feature has one; implement it to bring your own transport.
///
/// ```
/// use contract_runtime::{
///     BoxFuture, Provider,
///     provider::{Model, ModelError, Reply, Request, TextListener},
/// };
///
/// # async fn post(body: String) -> Result<String, ModelError> { Ok(body) }
/// struct Gateway;
///
/// impl Model for Gateway {
///     fn provider(&self) -> Provider {
///         Provider::OpenAiChat
///     }
///
///     fn name(&self) -> &str {
///         "my-model"
///     }
///
///     fn send<'a>(
///         &'a self,
///         request: Request<'a>,
///         on_text: TextListener<'a>,
///     ) -> BoxFuture<'a, Result<Reply, ModelError>> {
///         Box::pin(async move {
///             let body = request.with_stream(false).body(self.provider(), self.name())?;
///             let reply = self.provider().parse_reply(&post(body).await?)?;
///             on_text(reply.text());
///             Ok(reply)
///         })
///     }
/// }
/// ```
pub trait Model: Send + Sync {
    /// The format of its requests and replies, for which tools must be exported.
    fn provider(&self) -> Provider;

    /// The provider's name for the model.
    fn name(&self) -> &str;

    /// Asks for the next turn. Dropping the future abandons the request.
    ///
    /// `on_text` hears the reply's text once: piece by piece from a stream, and otherwise whole. Any retries
    /// happen in here, so an error is final for this request.
    fn send<'a>(
        &'a self,
        request: Request<'a>,
        on_text: TextListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>>;

    /// Like [`send`](Self::send), for a listener that also hears reasoning and calls as they arrive. By default it
    /// hears only the text. A model that wraps another should pass this on.
    fn send_with_deltas<'a>(
        &'a self,
        request: Request<'a>,
        on_delta: DeltaListener<'a>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move { self.send(request, &mut |text| on_delta(Delta::Text(text))).await })
    }

    /// How its server departs from the format. A model that wraps another should pass this on.
    fn quirks(&self) -> Quirks {
        Quirks::default()
    }
}

macro_rules! forward_model {
    ($($pointer:ty),*) => {$(
        impl<M: Model + ?Sized> Model for $pointer {
            fn provider(&self) -> Provider {
                (**self).provider()
            }

            fn name(&self) -> &str {
                (**self).name()
            }

            fn send<'a>(
                &'a self,
                request: Request<'a>,
                on_text: TextListener<'a>,
            ) -> BoxFuture<'a, Result<Reply, ModelError>> {
                (**self).send(request, on_text)
            }

            fn send_with_deltas<'a>(
                &'a self,
                request: Request<'a>,
                on_delta: DeltaListener<'a>,
            ) -> BoxFuture<'a, Result<Reply, ModelError>> {
                (**self).send_with_deltas(request, on_delta)
            }

            fn quirks(&self) -> Quirks {
                (**self).quirks()
            }
        }
    )*};
}

forward_model!(&M, Box<M>, Arc<M>);
