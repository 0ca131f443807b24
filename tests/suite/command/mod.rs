//! The commands that ask a machine or read reports.

mod isolation;
mod reports;
