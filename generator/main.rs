//! The `capgen` command.

fn main() -> std::process::ExitCode {
    capgen::cli::main()
}
