use contract_runtime::{Patch, Toolbox, tool};

struct Phone;

/// Say whether a phone would change.
#[tool(read)]
async fn changes(phone: Patch<Phone>) -> bool {
    !phone.is_keep()
}

fn main() {
    let _ = Toolbox::<()>::builder().tool::<changes>().build();
}
