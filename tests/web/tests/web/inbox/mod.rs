mod deciding;
mod defences;
mod drafts;
mod finding;
mod foresight;
mod office;
