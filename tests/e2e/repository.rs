//! Repositories made by real git.

use qq_kit::Sandbox;

#[track_caller]
pub fn shell(sandbox: &Sandbox, script: &str) -> String {
    sandbox.bash(&format!("set -e; {script}")).run().exits(0).stdout.trim().into()
}

/// A sandbox whose folder is a repository on `main` with one commit.
pub fn repository() -> Sandbox {
    let sandbox = crate::sandbox();
    sandbox.write(
        "home/.gitconfig",
        "[user]\nname=qq\nemail=qq@example.com\n[init]\ndefaultBranch=main\n[protocol \"file\"]\nallow=always\n",
    );
    for (path, text) in [
        ("src/config/loader.rs", "loader v1"),
        ("src/a/mod.rs", "a"),
        ("src/b/mod.rs", "b"),
        ("docs/guide.md", "guide"),
        (".gitignore", "build/"),
    ] {
        sandbox.write(&format!("work/{path}"), format!("{text}\n"));
    }
    shell(&sandbox, "git init -q; git add .; git commit -qm first");
    sandbox
}
