//! The pages. Askama escapes markup in all that they show, and `words` or the preview has made it visible before.

mod frame;
mod grants;
mod list;
mod problem;
mod proposal;
mod row;

pub(super) use grants::grants;
pub(super) use list::list;
pub(super) use problem::problem;
pub(super) use proposal::proposal;
