//! The `capgen` command, for the tests.

fn main() -> std::process::ExitCode {
    capgen::cli::main()
}
