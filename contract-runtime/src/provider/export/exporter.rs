use std::collections::BTreeSet;

use serde_json::Value;

use super::{
    budget::{Spending, send_non_strict},
    dialect::{Dialect, NameRule},
    envelope,
    error::{ExportError, Fault},
    limits::{Breach, breaches},
    options::ExportOptions,
    survey::Survey,
};
use crate::{provider::name::Provider, schema::InputSchema, tool::Contract};

/// Exports the parts of one request, and gathers every fault on the way. No part is valid before `finish`.
pub(crate) struct Exporter<'a> {
    provider: Provider,
    dialect: &'static Dialect,
    spending: Spending<'a>,
    faults: Vec<Fault>,
}

impl<'a> Exporter<'a> {
    pub(crate) fn new(provider: Provider) -> Self {
        Self { provider, dialect: Dialect::of(provider), spending: Spending::default(), faults: Vec::new() }
    }

    /// Call this after [`Self::output_format`], since the tools get what that leaves of a shared limit.
    pub(crate) fn tools(
        &mut self,
        contracts: impl Iterator<Item = &'a Contract> + Clone,
        options: &ExportOptions,
    ) -> Value {
        let names: Vec<_> = contracts.clone().map(Contract::name).collect();
        self.check_options(&names, options);
        self.check_count(&names);
        let mut trimmed = Vec::new();
        for contract in contracts {
            let (schema, survey) = self.trim(contract.input_schema());
            self.check_field_names(contract.name(), &survey);
            let is_loosened = options.non_strict.contains(contract.name())
                || (options.strict_where_possible && !breaches(&survey, self.dialect).is_empty());
            if !is_loosened || !self.dialect.strict_flag {
                self.check_strict(contract.name(), &survey);
            }
            trimmed.push((contract, schema, is_loosened));
        }
        let mut over_budget = BTreeSet::new();
        if let (true, Some(budget)) = (options.strict_where_possible, &self.dialect.request_budget) {
            over_budget.extend(self.spending.fewest_to_loosen(budget));
            self.spending.tools.retain(|(name, _)| !over_budget.contains(name));
        }
        let mut tools = Vec::new();
        for (contract, schema, is_loosened) in trimmed {
            let is_strict = !is_loosened && !over_budget.contains(contract.name());
            tools.push(envelope::tool(self.provider, contract, schema, is_strict));
        }
        envelope::tool_list(self.provider, tools)
    }

    pub(crate) fn output_format(&mut self, name: &'a str, schema: &InputSchema) -> Value {
        // Some providers are sent no name. One rule for all keeps a program portable.
        if !NameRule::OUTPUT_FORMAT.allows(name) {
            let reason = format!("its name must have {}", NameRule::OUTPUT_FORMAT.in_words);
            self.faults.push(Fault::of_output(name, &reason));
        }
        let (schema, survey) = self.trim(schema);
        for Breach { reason, fix } in breaches(&survey, self.dialect) {
            self.faults.push(Fault::of_output(name, &format!("{reason}; {fix}")));
        }
        self.spending.output = Some((name, survey.unions));
        envelope::output_format(self.provider, name, &schema)
    }

    /// Gives `parts` back if the provider would take them.
    pub(crate) fn finish<T>(mut self, parts: T) -> Result<T, ExportError> {
        if let Some(budget) = &self.dialect.request_budget {
            self.faults.extend(self.spending.faults(budget));
        }
        ExportError::unless_empty(self.provider, self.faults).map(|()| parts)
    }

    fn trim(&self, schema: &InputSchema) -> (Value, Survey) {
        let trimmed = if self.dialect.recursion {
            self.dialect.trim(schema.strict().annotated())
        } else {
            self.dialect.trim(&schema.strict().annotated_without_recursion())
        };
        let survey = Survey::of(&trimmed, schema.strict().root_name(), self.dialect);
        (trimmed, survey)
    }

    fn check_options(&mut self, tools: &[&str], options: &ExportOptions) {
        let known: BTreeSet<_> = tools.iter().copied().collect();
        for unknown in options.non_strict.iter().filter(|name| !known.contains(name.as_str())) {
            let reason = "`with_non_strict` names it, but it is not in this toolbox";
            self.faults.push(Fault::of_tool(unknown, reason));
        }
    }

    fn check_count(&mut self, tools: &[&str]) {
        let limit = self.dialect.max_tools;
        let extra: Vec<_> = tools.iter().skip(limit).map(|name| (*name).to_owned()).collect();
        let message = if let Some(first) = extra.first() {
            format!(
                "there are {} tools, and the limit is {limit}, so those from `{first}` on do not fit; \
                 choose some with `Toolbox::only` or `Toolbox::filter`",
                tools.len()
            )
        } else if tools.len() < self.dialect.min_tools {
            "the toolbox is empty, and this provider refuses an empty list; send the request without tools"
                .into()
        } else {
            return;
        };
        self.faults.push(Fault { tools: extra, message });
    }

    fn check_field_names(&mut self, tool: &str, survey: &Survey) {
        let Some(rule) = self.dialect.field_names.as_ref().filter(|_| !survey.bad_names.is_empty()) else {
            return;
        };
        let paths: Vec<_> = survey.bad_names.iter().map(|path| format!("`{path}`")).collect();
        let reason = format!(
            "a field's name must have {}; rename {}, for example with `#[serde(rename = \"..\")]`",
            rule.in_words,
            paths.join(", ")
        );
        self.faults.push(Fault::of_tool(tool, &reason));
    }

    fn check_strict(&mut self, tool: &'a str, survey: &Survey) {
        let breaches = breaches(survey, self.dialect);
        // A tool that cannot be strict spends nothing, or the error would ask to loosen more tools than it must.
        if breaches.is_empty() {
            self.spending.tools.push((tool, survey.unions));
        }
        for Breach { reason, fix } in breaches {
            let reason = if self.dialect.strict_flag {
                format!("{reason}; {fix}, or {}", send_non_strict(&[tool]))
            } else {
                format!("{reason}; {fix}, or leave the tool out with `Toolbox::filter`")
            };
            self.faults.push(Fault::of_tool(tool, &reason));
        }
    }
}
