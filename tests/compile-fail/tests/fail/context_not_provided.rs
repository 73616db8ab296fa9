use contract_runtime::{Toolbox, tool};

struct Session(u32);

/// Find an order.
#[tool(read)]
async fn find(#[context] session: &Session) -> u32 {
    session.0
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
