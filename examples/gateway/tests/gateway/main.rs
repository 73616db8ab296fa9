//! The gateway, through the real program. The interop suite puts the official servers behind it.

mod config;
mod pins;
#[cfg(unix)]
mod programs;
mod serve;
mod site;
mod writes;
