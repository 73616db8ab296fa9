use contract_runtime::{Toolbox, tool};

#[tool(read, description = " ")]
async fn find(id: String) -> String {
    id
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<find>().build();
}
