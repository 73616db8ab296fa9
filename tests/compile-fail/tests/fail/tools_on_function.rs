use contract_runtime::tools;

#[tools]
async fn find() {}

fn main() {}
