/// A tool from a JSON Schema that is known only at run time.
#[derive(Debug)]
pub struct DynamicTool;

/// One call of a [`DynamicTool`].
#[derive(Debug)]
pub struct DynamicCall;
