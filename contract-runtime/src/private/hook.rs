//! Gives each hook's expression its type. Each bound is a trait of our own, so that its error names the hook.

use std::fmt::Display;

use super::inputs::Inputs;
use crate::tool::{Need, Spend, ToolError, handler::BoxFuture};

pub type Answer<T> = Result<T, ToolError>;

pub type HookFn<S, C, A, T> = for<'a> fn(Inputs<'a, S, C>, &'a A) -> BoxFuture<'a, Answer<T>>;

// The compiler prints the line of a bound that fails, so the comment there gives the fix.
pub fn hook<'a, T, F>(future: F) -> BoxFuture<'a, Answer<T>>
where
    F: Future<Output = Answer<T>> + 'a,
    F: Send, // drop the value before the `.await`, or use a type that is `Send`
{
    Box::pin(future)
}

#[diagnostic::on_unimplemented(
    message = "`authorize` must be a `bool`, not `{Self}`",
    label = "may this caller do this?",
    note = "a future needs `.await`, and a `Result` needs `?`"
)]
pub trait Permission {
    fn is_granted(&self) -> bool;
}

#[diagnostic::do_not_recommend]
impl Permission for bool {
    fn is_granted(&self) -> bool {
        *self
    }
}

#[expect(clippy::needless_pass_by_value, reason = "an error then points at the hook, not at a borrow of it")]
pub fn authorized(answer: impl Permission) -> Answer<bool> {
    Ok(answer.is_granted())
}

#[diagnostic::on_unimplemented(
    message = "`validate` must be a `Result<(), impl Into<ToolError>>`, not `{Self}`",
    label = "`Ok(())`, or an error that says why not",
    note = "a future needs `.await`; `Err(ToolError::new(\"..\"))` tells the model the reason"
)]
pub trait Validity {
    fn into_answer(self) -> Answer<()>;
}

#[diagnostic::do_not_recommend]
impl<E: Into<ToolError>> Validity for Result<(), E> {
    fn into_answer(self) -> Answer<()> {
        self.map_err(Into::into)
    }
}

pub fn validated<V: Validity>(answer: V) -> Answer<()> {
    answer.into_answer()
}

#[diagnostic::on_unimplemented(
    message = "`preview` and `target` must implement `Display`, and `{Self}` does not",
    label = "this becomes text",
    note = "use `format!(..)`; a future needs `.await`, and a `Result` needs `?`"
)]
pub trait Text: Display {}

#[diagnostic::do_not_recommend]
impl<T: Display + ?Sized> Text for T {}

pub fn displayed<T: Text + ?Sized>(text: &T) -> Answer<String> {
    Ok(text.to_string())
}

#[diagnostic::on_unimplemented(
    message = "`how_to_check` must implement `Display`, and `{Self}` does not",
    label = "this becomes text",
    note = "use `format!(..)`; a future needs `.await`, and a `Result` needs `?`"
)]
pub trait Advice: Display {}

#[diagnostic::do_not_recommend]
impl<T: Display + ?Sized> Advice for T {}

pub fn advised<T: Advice + ?Sized>(text: &T) -> Answer<String> {
    Ok(text.to_string())
}

#[diagnostic::on_unimplemented(
    message = "`approval` must be a `Need`, not `{Self}`",
    label = "who must sign this write?",
    note = "write `Need::People(2)`, or `Need::Allowance(Quota::new(name, most, window).spend(amount))`",
    note = "a future needs `.await`, and a `Result` needs `?`"
)]
pub trait Requirement {
    fn into_need(self) -> Need;
}

#[diagnostic::do_not_recommend]
impl Requirement for Need {
    fn into_need(self) -> Need {
        self
    }
}

pub fn needed(answer: impl Requirement) -> Answer<Need> {
    Ok(answer.into_need())
}

#[diagnostic::on_unimplemented(
    message = "`quota` must be a `Spend` or an `Option<Spend>`, not `{Self}`",
    label = "what does this write spend?",
    note = "write `Quota::new(name, most, window).spend(amount)`; `.spend(1)` counts calls",
    note = "a future needs `.await`, and a `Result` needs `?`"
)]
pub trait Ceiling: Into<Option<Spend>> {}

#[diagnostic::do_not_recommend]
impl Ceiling for Spend {}
#[diagnostic::do_not_recommend]
impl Ceiling for Option<Spend> {}

pub fn capped(answer: impl Ceiling) -> Answer<Option<Spend>> {
    Ok(answer.into())
}
