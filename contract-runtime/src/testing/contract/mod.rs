//! The contract test: does each tool's parser take what its schema promises?

mod held;
mod leaves;
mod report;
mod samples;

use serde_json::Value;

use crate::{
    schema::{Arguments, InputSchema},
    tool::{Contract, Effect},
    toolbox::Toolbox,
};
pub use report::{ContractReport, Mismatch};

/// Finds arguments that a tool's schema allows and its parser refuses. No hook or body runs.
///
/// A `deserialize_with`, a `try_from` or a hand-written `JsonSchema` can know a rule that the schema does not state.
/// The model cannot see such a rule, and constrained decoding does not keep it. The arguments come from
/// [`sample_arguments`], and are the same on every run.
#[must_use]
pub fn check_contracts<C>(toolbox: &Toolbox<C>) -> ContractReport {
    let mut report = ContractReport::new();
    toolbox.contracts().for_each(|contract| check(toolbox, contract, &mut report));
    report
}

/// [`check_contracts`] as one line of a test.
///
/// ```
/// use contract_runtime::{Toolbox, testing::assert_contracts, tool};
///
/// /// Look up an order.
/// #[tool(read)]
/// async fn find(#[schemars(regex(pattern = "^order-[0-9]+$"))] id: String) -> String {
///     id
/// }
///
/// assert_contracts(&Toolbox::<()>::builder().tool::<find>().build()?);
/// # Ok::<(), contract_runtime::BuildError>(())
/// ```
///
/// # Panics
/// With the report, unless it [passes](ContractReport::passes).
#[track_caller]
pub fn assert_contracts<C>(toolbox: &Toolbox<C>) {
    let report = check_contracts(toolbox);
    assert!(report.passes(), "{report}");
}

/// Arguments on both sides of each of a schema's rules: some valid, some not.
///
/// They cover each variant, bound, length, pattern and format, one at a time and in random mixes, and missing keys,
/// unknown keys and wrong types. The same `seed` gives the same values within one version of this library.
#[must_use]
pub fn sample_arguments(schema: &InputSchema, seed: u64) -> Vec<Value> {
    samples::derive(schema, seed).0
}

fn check<C>(toolbox: &Toolbox<C>, contract: &Contract, report: &mut ContractReport) {
    let (name, schema) = (contract.name(), contract.input_schema());
    let Some(limits) = toolbox.limits_of(name) else { return };
    let (samples, uncovered) = samples::derive(schema, 0);
    let mut any_valid = false;
    for sample in samples {
        let text = sample.to_string();
        let canonical = schema.canonical(&text, limits).ok();
        any_valid |= canonical.is_some();
        report.count(canonical.is_some());
        match (toolbox.decode_only(name, Arguments::Sent(&text)), canonical) {
            (Some(Ok(())), None) => report.accepted(name, &text),
            (Some(Err(problems)), Some(_)) => report.refused(name, &text, &problems),
            // A write runs from its canonical text, which has the defaults filled in.
            (_, Some(canonical)) if contract.effect() == Effect::Write => {
                if let Some(Err(problems)) = toolbox.decode_only(name, Arguments::Stored(&canonical)) {
                    report.refused(name, &canonical, &problems);
                }
            }
            _ => {}
        }
    }
    report.finish_tool(name, any_valid, uncovered);
}
