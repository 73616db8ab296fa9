//! What both examples share: two tools, a person at the terminal who decides on writes, and the settings.

mod desk;
mod settings;
mod tools;

pub use desk::Desk;
pub use settings::Settings;
