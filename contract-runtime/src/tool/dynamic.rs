use std::{fmt, marker::PhantomData, time::Duration};

use serde_json::Value;

use super::{
    Approved, Contract, Declaration, Definition, Effect, IntoOutput, Invocation, Need, Reads, Spend,
    ToolError, Tools, Writes,
    handler::{Bound, BoxFuture, Finish, Handler, Hook, Scope},
};
use crate::schema::{Arguments, InputSchema, Limits, OutputSchema, Problems, SchemaError};

type Fallible<'a, T> = BoxFuture<'a, Result<T, ToolError>>;
type HookFn<C, T> = Box<dyn for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, T> + Send + Sync>;
type BodyFn<C> =
    Box<dyn for<'a> Fn(DynamicCall<'a, C>, Option<&'a Approved>) -> BoxFuture<'a, Finish> + Send + Sync>;

/// A tool from a JSON Schema that is known only at run time. It passes the same gates as any other.
///
/// The schema is made strict in `build()`, or refused there. Register the tool with
/// [`tools`](crate::ToolboxBuilder::tools).
///
/// ```
/// use contract_runtime::{Call, DynamicTool, Toolbox};
/// use serde_json::json;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let schema = json!({"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]});
/// let greet = DynamicTool::read("greet", "Greet someone.", schema, |call| {
///     Box::pin(async move { Ok(json!({"hello": call.arguments()["name"]})) })
/// })
/// .authorize(|call| Box::pin(async move { Ok(call.arguments()["name"] != "root") }));
///
/// let toolbox = Toolbox::builder().tools(greet).build()?;
/// let outcome = toolbox.dispatch(&(), &Call::new("1", "greet", r#"{"name":"Ada"}"#)).await;
/// assert_eq!(outcome.model_text(), r#"{"hello":"Ada"}"#);
/// # Ok(()) }
/// ```
#[must_use]
pub struct DynamicTool<C = (), E = Reads> {
    declared: Declaration,
    input: Value,
    adapts: bool,
    output: Result<Option<OutputSchema>, SchemaError>,
    closures: Closures<C>,
    effect: PhantomData<E>,
}

struct Closures<C> {
    authorize: Option<HookFn<C, bool>>,
    /// The library's own part of `validate`, which no hook of the application replaces.
    precondition: Option<HookFn<C, ()>>,
    validate: Option<HookFn<C, ()>>,
    preview: Option<HookFn<C, String>>,
    target: Option<HookFn<C, String>>,
    approval: Option<HookFn<C, Need>>,
    quota: Option<HookFn<C, Option<Spend>>>,
    how_to_check: Option<HookFn<C, String>>,
    body: BodyFn<C>,
}

/// What a [`DynamicTool`]'s body and hooks are given.
pub struct DynamicCall<'a, C = ()> {
    arguments: &'a Value,
    scope: Scope<'a, C>,
}

impl<'a, C> DynamicCall<'a, C> {
    /// The checked arguments: always an object.
    #[must_use]
    pub fn arguments(&self) -> &'a Value {
        self.arguments
    }

    /// The toolbox's context.
    #[must_use]
    pub fn context(&self) -> &'a C {
        self.scope.context
    }

    /// The call's id, deadline, cancellation and progress.
    #[must_use]
    pub fn invocation(&self) -> &'a Invocation {
        self.scope.invocation
    }
}

impl<C: Sync + 'static> DynamicTool<C> {
    /// A tool that changes nothing.
    pub fn read<O: IntoOutput + 'static>(
        name: impl Into<String>,
        description: impl Into<String>,
        schema: Value,
        body: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, O> + Send + Sync + 'static,
    ) -> Self {
        let body: BodyFn<C> = Box::new(move |call, _| finish(call.scope, body(call)));
        Self::new(Declaration::new(name.into(), description.into(), Effect::Read), schema, O::schema(), body)
    }

    /// A tool that runs at most once for each approval.
    pub fn write<O: IntoOutput + 'static>(
        name: impl Into<String>,
        description: impl Into<String>,
        schema: Value,
        body: impl for<'a> Fn(DynamicCall<'a, C>, &'a Approved) -> Fallible<'a, O> + Send + Sync + 'static,
    ) -> DynamicTool<C, Writes> {
        let body: BodyFn<C> = Box::new(move |call, approved| match approved {
            Some(approved) => finish(call.scope, body(call, approved)),
            None => Box::pin(async { Finish::Failed(ToolError::not_applied("it was not approved.")) }),
        });
        DynamicTool::new(
            Declaration::new(name.into(), description.into(), Effect::Write),
            schema,
            O::schema(),
            body,
        )
    }
}

fn finish<'a, C: Sync, O: IntoOutput + 'a>(
    scope: Scope<'a, C>,
    body: Fallible<'a, O>,
) -> BoxFuture<'a, Finish> {
    Box::pin(async move {
        match body.await {
            Ok(result) => Finish::checked(result.into_output(scope.contract.output_schema(), scope.limits)),
            Err(error) => Finish::Failed(error),
        }
    })
}

impl<C, E> DynamicTool<C, E> {
    fn new(
        declared: Declaration,
        input: Value,
        output: Result<Option<OutputSchema>, SchemaError>,
        body: BodyFn<C>,
    ) -> Self {
        let closures = Closures {
            authorize: None,
            precondition: None,
            validate: None,
            preview: None,
            target: None,
            approval: None,
            quota: None,
            how_to_check: None,
            body,
        };
        Self { declared, input, adapts: false, output, closures, effect: PhantomData }
    }

    /// Translates what strict mode cannot express, where `build()` would refuse it: the model sees a strict schema,
    /// and the body and hooks get arguments that are valid under the schema as it was given.
    ///
    /// [`InputSchema::adapted_from_json`] lists the translations.
    pub fn adapt(mut self) -> Self {
        self.adapts = true;
        self
    }

    /// Promises that its results and errors hold no text that an outsider wrote, so that allowances still apply
    /// after the model has read them.
    pub fn trusted(mut self) -> Self {
        self.declared.trusted = true;
        self
    }

    /// Sets a name for people.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.declared.title = Some(title.into());
        self
    }

    /// Sets the contract's version.
    pub fn version(mut self, version: impl fmt::Display) -> Self {
        self.declared.version = Some(version.to_string());
        self
    }

    /// Sets how long a call may take. The default is 60 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.declared.timeout = Some(timeout);
        self
    }

    /// Checks structured results against `schema`, in place of the schema of the body's Rust type.
    pub fn output_schema(mut self, schema: Value) -> Self {
        self.output = OutputSchema::from_json(schema).map(Some);
        self
    }

    /// Sets the hook that asks whether this caller may touch this.
    pub fn authorize(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, bool> + Send + Sync + 'static,
    ) -> Self {
        self.closures.authorize = Some(Box::new(hook));
        self
    }

    /// Sets the hook that asks whether the call makes sense now. A shown error means `rejected`.
    pub fn validate(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, ()> + Send + Sync + 'static,
    ) -> Self {
        self.closures.validate = Some(Box::new(hook));
        self
    }
}

#[cfg(feature = "mcp-client")]
impl<C, E> DynamicTool<C, E> {
    /// Marks it as another MCP server's tool, whose output schema may be in any dialect.
    pub(crate) fn remote(
        mut self,
        output_schema: Option<&Value>,
        precondition: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, ()> + Send + Sync + 'static,
    ) -> Self {
        self.declared.is_remote = true;
        self.output = output_schema.map(OutputSchema::from_any_dialect).transpose();
        self.closures.precondition = Some(Box::new(precondition));
        self
    }
}

impl<C> DynamicTool<C, Writes> {
    /// Sets the hook that puts the effect in words for the approver.
    pub fn preview(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, String> + Send + Sync + 'static,
    ) -> Self {
        self.closures.preview = Some(Box::new(hook));
        self
    }

    /// Sets the hook that names what the write acts on. The default is the caller.
    pub fn target(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, String> + Send + Sync + 'static,
    ) -> Self {
        self.closures.target = Some(Box::new(hook));
        self
    }

    /// Sets the hook that says who must sign the write. The default is one person.
    pub fn approval(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, Need> + Send + Sync + 'static,
    ) -> Self {
        self.declared.has_approval_hook = true;
        self.closures.approval = Some(Box::new(hook));
        self
    }

    /// Sets the hook that gives a ceiling, which no approval lifts: a [`Spend`], or an `Option` of one.
    pub fn quota<S: Into<Option<Spend>> + 'static>(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, S> + Send + Sync + 'static,
    ) -> Self {
        self.declared.has_quota_hook = true;
        self.closures.quota = Some(Box::new(move |call| {
            let answer = hook(call);
            Box::pin(async { answer.await.map(Into::into) })
        }));
        self
    }

    /// Sets the hook that tells an operator how to find out whether an uncertain write happened.
    pub fn how_to_check(
        mut self,
        hook: impl for<'a> Fn(DynamicCall<'a, C>) -> Fallible<'a, String> + Send + Sync + 'static,
    ) -> Self {
        self.closures.how_to_check = Some(Box::new(hook));
        self
    }
}

impl<C: Sync + 'static, E> Tools<C> for DynamicTool<C, E> {
    type Effect = E;

    fn definitions(self) -> Vec<Definition<C>> {
        vec![Definition::new(
            self.declared,
            InputSchema::of_dynamic_tool(self.input, self.adapts),
            self.output,
            Box::new(self.closures),
        )]
    }
}

impl<C: Sync> Handler<C> for Closures<C> {
    fn bind<'a>(
        &'a self,
        arguments: Arguments<'_>,
        contract: &Contract,
        limits: &Limits,
    ) -> Result<Box<dyn Bound<'a, C> + 'a>, Problems> {
        Ok(Box::new(BoundClosures {
            closures: self,
            arguments: contract.input_schema().read(arguments, limits)?,
        }))
    }
}

struct BoundClosures<'a, C> {
    closures: &'a Closures<C>,
    arguments: Value,
}

impl<C: Sync> BoundClosures<'_, C> {
    /// The closure is called inside the future, and so inside the panic boundary.
    fn ask<'h, T>(&'h self, hook: Option<&'h HookFn<C, T>>, scope: Scope<'h, C>) -> Hook<'h, T> {
        let (hook, call) = (hook?, DynamicCall { arguments: &self.arguments, scope });
        Some(Box::pin(async move { hook(call).await }))
    }
}

impl<'a, C: Sync> Bound<'a, C> for BoundClosures<'a, C> {
    fn authorize<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, bool> {
        self.ask(self.closures.authorize.as_ref(), scope)
    }

    fn validate<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, ()> {
        let validate = self.ask(self.closures.validate.as_ref(), scope);
        match (self.ask(self.closures.precondition.as_ref(), scope), validate) {
            (Some(first), Some(second)) => Some(Box::pin(async {
                first.await?;
                second.await
            })),
            (first, second) => first.or(second),
        }
    }

    fn preview<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        self.ask(self.closures.preview.as_ref(), scope)
    }

    fn target<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        self.ask(self.closures.target.as_ref(), scope)
    }

    fn approval<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Need> {
        self.ask(self.closures.approval.as_ref(), scope)
    }

    fn quota<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, Option<Spend>> {
        self.ask(self.closures.quota.as_ref(), scope)
    }

    fn how_to_check<'h>(&'h mut self, scope: Scope<'h, C>) -> Hook<'h, String> {
        self.ask(self.closures.how_to_check.as_ref(), scope)
    }

    fn run(self: Box<Self>, scope: Scope<'a, C>, approved: Option<&'a Approved>) -> BoxFuture<'a, Finish> {
        Box::pin(async move {
            (self.closures.body)(DynamicCall { arguments: &self.arguments, scope }, approved).await
        })
    }
}

impl<C, E> fmt::Debug for DynamicTool<C, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DynamicTool").field("name", &self.declared.name).finish_non_exhaustive()
    }
}

impl<C> fmt::Debug for DynamicCall<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (schema, mut view) = (self.scope.contract.input_schema(), f.debug_struct("DynamicCall"));
        if schema.has_secrets() {
            let masked = schema.secrets().mask(&self.arguments.to_string());
            view.field("arguments", &format_args!("{masked}"));
        } else {
            view.field("arguments", self.arguments);
        }
        view.finish_non_exhaustive()
    }
}
