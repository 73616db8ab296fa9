use super::error::LedgerError;

pub(crate) fn random<const N: usize>() -> Result<[u8; N], LedgerError> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| LedgerError::new(format!("no random numbers: {error}")))?;
    Ok(bytes)
}
