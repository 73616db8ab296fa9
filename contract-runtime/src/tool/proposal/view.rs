//! A proposal as JSON for an application's own screen, and as `Debug`. Both mask its secrets.

use std::fmt;

use serde::{Serialize, Serializer, ser::SerializeStruct};
use serde_json::{Value, json, value::RawValue};

use super::{facts::Proposal, time::rfc3339};
use crate::tool::rules::{Need, Spend};

/// An object with a member for each of its methods that a screen needs. Times are RFC 3339 text in UTC.
///
/// The arguments are there as the preview's `fields`. It holds no token and no [`Secret`](crate::Secret).
///
/// `need` is `{"people": 2}` or `{"allowance": [..]}`. That list, like `ceiling`, has an object for each quota, with
/// its `name`, `most` and `window_seconds`, and the `amount` that this write spends.
impl Serialize for Proposal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let echoes = self.0.background.secrets.echoes(self.arguments());
        let masked = |text| echoes.mask(text);
        let mut parts = self.result_parts().to_vec();
        for part in &mut parts {
            part.mask(&echoes);
        }
        // A result that is no JSON once it is masked is left out.
        let result = self.result().map(masked);
        let result = result.as_deref().and_then(|json| serde_json::from_str::<&RawValue>(json).ok());
        let amendment = self.amendment().map(|it| json!({"replaces": it.replaces(), "by": it.by()}));
        let need = match self.need() {
            Need::People(people) => json!({"people": people}),
            Need::Allowance(spend) => json!({"allowance": spend_view(spend)}),
        };

        let mut view = serializer.serialize_struct("Proposal", 27)?;
        view.serialize_field("id", &self.id())?;
        view.serialize_field("digest", &self.digest())?;
        view.serialize_field("state", &self.state())?;
        view.serialize_field("verified", &self.is_verified())?;
        view.serialize_field("principal", self.principal())?;
        view.serialize_field("tool", self.tool())?;
        view.serialize_field("version", self.version())?;
        view.serialize_field("target", &masked(self.target()))?;
        view.serialize_field("preview", self.preview())?;
        view.serialize_field("need", &need)?;
        view.serialize_field("ceiling", &self.ceiling().map(spend_view))?;
        view.serialize_field("why_asked", &self.why_asked())?;
        view.serialize_field("trusted_history", &self.has_trusted_history())?;
        view.serialize_field("untrusted_from", &self.untrusted_from())?;
        view.serialize_field("references", self.references())?;
        view.serialize_field("repeat_of", &self.repeat_of())?;
        view.serialize_field("amendment", &amendment)?;
        view.serialize_field("successor", &self.successor())?;
        view.serialize_field("agreed", self.agreed())?;
        view.serialize_field("approver", &self.approver())?;
        view.serialize_field("reason", &self.reason())?;
        view.serialize_field("result", &result)?;
        view.serialize_field("result_parts", &parts)?;
        view.serialize_field("how_to_check", &self.how_to_check())?;
        view.serialize_field("created_at", &rfc3339(self.created_at()))?;
        view.serialize_field("changed_at", &rfc3339(self.changed_at()))?;
        view.serialize_field("expires_at", &self.expires_at().map(rfc3339))?;
        view.end()
    }
}

fn spend_view(spend: &Spend) -> Value {
    let mut quotas = Vec::new();
    for (quota, amount) in spend.amounts() {
        let seconds = quota.window().as_secs_f64();
        quotas.push(
            json!({"name": quota.name(), "most": quota.most(), "window_seconds": seconds, "amount": amount}),
        );
    }
    quotas.into()
}

impl fmt::Debug for Proposal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.background.secrets.is_empty() {
            return f.debug_tuple("Proposal").field(&self.0).finish();
        }
        f.debug_struct("Proposal")
            .field("id", &self.id())
            .field("state", &self.state())
            .field("principal", self.principal())
            .field("preview", self.preview())
            .finish_non_exhaustive()
    }
}
