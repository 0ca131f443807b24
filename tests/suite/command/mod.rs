//! The commands that ask a machine or read reports.

mod help;
mod isolation;
mod reports;
