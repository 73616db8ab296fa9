//! Writes and their approvals. Side effects are counted in a shop.

mod approver;
mod desk;
mod edited_rows;
mod failing_ledger;
mod golden;
mod hooks;
mod ledgers;
mod previews;
mod probe;
mod running;
mod side_effects;
mod situations;
mod tokens;
mod upkeep;
mod ways_in;
