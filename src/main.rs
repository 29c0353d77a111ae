fn main() -> std::process::ExitCode {
    qq::run().into()
}
