use contract_runtime::{Toolbox, tool};

/// Find an order.
#[tool(read)]
async fn find() -> u32 {
    let count = std::rc::Rc::new(1);
    std::future::ready(()).await;
    *count
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
