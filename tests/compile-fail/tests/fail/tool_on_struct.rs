use contract_runtime::tool;

#[tool(read)]
struct Find;

fn main() {}
