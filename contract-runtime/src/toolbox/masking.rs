//! Masks the secrets that a tool's own words repeat, before anything cuts, stores or logs those words.

use super::{entry::Entry, hooks::Hooks};
use crate::{
    schema::{Arguments, Echoes},
    tool::{
        Approved, Need, Spend, ToolError,
        handler::{Bound, BoxFuture, Finish, Hook, Scope},
    },
};

/// Wraps a tool that has secret arguments, and masks those secrets in its errors and in its `how_to_check` text.
///
/// The target, the summary and the result are left as they are, because the ledger, the approver and the model need
/// them whole. They are masked later, wherever they are printed.
pub(super) struct Masking<'a, C> {
    bound: Box<dyn Bound<'a, C> + 'a>,
    hooks: &'a Hooks<C>,
    echoes: Echoes,
}

impl<'a, C> Masking<'a, C> {
    pub(super) fn new(
        tool: &'a Entry<C>,
        bound: Box<dyn Bound<'a, C> + 'a>,
        arguments: Arguments<'_>,
    ) -> Self {
        Self {
            bound,
            hooks: &tool.hooks,
            echoes: tool.contract.input_schema().echoes(arguments, &tool.limits),
        }
    }
}

/// Replaces an error that repeats a secret by its masked text. That loses its type, so apply the mappings first.
fn masked_error(error: ToolError, echoes: &Echoes) -> ToolError {
    let text = error.to_string();
    match echoes.mask(&text) {
        masked if masked == text => error,
        masked if error.is_not_applied() => ToolError::not_applied(masked),
        masked if error.shown().is_some() => ToolError::new(masked),
        masked => masked.into(),
    }
}

/// `arguments` are those that the guard was given.
pub(super) fn guard_error<C>(tool: &Entry<C>, arguments: &str, error: ToolError) -> ToolError {
    let schema = tool.contract.input_schema();
    if !schema.has_secrets() {
        return error;
    }
    let arguments = if tool.writes() { Arguments::Stored(arguments) } else { Arguments::Sent(arguments) };
    masked_error(tool.hooks.map(error), &schema.echoes(arguments, &tool.limits))
}

fn with_masked_error<'h, T: 'h>(hook: Hook<'h, T>, echoes: &'h Echoes) -> Hook<'h, T> {
    let hook = hook?;
    Some(Box::pin(async move { hook.await.map_err(|error| masked_error(error, echoes)) }))
}

fn with_masked_text<'h>(hook: Hook<'h, String>, echoes: &'h Echoes) -> Hook<'h, String> {
    let hook = with_masked_error(hook, echoes)?;
    Some(Box::pin(async move { Ok(echoes.mask(&hook.await?)) }))
}

impl<'a, C> Bound<'a, C> for Masking<'a, C> {
    fn authorize<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, bool> {
        with_masked_error(self.bound.authorize(scope), &self.echoes)
    }

    fn validate<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, ()> {
        let (hook, hooks) = (self.bound.validate(scope)?, self.hooks);
        let mapped = async move { hook.await.map_err(|error| hooks.map(error)) };
        with_masked_error(Some(Box::pin(mapped)), &self.echoes)
    }

    fn preview<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        with_masked_error(self.bound.preview(scope), &self.echoes)
    }

    fn target<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        with_masked_error(self.bound.target(scope), &self.echoes)
    }

    fn approval<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Need> {
        with_masked_error(self.bound.approval(scope), &self.echoes)
    }

    fn quota<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Option<Spend>> {
        with_masked_error(self.bound.quota(scope), &self.echoes)
    }

    fn how_to_check<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        with_masked_text(self.bound.how_to_check(scope), &self.echoes)
    }

    fn run(self: Box<Self>, scope: Scope<'a, C>, approved: Option<&'a Approved>) -> BoxFuture<'a, Finish> {
        let Self { bound, hooks, echoes } = *self;
        let body = bound.run(scope, approved);
        Box::pin(async move {
            match body.await {
                Finish::Failed(error) => Finish::Failed(masked_error(hooks.map(error), &echoes)),
                finish => finish,
            }
        })
    }
}
