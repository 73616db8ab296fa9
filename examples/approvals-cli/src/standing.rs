//! How a proposal stands against its rules.

use anyhow::Result;
use contract_runtime::{Approvals, Need, Proposal, Quota, Spend, approval::WhyAsked};

/// One quota that a proposal spends from, as it is now.
pub(crate) struct Standing {
    pub(crate) is_allowance: bool,
    pub(crate) quota: Quota,
    pub(crate) amount: u64,
    pub(crate) left: u64,
}

pub(crate) async fn standings(approvals: &Approvals, proposal: &Proposal) -> Result<Vec<Standing>> {
    let (asker, mut all) = (proposal.principal(), Vec::new());
    if let Need::Allowance(allowance) = proposal.need() {
        for (quota, amount) in allowance.amounts() {
            let left = approvals.allowance_left(quota, asker).await?;
            all.push(Standing { is_allowance: true, quota: quota.clone(), amount, left });
        }
    }
    for (quota, amount) in proposal.ceiling().into_iter().flat_map(Spend::amounts) {
        let left = approvals.ceiling_left(quota, asker).await?;
        all.push(Standing { is_allowance: false, quota: quota.clone(), amount, left });
    }
    Ok(all)
}

/// Whether there is more to say than that one person decides, as for any write.
pub(crate) fn has_rules(proposal: &Proposal) -> bool {
    *proposal.need() != Need::People(1)
        || proposal.ceiling().is_some()
        || proposal.why_asked() != Some(WhyAsked::NeedsPeople)
        || proposal.successor().is_some()
}
