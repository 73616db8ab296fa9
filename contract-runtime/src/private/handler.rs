//! The one implementation of the gates' traits that every annotated function shares.

use std::sync::Arc;

use super::{
    arguments::Decoder,
    hook::HookFn,
    inputs::{Body, Inputs},
};
use crate::{
    schema::{Arguments, Limits, Problems},
    tool::{
        Approved, Contract, Need, Spend,
        handler::{Bound, BoxFuture, Finish, Handler, Hook, Scope},
    },
};

pub(super) type BodyFn<S, C, A> = for<'a> fn(Inputs<'a, S, C>, A) -> Body<'a>;

/// What the macro generated for one function.
pub(super) struct Code<S, C, A> {
    pub(super) decoder: Decoder<A>,
    pub(super) body: BodyFn<S, C, A>,
    pub(super) authorize: Option<HookFn<S, C, A, bool>>,
    pub(super) validate: Option<HookFn<S, C, A, ()>>,
    pub(super) preview: Option<HookFn<S, C, A, String>>,
    pub(super) target: Option<HookFn<S, C, A, String>>,
    pub(super) approval: Option<HookFn<S, C, A, Need>>,
    pub(super) quota: Option<HookFn<S, C, A, Option<Spend>>>,
    pub(super) how_to_check: Option<HookFn<S, C, A, String>>,
}

pub(super) struct Annotated<S, C, A> {
    pub(super) receiver: Arc<S>,
    pub(super) code: Code<S, C, A>,
}

impl<S, C, A> Annotated<S, C, A> {
    fn parse(&self, arguments: Arguments<'_>, contract: &Contract, limits: &Limits) -> Result<A, Problems> {
        (self.code.decoder.parse)(contract.input_schema(), arguments, limits)
    }

    fn start<'a>(
        &'a self,
        arguments: A,
        scope: Scope<'a, C>,
        approved: Option<&'a Approved>,
    ) -> BoxFuture<'a, Finish> {
        (self.code.body)(Inputs { receiver: &self.receiver, scope, approved }, arguments).0
    }
}

impl<S: Send + Sync, C, A: Send> Handler<C> for Annotated<S, C, A> {
    fn bind<'a>(
        &'a self,
        arguments: Arguments<'_>,
        contract: &Contract,
        limits: &Limits,
    ) -> Result<Box<dyn Bound<'a, C> + 'a>, Problems> {
        Ok(Box::new(WithArguments { tool: self, arguments: self.parse(arguments, contract, limits)? }))
    }

    fn start_unhooked<'a>(
        &'a self,
        arguments: &str,
        scope: Scope<'a, C>,
    ) -> Option<Result<BoxFuture<'a, Finish>, Problems>> {
        let arguments = Arguments::Sent(arguments);
        (self.code.authorize.is_none() && self.code.validate.is_none())
            .then(|| Ok(self.start(self.parse(arguments, scope.contract, scope.limits)?, scope, None)))
    }
}

struct WithArguments<'a, S, C, A> {
    tool: &'a Annotated<S, C, A>,
    arguments: A,
}

impl<S, C, A> WithArguments<'_, S, C, A> {
    fn ask<'h, T>(&'h self, hook: Option<HookFn<S, C, A, T>>, scope: Scope<'h, C>) -> Hook<'h, T> {
        hook.map(|hook| {
            hook(Inputs { receiver: &self.tool.receiver, scope, approved: None }, &self.arguments)
        })
    }
}

impl<'a, S: Send + Sync, C, A: Send> Bound<'a, C> for WithArguments<'a, S, C, A> {
    fn authorize<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, bool> {
        self.ask(self.tool.code.authorize, scope)
    }

    fn validate<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, ()> {
        self.ask(self.tool.code.validate, scope)
    }

    fn preview<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        self.ask(self.tool.code.preview, scope)
    }

    fn target<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        self.ask(self.tool.code.target, scope)
    }

    fn approval<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Need> {
        self.ask(self.tool.code.approval, scope)
    }

    fn quota<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Option<Spend>> {
        self.ask(self.tool.code.quota, scope)
    }

    fn how_to_check<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        self.ask(self.tool.code.how_to_check, scope)
    }

    fn run(self: Box<Self>, scope: Scope<'a, C>, approved: Option<&'a Approved>) -> BoxFuture<'a, Finish> {
        self.tool.start(self.arguments, scope, approved)
    }
}
