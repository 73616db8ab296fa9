//! The most heap that a dispatch holds at once, beside bare `serde_json`.

use anyhow::Result;
use contract_benchmarks::{
    inputs::Measurement,
    rounds::print_heading,
    tools::{self, Arguments, bare, dispatch},
};
use contract_runtime::{Call, Toolbox};
use peak_alloc::PeakAlloc;
use tokio::runtime::{self, Runtime};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

struct Memory {
    toolbox: Toolbox,
    runtime: Runtime,
}

impl Memory {
    /// The bytes that `work` needs beyond those in use. A first run sets up what is only made once.
    fn peak<T>(&self, work: impl AsyncFn() -> Result<T>) -> Result<usize> {
        self.runtime.block_on(async {
            work().await?;
            HEAP.reset_peak_usage();
            let before = HEAP.current_usage();
            work().await?;
            Ok(HEAP.peak_usage() - before)
        })
    }
}

impl Measurement for Memory {
    fn take<A: Arguments>(&self, label: &str, text: &str) -> Result<()> {
        let call = Call::new("call_1", A::TOOL, text);
        let bare = self.peak(async || bare::<A>(text).await)?;
        let ours = self.peak(async || dispatch(&self.toolbox, &call).await)?;
        println!("| {label} | {} | {bare} | {ours} |", text.len());
        Ok(())
    }
}

fn main() -> Result<()> {
    let runtime = runtime::Builder::new_current_thread().enable_time().build()?;
    print_heading(&["Call", "Input, bytes", "Bare, bytes", "Ours, bytes"]);
    Memory { toolbox: tools::builder().build()?, runtime }.take_all()
}
