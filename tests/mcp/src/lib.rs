//! Tools of every kind, over a bank that counts what really happened.

mod bank;
mod conformance;
mod scripted;
mod shapes;

pub use bank::{Bank, Receipt, User};
use contract_runtime::{Approvals, Toolbox, ToolboxBuilder, marker::WithApprovals};
pub use scripted::{Answer, Script, Scripted};

/// Every tool of the fixture.
pub fn tools(approvals: Approvals) -> ToolboxBuilder<User, WithApprovals> {
    let builder = Toolbox::builder().approvals(approvals);
    conformance::add_to(shapes::add_to(bank::add_to(builder)))
}
