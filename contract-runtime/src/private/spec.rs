use std::{sync::Arc, time::Duration};

use super::{
    arguments::Decoder,
    description,
    handler::{Annotated, BodyFn, Code},
    hook::HookFn,
    returns::{Returns, SchemaFn},
};
use crate::{
    schema::{renewal::Renewal, strict::Compare},
    tool::{Declaration, Definition, Effect, Need, Spend},
};

/// A value whose methods can be tools.
#[diagnostic::on_unimplemented(
    message = "the methods of `{Self}` cannot be tools",
    label = "it must be `Send + Sync + 'static`, since calls share it between threads",
    note = "use `Arc` in place of `Rc`, and `Mutex` in place of `Cell` or `RefCell`"
)]
pub trait Receiver: Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<S: Send + Sync + 'static> Receiver for S {}

/// One annotated function, as data. Each option of the attribute is the method of that name.
///
/// `S` is the type of `self`, or `()` for a free function. `C` is the context, and `A` the model's arguments.
pub struct Spec<S, C, A> {
    declared: Declaration,
    output: SchemaFn,
    /// Only a write has it.
    compare: Option<Compare<A>>,
    adapts: bool,
    code: Code<S, C, A>,
}

impl<S, C, A> Spec<S, C, A> {
    pub fn new<R>(
        name: &str,
        docs: &[&str],
        decoder: Decoder<A>,
        returns: Returns<R>,
        body: BodyFn<S, C, A>,
    ) -> Self {
        let declared = Declaration::new(name.to_owned(), description::from_docs(docs), Effect::Read);
        let code = Code {
            decoder,
            body,
            authorize: None,
            validate: None,
            preview: None,
            target: None,
            approval: None,
            quota: None,
            how_to_check: None,
        };
        Self { declared, output: returns.schema, compare: None, adapts: false, code }
    }

    pub fn write(mut self, compare: Compare<A>) -> Self {
        self.compare = Some(compare);
        self.declared.effect = Effect::Write;
        self
    }

    pub fn adapt(mut self) -> Self {
        self.adapts = true;
        self
    }

    pub fn trusted(mut self) -> Self {
        self.declared.trusted = true;
        self
    }

    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.declared.name = name.into();
        self
    }

    pub fn description(mut self, description: impl Into<String>) -> Self {
        self.declared.description = description.into();
        self
    }

    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.declared.title = Some(title.into());
        self
    }

    pub fn version(mut self, version: &str) -> Self {
        self.declared.version = Some(version.to_owned());
        self
    }

    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.declared.timeout = Some(timeout);
        self
    }

    pub fn authorize(mut self, hook: HookFn<S, C, A, bool>) -> Self {
        self.code.authorize = Some(hook);
        self
    }

    pub fn validate(mut self, hook: HookFn<S, C, A, ()>) -> Self {
        self.code.validate = Some(hook);
        self
    }

    pub fn preview(mut self, hook: HookFn<S, C, A, String>) -> Self {
        self.code.preview = Some(hook);
        self
    }

    pub fn target(mut self, hook: HookFn<S, C, A, String>) -> Self {
        self.code.target = Some(hook);
        self
    }

    pub fn approval(mut self, hook: HookFn<S, C, A, Need>) -> Self {
        self.declared.has_approval_hook = true;
        self.code.approval = Some(hook);
        self
    }

    pub fn quota(mut self, hook: HookFn<S, C, A, Option<Spend>>) -> Self {
        self.declared.has_quota_hook = true;
        self.code.quota = Some(hook);
        self
    }

    pub fn how_to_check(mut self, hook: HookFn<S, C, A, String>) -> Self {
        self.code.how_to_check = Some(hook);
        self
    }

    pub fn method(self, receiver: &Arc<S>) -> Definition<C>
    where
        S: Receiver,
        C: 'static,
        A: Send + 'static,
    {
        let Self { mut declared, output, compare, adapts, code } = self;
        let (input, blank) = ((code.decoder.schema)(compare, adapts), declared.description.is_empty());
        if let (Effect::Write, Ok(built)) = (declared.effect, &input) {
            let rebuild = code.decoder.schema;
            declared.renewal =
                Renewal::of(built, code.decoder.generate, Box::new(move || rebuild(compare, adapts)));
        }
        let handler = Box::new(Annotated { receiver: Arc::clone(receiver), code });
        let mut definition = Definition::new(declared, input, output(), handler);
        if blank {
            let reason = "its description is blank; a doc comment counts only up to its first heading";
            definition.contract = Err(reason.into());
        }
        definition
    }
}

impl<C: 'static, A: Send + 'static> Spec<(), C, A> {
    pub fn function(self) -> Definition<C> {
        self.method(&Arc::new(()))
    }
}
