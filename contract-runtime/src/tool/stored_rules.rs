//! Rules as a ledger stores them. The public types have no serde form, so that they can grow while this one stays.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::rules::{Need, Quota, Rules, Share, Spend};

#[derive(Serialize, Deserialize)]
struct StoredRules {
    need: StoredNeed,
    ceiling: Option<StoredSpend>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredNeed {
    People(u32),
    Allowance(StoredSpend),
}

type StoredSpend = Vec<StoredShare>;

#[derive(Serialize, Deserialize)]
struct StoredShare {
    #[serde(with = "StoredQuota")]
    quota: Quota,
    amount: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Quota")]
struct StoredQuota {
    name: String,
    most: u64,
    window_micros: u64,
    despite_untrusted: bool,
    repeats_are_harmless: bool,
}

fn store(spend: &Spend) -> StoredSpend {
    spend.0.iter().map(|share| StoredShare { quota: share.quota.clone(), amount: share.amount }).collect()
}

fn load(stored: StoredSpend) -> Spend {
    Spend(stored.into_iter().map(|StoredShare { quota, amount }| Share { quota, amount }).collect())
}

impl Spend {
    pub(crate) fn serialize_stored<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        store(self).serialize(serializer)
    }

    pub(crate) fn deserialize_stored<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        StoredSpend::deserialize(deserializer).map(load)
    }
}

impl Serialize for Rules {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let need = match &self.need {
            Need::People(people) => StoredNeed::People(*people),
            Need::Allowance(spend) => StoredNeed::Allowance(store(spend)),
        };
        StoredRules { need, ceiling: self.ceiling.as_ref().map(store) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Rules {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = StoredRules::deserialize(deserializer)?;
        let need = match stored.need {
            StoredNeed::People(people) => Need::People(people),
            StoredNeed::Allowance(spend) => Need::Allowance(load(spend)),
        };
        Ok(Self { need, ceiling: stored.ceiling.map(load) })
    }
}
