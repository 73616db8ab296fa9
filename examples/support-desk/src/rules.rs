//! The tools that `--rules` adds: store credit under a finance team's rules.

use std::time::Duration;

use contract_runtime::{Approvals, Approved, BuildError, Need, Quota, Secret, ToolError, Toolbox, tool};
use schemars::JsonSchema;
use serde::Serialize;

use crate::tools::{self, Session, stored_in};

const DAY: Duration = Duration::from_hours(24);

/// The tools of [`tools::toolbox`], and these.
///
/// # Errors
/// When a tool's schema cannot be enforced, or the ledger cannot keep rules.
pub fn toolbox(approvals: Approvals) -> Result<Toolbox<Session>, BuildError> {
    let credit = Toolbox::builder()
        .approvals(approvals.clone())
        .tool::<get_credit>()
        .tool::<give_credit>()
        .tool::<set_payout_account>()
        .build()?;
    tools::toolbox(approvals)?.merge(&credit)
}

/// The customer's store credit.
#[derive(Serialize, JsonSchema)]
struct Credit {
    balance_cents: u64,
}

// A number holds nobody's words, so this is `trusted`. An order is not, since it holds the courier's note.
/// Look up the customer's store credit.
#[tool(read, trusted, title = "Store credit")]
async fn get_credit(#[context] session: &Session) -> Result<Credit, ToolError> {
    Ok(Credit { balance_cents: session.shop.credit(&session.user).await? })
}

// The quotas take their names from the session. A name that the model could spell anew would be no limit.
/// Give the customer store credit, as a gesture of goodwill.
#[tool(
    write,
    trusted,
    title = "Give store credit",
    preview = format!("Give {} {cents} cents of store credit", session.user),
    approval = match *cents {
        ..=1_000 => Need::Allowance(Quota::new(format!("goodwill to {}", session.user), 2_000, DAY).spend(*cents)),
        1_001..=10_000 => Need::People(1),
        _ => Need::People(2),
    },
    quota = Quota::new(format!("credit to {}", session.user), 50_000, DAY).spend(*cents),
    how_to_check = stored_in("credits"),
)]
async fn give_credit(
    #[context] session: &Session,
    approved: &Approved,
    #[schemars(range(min = 1))] cents: u32,
) -> Result<Credit, ToolError> {
    let Session { user, shop } = session;
    shop.give_credit(user, cents, approved.idempotency_key()).await?;
    Ok(Credit { balance_cents: shop.credit(user).await? })
}

/// Change the bank account that the customer is paid to.
#[tool(
    write,
    trusted,
    title = "Change the payout account",
    preview = format!("Change the payout account of {}", session.user),
    approval = Need::People(2),
    how_to_check = stored_in("payout_accounts"),
)]
async fn set_payout_account(
    #[context] session: &Session,
    approved: &Approved,
    /// The IBAN, without spaces.
    #[schemars(regex(pattern = "^[A-Z]{2}[0-9]{2}[A-Z0-9]{11,30}$"))]
    iban: Secret<String>,
) -> Result<(), ToolError> {
    Ok(session.shop.set_payout_account(&session.user, iban.expose(), approved.idempotency_key()).await?)
}
