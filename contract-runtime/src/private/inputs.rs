use super::returns::Returns;
use crate::tool::{
    Approved, Invocation, Provides,
    handler::{BoxFuture, Finish, Scope},
};

/// All that a body or a hook is given, apart from the model's arguments.
pub struct Inputs<'a, S, C> {
    pub(super) receiver: &'a S,
    pub(super) scope: Scope<'a, C>,
    pub(super) approved: Option<&'a Approved>,
}

impl<S, C> Clone for Inputs<'_, S, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, C> Copy for Inputs<'_, S, C> {}

/// A body and its output gate, not yet polled.
pub struct Body<'a>(pub(super) BoxFuture<'a, Finish>);

impl<'a, S, C: Sync> Inputs<'a, S, C> {
    pub fn receiver(self) -> &'a S {
        self.receiver
    }

    pub fn context<T: ?Sized>(self) -> &'a T
    where
        C: Provides<T>,
    {
        self.scope.context.provide()
    }

    pub fn invocation(self) -> &'a Invocation {
        self.scope.invocation
    }

    // `call` waits for the first poll: that puts the application's `Provides` inside the panic boundary, and
    // the allocation holds the function's future once, not twice.
    #[inline]
    pub fn read<R: 'a, F>(self, returns: Returns<R>, call: impl FnOnce() -> F + Send + 'a) -> Body<'a>
    where
        F: Future<Output = R> + 'a,
        F: Send, // drop the value before the `.await`, or use a type that is `Send`
    {
        let Scope { contract, limits, .. } = self.scope;
        let finish = returns.finish;
        Body(Box::pin(async move { finish(call().await, contract, limits) }))
    }

    pub fn write<R: 'a, F>(
        self,
        returns: Returns<R>,
        call: impl FnOnce(&'a Approved) -> F + Send + 'a,
    ) -> Body<'a>
    where
        F: Future<Output = R> + 'a,
        F: Send, // drop the value before the `.await`, or use a type that is `Send`
    {
        match self.approved {
            Some(approved) => self.read(returns, move || call(approved)),
            None => Body(Box::pin(async { Finish::Failed("a write was started with no approval".into()) })),
        }
    }
}
