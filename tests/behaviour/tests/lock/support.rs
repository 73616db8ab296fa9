use contract_runtime::{
    DynamicTool, Toolbox,
    lock::{Change, Impact, Lock},
};
use serde_json::Value;

pub fn tool(name: &str, arguments: Value) -> DynamicTool {
    DynamicTool::read(name, "Does a thing.", arguments, |_| Box::pin(async { Ok(()) }))
}

pub fn lock(tool: DynamicTool) -> Lock {
    Lock::of(&Toolbox::builder().tools(tool).build().unwrap())
}

/// The worst impact from `old`, as read back from its text, to `new`, and the paths that have it.
pub fn worst(old: &Lock, new: &Lock) -> (Impact, String) {
    let report = old.to_string().parse::<Lock>().unwrap().compare(new);
    let impact = report.changes().iter().map(Change::impact).max().expect("no change");
    assert_eq!(report.passes(), impact != Impact::Breaking, "{report}");
    let mut paths: Vec<_> =
        report.changes().iter().filter(|c| c.impact() == impact).map(Change::path).collect();
    paths.dedup();
    (impact, paths.join(" "))
}
