//! Writes and their approvals. Side effects are counted in a shop.

mod allowances;
mod approver;
mod around;
mod desk;
mod edited_rows;
mod failing_ledger;
mod finishing;
mod golden;
mod guarantee;
mod hooks;
mod ledgers;
mod listeners;
mod office;
mod people;
mod previews;
mod probe;
mod running;
mod screen;
mod side_effects;
mod situations;
mod tokens;
mod upkeep;
mod ways_in;
