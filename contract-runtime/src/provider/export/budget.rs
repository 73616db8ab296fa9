//! The limits that all the strict schemas of a request share.

use std::cmp::Reverse;

use super::{dialect::RequestBudget, error::Fault};

/// The unions in each strict schema of one request.
#[derive(Default)]
pub(super) struct Spending<'a> {
    pub(super) tools: Vec<(&'a str, usize)>,
    pub(super) output: Option<(&'a str, usize)>,
}

const WHAT_COUNTS: &str = "each `Option`, field with a default and enum with data is one";

/// How many tools an error lists.
const MOST_LISTED: usize = 6;

impl<'a> Spending<'a> {
    pub(super) fn faults(&self, budget: &RequestBudget) -> Vec<Fault> {
        let (output, in_output) = self.output.unwrap_or_default();
        let mut faults = Vec::new();
        if in_output > budget.unions {
            let reason = format!(
                "it has {in_output} unions, and the limit for a request is {} ({WHAT_COUNTS}); use fewer",
                budget.unions
            );
            faults.push(Fault::of_output(output, &reason));
        }

        let tools = self.fewest_to_loosen(budget);
        if !tools.is_empty() {
            let message = format!("{}; {}", self.excess(budget), send_non_strict(&tools));
            faults.push(Fault { tools: tools.into_iter().map(String::from).collect(), message });
        }
        faults
    }

    /// The tools that do not fit when the cheapest go first. Among equals, the first registered stays strict.
    pub(super) fn fewest_to_loosen(&self, budget: &RequestBudget) -> Vec<&'a str> {
        let max_unions = budget.unions.saturating_sub(self.output.unwrap_or_default().1);
        let mut by_cost: Vec<_> = self.tools.iter().map(|(_, unions)| *unions).zip(0_usize..).collect();
        by_cost.sort_unstable();
        let (mut spent, mut loosened) = (0, Vec::new());
        for (rank, (unions, position)) in by_cost.into_iter().enumerate() {
            spent += unions;
            if rank >= budget.strict_tools || spent > max_unions {
                loosened.push(position);
            }
        }
        loosened.sort_unstable();
        loosened.into_iter().map(|position| self.tools[position].0).collect()
    }

    fn excess(&self, budget: &RequestBudget) -> String {
        let mut reasons = Vec::new();
        if self.tools.len() > budget.strict_tools {
            let (count, limit) = (self.tools.len(), budget.strict_tools);
            reasons.push(format!("the request has {count} strict tools, and the limit is {limit}"));
        }
        let tools = self.tools.iter().map(|(name, unions)| (*unions, format!("`{name}`")));
        let output = self.output.map(|(_, unions)| (unions, "the output format".into()));
        let mut spenders: Vec<_> = tools.chain(output).filter(|(unions, _)| *unions > 0).collect();
        spenders.sort_by_key(|(unions, _)| Reverse(*unions));
        let total: usize = spenders.iter().map(|(unions, _)| unions).sum();
        if total > budget.unions {
            let mut shares: Vec<_> =
                spenders.iter().map(|(unions, who)| format!("{unions} in {who}")).collect();
            if shares.len() > MOST_LISTED {
                shares.truncate(MOST_LISTED);
                shares.push(format!("and others in {} more", spenders.len() - MOST_LISTED));
            }
            reasons.push(format!(
                "the request has {total} unions, and the limit is {} ({WHAT_COUNTS}): {}",
                budget.unions,
                shares.join(", ")
            ));
        }
        reasons.join("; ")
    }
}

/// The fix for any limit of strict mode, ready to paste.
pub(super) fn send_non_strict(tools: &[&str]) -> String {
    let which = if tools.len() == 1 { "one tool".into() } else { format!("{} tools", tools.len()) };
    let by_name =
        if tools.len() > MOST_LISTED { String::new() } else { format!(" or `.with_non_strict({tools:?})`") };
    format!(
        "send {which} without the strict flag, by giving `export_with` or an agent's `export_options` the option \
         `ExportOptions::new().with_strict_where_possible()`{by_name} (calls are checked all the same)"
    )
}
