//! What the probes rely on and serde does not promise: the names of its private types, and its wording.
//!
//! A release that changed one would switch a check off in silence, so each has a test that decodes a real type.

use std::any::type_name;

use crate::schema::{
    decode::{Cause, Objection},
    document::facts::Recipient,
};

/// What serde handed a value to, by the name of that type.
pub(super) fn recipient_named(name: &str) -> Recipient {
    if name.split('<').next() == type_name::<Option<()>>().split('<').next() {
        Recipient::Option
    } else if name.contains("::__DeserializeWith") {
        Recipient::Function
    } else if name.starts_with("serde") && name.contains("::Content") {
        Recipient::Buffer
    } else {
        Recipient::OtherType
    }
}

/// Beside `flatten`, `deny_unknown_fields` words its own error.
pub(super) fn is_unknown_field(objection: &Objection, name: &str) -> bool {
    match &objection.cause {
        Cause::UnknownField(field) => field == name,
        _ => objection.message == format!("unknown field `{name}`"),
    }
}

/// An enum was given an object that lacks only the name of its variant.
pub(super) fn lacks_variant(objection: &Objection) -> bool {
    objection.cause == Cause::UnwantedObject && objection.message.contains("map with a single key")
}

/// serde's buffer has no room for a 128-bit integer.
pub(super) fn is_too_wide(objection: &Objection) -> bool {
    objection.message.contains("128 is not supported")
}

/// An untagged enum says no more than this.
pub(super) fn fits_no_variant(objection: &Objection) -> bool {
    objection.message.contains("did not match any variant")
}

/// The message, less the position that `serde_json` adds where a type reads JSON itself.
pub(super) fn without_position(objection: &Objection) -> &str {
    objection.message.split(" at line ").next().unwrap_or_default()
}

#[cfg(test)]
#[expect(dead_code, reason = "these types are decoded and dropped")]
mod tests {
    use serde::{Deserialize, de::DeserializeOwned};

    use super::*;
    use crate::schema::{decode::made_up, probe::trial::Trial};

    const CHANGED: &str = "serde has changed something that the probes rely on; update this file";

    #[derive(Deserialize)]
    struct One<T> {
        v: T,
    }

    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Flat<T> {
        #[serde(flatten)]
        inner: T,
    }

    #[derive(Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged<T> {
        Holds(T),
    }

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Number(u8),
    }

    #[derive(Deserialize)]
    enum Plain {
        Up,
    }

    fn trial<T: DeserializeOwned>(text: &str) -> Trial {
        Trial::run(|text| made_up::<T>(text).map(drop), text).unwrap()
    }

    fn refusal<T: DeserializeOwned>(text: &str) -> Objection {
        trial::<T>(text).refusal.expect(CHANGED)
    }

    fn recipient<T: DeserializeOwned>() -> Recipient {
        recipient_named(trial::<T>(r#"{"v":?}"#).recipient.expect(CHANGED))
    }

    #[test]
    fn serde_keeps_the_names_of_its_private_types() {
        #[derive(Deserialize)]
        struct With {
            #[serde(deserialize_with = "u8::deserialize")]
            v: u8,
        }
        assert_eq!(recipient::<With>(), Recipient::Function, "{CHANGED}");
        assert_eq!(recipient::<Flat<One<u8>>>(), Recipient::Buffer, "{CHANGED}");
        assert_eq!(recipient::<Tagged<One<u8>>>(), Recipient::Buffer, "{CHANGED}");
        assert_eq!(recipient::<Untagged>(), Recipient::Buffer, "{CHANGED}");
        assert_eq!(recipient::<One<Option<u8>>>(), Recipient::Option, "{CHANGED}");
        assert_eq!(recipient::<One<Vec<Option<u8>>>>(), Recipient::OtherType, "{CHANGED}");
    }

    #[test]
    fn serde_keeps_its_wording() {
        assert!(is_unknown_field(&refusal::<Flat<One<u8>>>(r#"{"v":1,"w":1}"#), "w"), "{CHANGED}");
        assert!(lacks_variant(&refusal::<Tagged<Plain>>(r#"{"kind":"Holds"}"#)), "{CHANGED}");
        assert!(is_too_wide(&refusal::<Flat<One<u128>>>(r#"{"v":1}"#)), "{CHANGED}");
        assert!(is_too_wide(&refusal::<Flat<One<i128>>>(r#"{"v":1}"#)), "{CHANGED}");
        assert!(fits_no_variant(&refusal::<Untagged>("true")), "{CHANGED}");

        let [near, far] = ["?", "  ?"].map(|text| Objection {
            cause: Cause::Other,
            message: serde_json::from_str::<u8>(text).unwrap_err().to_string(),
        });
        assert!(near != far && without_position(&near) == without_position(&far), "{CHANGED}");
    }

    #[test]
    fn serde_reports_through_the_methods_that_give_a_cause() {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Closed {}

        assert_eq!(refusal::<Flat<One<u8>>>("{}").cause, Cause::MissingField("v"), "{CHANGED}");
        assert_eq!(refusal::<Closed>(r#"{"v":1}"#).cause, Cause::UnknownField("v".into()), "{CHANGED}");
        assert_eq!(refusal::<Plain>(r#""Down""#).cause, Cause::UnknownVariant("Down".into()), "{CHANGED}");
        assert_eq!(
            refusal::<Tagged<String>>(r#"{"kind":"Holds"}"#).cause,
            Cause::UnwantedObject,
            "{CHANGED}"
        );
        assert!(trial::<One<u8>>(r#"{"v":1,"w":?}"#).log.skipped, "{CHANGED}");
    }
}
