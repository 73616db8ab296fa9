use contract_runtime::Toolbox;

#[deny(dead_code)]
mod orders {
    /// Find an order.
    #[contract_runtime::tool(read)]
    async fn find() {}
}

fn main() {
    let _ = Toolbox::<()>::builder().build();
}
