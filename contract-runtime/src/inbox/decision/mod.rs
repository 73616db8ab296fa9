//! What a person asks the inbox to do.

mod arguments;
mod carry_out;
mod repeat;
mod request;

pub(super) use arguments::{Editable, editable};
pub(super) use carry_out::{Done, carry_out, revoke_grant};
pub(super) use request::{Act, Decision, Form};
