//! The loop. Start at `rounds`, which asks the model (`ask`, `request`), judges its reply (`judge`), answers its
//! calls (`turn`), and pauses and goes on around writes (`pause`). `state` has what they all work on.

mod ask;
mod events;
mod judge;
mod meter;
mod pause;
mod request;
mod results;
mod rounds;
mod state;
mod turn;
mod watch;

pub(super) use state::{Driver, Plan};
