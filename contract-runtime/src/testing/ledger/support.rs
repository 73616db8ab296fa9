/// Bytes that no earlier run has used.
pub(super) fn fresh<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives random numbers");
    bytes
}

/// Runs each future in a task of its own.
pub(super) async fn at_once<T: Send + 'static>(
    futures: impl Iterator<Item: Future<Output = T> + Send + 'static>,
) -> Vec<T> {
    futures.collect::<tokio::task::JoinSet<T>>().join_all().await
}
