//! The argument texts, and the list of cases that use them.

use anyhow::Result;

use crate::tools::{Arguments, Basket, Delivery, Document, Listing, Order, OwnOrder, Row, SlowOrder};

/// 24 bytes.
pub const ORDER: &str = r#"{"order_id":"order-123"}"#;

/// So many rows make 33 kB.
pub const ROWS_IN_33_KB: u32 = 820;

/// Something that is measured on each case.
pub trait Measurement {
    /// Measures the tool of `A` on the argument text, and prints a row that starts with `label`.
    ///
    /// # Errors
    /// When a contender fails, or gives another result than the baseline.
    fn take<A: Arguments>(&self, label: &str, text: &str) -> Result<()>;

    /// Measures every case.
    ///
    /// # Errors
    /// As for [`take`](Self::take).
    fn take_all(&self) -> Result<()> {
        self.take::<Order>("24 B, one string", ORDER)?;
        self.take::<Basket>("250 B, a tagged enum and five rows", &basket(5)?)?;
        self.take::<Basket>("33 kB of rows", &basket(ROWS_IN_33_KB)?)?;
        self.take::<Basket>("330 kB of rows", &basket(10 * ROWS_IN_33_KB)?)?;
        self.take::<Document>("33 kB, one string with escapes", &document()?)?;
        self.take::<OwnOrder>("24 B, with an `authorize` hook", ORDER)?;
        self.take::<SlowOrder>("24 B, the tool suspends once", ORDER)?;
        self.take::<Listing>("24 B, a result of 33 kB", ORDER)
    }
}

pub(crate) fn rows(count: u32) -> Vec<Row> {
    (0..count).map(|n| Row { sku: format!("A-{n:04}"), count: 1 + n % 12, gift: n % 3 == 0 }).collect()
}

/// A basket with so many rows.
///
/// # Errors
/// Never, in practice: the basket has a JSON form.
pub fn basket(count: u32) -> serde_json::Result<String> {
    serde_json::to_string(&Basket { delivery: Delivery::Courier { city: "Rio".into() }, rows: rows(count) })
}

fn document() -> serde_json::Result<String> {
    let line = "The parcel left the café on Monday, marked \"fragile\", and came two days later.\n";
    serde_json::to_string(&Document { text: line.repeat(400) })
}
