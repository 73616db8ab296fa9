//! What the ledgers' tests, their worker process and their benchmark share.
#![expect(clippy::missing_errors_doc, reason = "any error fails the test")]

mod database;
mod desk;
pub mod golden;
pub mod golden_rules;
pub mod office;
mod request;

pub use database::{Database, Direct, setting};
pub use desk::{Desk, Effects, Point, SECRET, Session, call, keys, manager};
pub use request::{Cycle, Request};

/// Makes a test on SQLite and one on PostgreSQL of each `async fn(Database) -> Result<()>`.
#[macro_export]
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn sqlite() -> anyhow::Result<()> {
                super::$name($crate::Database::sqlite()?).await
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL: tests/interop/run ledgers"]
            async fn postgres() -> anyhow::Result<()> {
                super::$name($crate::Database::postgres().await?).await
            }
        }
    )*};
}
