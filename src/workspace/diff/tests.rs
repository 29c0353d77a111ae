//! Diffs of repositories made by real git.

use super::*;
use crate::workspace::test_folder::{TestFolder, cap};

const PICTURE: &[u8] = include_bytes!("../../../tests/fixtures/pixel.png");

fn staged(folder: &TestFolder) -> String {
    folder.run("git add -A");
    Diff::Staged.read(&folder.place(), Reading::Complete, cap(1 << 20)).unwrap().text
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    blake3::Hasher::new().finalize_xof().fill(&mut bytes);
    bytes
}

#[test]
fn no_setting_or_attribute_changes_the_diff() {
    let folder = TestFolder::repository();
    folder.run("mkdir sub; seq 40 | sed 's/^9$//' > sub/a; seq 100 140 > moved; git add .; git commit -qm more");
    folder.run("sed -i.bak 's/^10$/ten/; s/^20$/twenty/' sub/a; rm sub/a.bak; git mv moved 'né w'; echo 1 >> 'né w'");
    folder.write("picture.png", PICTURE);
    folder.run("git add -A; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),module");
    let read = || Diff::Staged.read(&folder.place(), Reading::Complete, cap(1 << 20)).unwrap().text;
    let plain = read();
    assert_eq!(plain.trim(), folder.run("git -c core.quotePath=false diff --cached"));
    assert!(plain.contains("+Subproject commit") && plain.contains("rename to né w"));

    let settings = "color.ui=always diff.external=false diff.noprefix=true diff.mnemonicPrefix=true diff.context=0 \
        diff.interHunkContext=9 diff.renames=false diff.orderFile=order diff.ignoreSubmodules=all diff.submodule=log \
        diff.suppressBlankEmpty=true diff.srcPrefix=x/ core.abbrev=20 core.bigFileThreshold=1 diff.relative=true \
        diff.hide.textconv=true diff.hide.command=true submodule.module.ignore=all diff.algorithm=patience";
    folder.run(&format!("for pair in {settings}; do git config ${{pair%=*}} ${{pair#*=}}; done; echo 'sub/*' > order"));
    folder.write(".gitmodules", "[submodule \"module\"]\npath = module\nignore = all\n");
    for file in [".gitattributes", ".git/info/attributes"] {
        for attribute in ["-diff", "diff", "diff=hide", "binary"] {
            folder.write(file, format!("* {attribute}\n"));
            // git ends a label that holds a space with a tab.
            assert_eq!(read().replace("\t\n", "\n"), plain.replace("\t\n", "\n"), "{attribute} in {file}");
        }
    }
}

#[test]
fn text_is_shown_however_it_was_saved() {
    let folder = TestFolder::repository();
    folder.write("wide", utf16("one\ntwo\n"));
    folder.write("was binary", noise(500));
    folder.write("latin", b"caf\xe9 au lait\n");
    folder.run("git add .; git commit -qm more");
    folder.write("wide", utf16("one\nkey é\n"));
    folder.write("was binary", "now text\n");
    folder.write("latin", b"caf\xe8 au lait\n");
    folder.write("unmarked", &utf16("no mark\n")[2..]);
    folder.write("script", "#!/bin/sh\n\0touch x\r\n");
    let diff = staged(&folder);
    for expected in [
        "[qq: decoded from UTF-16]\n--- a/wide\n+++ b/wide\n@@ -1,2 +1,2 @@\n one\n-two\n+key é\n",
        "+++ b/was binary\n@@ -0,0 +1 @@\n+now text\n",
        "-caf\u{fffd} au lait\n+caf\u{fffd} au lait\n",
        "+no mark\n",
        "[qq: NUL bytes are left out]\n--- /dev/null\n+++ b/script\n@@ -0,0 +1,2 @@\n+#!/bin/sh\n+touch x␍\n",
    ] {
        assert!(diff.contains(expected), "{expected}\n{diff}");
    }
}

#[test]
fn a_binary_file_of_any_size_is_only_named() {
    let folder = TestFolder::repository();
    let without_nul: Vec<u8> = noise(3 << 20).into_iter().filter(|byte| *byte != 0).collect();
    folder.write("a.png", PICTURE);
    folder.write("b.bin", noise(3 << 20));
    folder.write("c.pdf", [b"%PDF-1.4\n", &without_nul[..]].concat());
    folder.write("d.img", [0; 5000]);
    folder.write("e.txt", "last\n");
    let diff = staged(&folder);
    for name in ["a.png", "b.bin", "c.pdf", "d.img"] {
        assert!(diff.contains(&format!("\nBinary files /dev/null and b/{name} differ\n")), "{name}");
    }
    assert!(diff.len() < 1000 && diff.ends_with("+last\n"));
}

#[test]
fn a_gate_gets_no_lines_that_cannot_be_read() {
    let folder = TestFolder::repository();
    folder.write("notes", encoding_rs::SHIFT_JIS.encode("パスワードは秘密です\n").0);
    folder.run("git add .");
    let error = Diff::Staged.read(&folder.place(), Reading::Complete, cap(1000)).unwrap_err();
    assert_eq!(error.message, "cannot judge the changes to notes: they are not UTF-8");
    assert!(Diff::Staged.read(&folder.place(), Reading::Tidy, cap(1000)).unwrap().had_bad_bytes);
}

#[test]
fn the_limit_is_exact() {
    for content in ["seq 50000", "seq 50000 | tr -d '\\n'"] {
        let folder = TestFolder::repository();
        folder.run(&format!("{content} > big"));
        let size = staged(&folder).len();
        let read = |max_bytes| Diff::Staged.read(&folder.place(), Reading::Tidy, cap(max_bytes)).map(|read| read.text);
        assert!(read(size).is_ok());
        for max_bytes in [size - 1, 10] {
            assert!(read(max_bytes).unwrap_err().message.starts_with("the diff is too large"));
        }
    }
}

#[test]
fn a_branch_is_compared_with_the_main_branch_of_origin() {
    let folder = TestFolder::repository();
    folder.run("git switch -qc topic; echo theirs > a; git add .; git commit -qm Theirs; git tag origin/main main");
    folder.run("git update-ref refs/remotes/origin/main HEAD; echo mine > b; git add .; git commit -qm Miné");
    folder.run("git config i18n.logOutputEncoding latin1");
    let diff = Diff::Branch.read(&folder.place(), Reading::Tidy, cap(1000)).unwrap().text;
    assert!(diff.starts_with("Commits since origin/main:\n- Miné\n") && diff.contains("+mine"), "{diff}");
    assert!(!diff.contains("heirs"));
}
