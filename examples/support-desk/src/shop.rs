//! The shop that the tools act on. It knows nothing of models or approvals.

use std::{path::Path, sync::Arc, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sqlx::{
    ConnectOptions, SqliteConnection, SqlitePool,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions},
};
use tokio::sync::Mutex;

/// Where an order is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
#[expect(missing_docs, reason = "the names say it all, and comments would be sent to the model")]
pub enum Status {
    Processing,
    Shipped,
    Delivered,
    Cancelled,
}

/// What a ticket is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Topic {
    /// Charges, invoices and refunds.
    Billing,
    /// The site, the app or signing in.
    Technical,
    /// Anything else, or not clear.
    Unknown,
}

/// An order, as its customer may see it.
#[derive(Debug, Clone, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Order {
    /// The id on the receipt.
    pub order_id: String,
    /// Where it is.
    pub status: Status,
    /// What has not been refunded.
    pub refundable_cents: u32,
    /// The courier's note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A refund that was paid.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema, sqlx::FromRow)]
pub struct Refund {
    /// The order that it was paid on.
    pub order_id: String,
    /// The amount paid back.
    #[sqlx(rename = "amount_cents")]
    pub refunded_cents: u32,
}

/// Orders, refunds, tickets and store credit in SQLite.
#[derive(Debug, Clone)]
pub struct Shop {
    pool: SqlitePool,
    /// A database in memory ends with its last connection, and the pool may close all of its own.
    _keeper: Option<Arc<Mutex<SqliteConnection>>>,
}

#[expect(clippy::missing_errors_doc, reason = "every method fails only when the database does")]
impl Shop {
    /// Opens the shop in `file`, and stocks it on first use.
    pub async fn open(file: &Path) -> sqlx::Result<Self> {
        let options = SqliteConnectOptions::new().filename(file).create_if_missing(true);
        Self::stocked(options.busy_timeout(Duration::from_secs(30)), None).await
    }

    /// A freshly stocked shop in memory.
    pub async fn scratch() -> sqlx::Result<Self> {
        let options: SqliteConnectOptions = "sqlite::memory:".parse()?;
        let keeper = Arc::new(Mutex::new(options.connect().await?));
        Self::stocked(options, Some(keeper)).await
    }

    async fn stocked(
        options: SqliteConnectOptions,
        keeper: Option<Arc<Mutex<SqliteConnection>>>,
    ) -> sqlx::Result<Self> {
        let pool = SqlitePoolOptions::new().max_connections(1).connect_with(options).await?;
        let mut transaction = pool.begin_with("begin immediate").await?;
        sqlx::raw_sql(include_str!("shop.sql")).execute(&mut *transaction).await?;
        transaction.commit().await?;
        Ok(Self { pool, _keeper: keeper })
    }

    /// Whether the order exists and is this customer's.
    pub async fn owns(&self, customer: &str, order_id: &str) -> sqlx::Result<bool> {
        let query = sqlx::query_scalar("select exists (select 1 from orders where id = ? and customer = ?)");
        query.bind(order_id).bind(customer).fetch_one(&self.pool).await
    }

    /// One order, which must exist.
    pub async fn order(&self, order_id: &str) -> sqlx::Result<Order> {
        sqlx::query_as("select * from order_summaries where order_id = ?")
            .bind(order_id)
            .fetch_one(&self.pool)
            .await
    }

    /// A customer's orders, or only those in `status`.
    pub async fn orders(&self, customer: &str, status: Option<Status>) -> sqlx::Result<Vec<Order>> {
        let sql = "select * from order_summaries where customer = ? and status = coalesce(?, status) order by order_id";
        sqlx::query_as(sql).bind(customer).bind(status).fetch_all(&self.pool).await
    }

    /// Pays a refund once for each `idempotency_key`. `None` means that too little is left, and nothing was paid.
    pub async fn refund(
        &self,
        order_id: &str,
        amount_cents: u32,
        idempotency_key: &str,
    ) -> sqlx::Result<Option<Refund>> {
        let sql = "insert or ignore into refunds
                   select ?1, order_id, ?3 from order_summaries where order_id = ?2 and refundable_cents >= ?3";
        sqlx::query(sql).bind(idempotency_key).bind(order_id).bind(amount_cents).execute(&self.pool).await?;
        let paid = sqlx::query_as("select * from refunds where idempotency_key = ?");
        paid.bind(idempotency_key).fetch_optional(&self.pool).await
    }

    /// Every refund, oldest first.
    pub async fn refunds(&self) -> sqlx::Result<Vec<Refund>> {
        sqlx::query_as("select * from refunds order by rowid").fetch_all(&self.pool).await
    }

    /// Cancels an order that has not left. `false` means that it has, and nothing changed.
    pub async fn cancel(&self, order_id: &str) -> sqlx::Result<bool> {
        let sql = "update orders set status = 'cancelled' where id = ? and status = 'processing'";
        Ok(sqlx::query(sql).bind(order_id).execute(&self.pool).await?.rows_affected() == 1)
    }

    /// Opens a ticket once for each `idempotency_key`, and gives its number.
    pub async fn open_ticket(
        &self,
        customer: &str,
        topic: Topic,
        order_ids: &[String],
        message: &str,
        idempotency_key: &str,
    ) -> sqlx::Result<u32> {
        let sql = "insert or ignore into tickets values (null, ?, ?, ?, ?, ?)";
        let insert = sqlx::query(sql).bind(idempotency_key).bind(customer).bind(topic);
        insert.bind(order_ids.join(" ")).bind(message).execute(&self.pool).await?;
        let number = sqlx::query_scalar("select id from tickets where idempotency_key = ?");
        number.bind(idempotency_key).fetch_one(&self.pool).await
    }

    /// Adds store credit once for each `idempotency_key`.
    pub async fn give_credit(
        &self,
        customer: &str,
        amount_cents: u32,
        idempotency_key: &str,
    ) -> sqlx::Result<()> {
        let insert = sqlx::query("insert or ignore into credits values (?, ?, ?)");
        insert.bind(idempotency_key).bind(customer).bind(amount_cents).execute(&self.pool).await?;
        Ok(())
    }

    /// A customer's store credit, in cents.
    pub async fn credit(&self, customer: &str) -> sqlx::Result<u64> {
        let query =
            sqlx::query_scalar("select coalesce(sum(amount_cents), 0) from credits where customer = ?");
        query.bind(customer).fetch_one(&self.pool).await
    }

    /// Records the bank account that a customer is paid to. The latest one counts.
    pub async fn set_payout_account(
        &self,
        customer: &str,
        iban: &str,
        idempotency_key: &str,
    ) -> sqlx::Result<()> {
        let insert = sqlx::query("insert or ignore into payout_accounts values (?, ?, ?)");
        insert.bind(idempotency_key).bind(customer).bind(iban).execute(&self.pool).await?;
        Ok(())
    }

    /// Sets the courier's note on an order: text from outside, which reaches the model in results.
    pub async fn set_note(&self, order_id: &str, note: &str) -> sqlx::Result<()> {
        sqlx::query("update orders set note = ? where id = ?")
            .bind(note)
            .bind(order_id)
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}
