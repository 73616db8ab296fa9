use contract_runtime::{Toolbox, tool};

async fn owns(id: &str) -> bool {
    let id = std::rc::Rc::new(id);
    std::future::ready(()).await;
    id.is_empty()
}

/// Find an order.
#[tool(read, authorize = owns(id).await)]
async fn find(id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
