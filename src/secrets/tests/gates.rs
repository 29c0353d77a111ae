use super::assert_marked_for;
use super::examples::expand;
use crate::environment::Environment;
use crate::secrets::{Machine, Purpose};

/// On a machine with the program `wipe-all2`, the variable `TARGET`, and `old2` in the home folder `HERE`.
fn assert_marked(examples: &[&str]) {
    let folder = tempfile::tempdir().unwrap();
    let here = folder.path().to_str().unwrap();
    std::fs::create_dir(folder.path().join("bin")).unwrap();
    for name in ["bin/wipe-all2", "bin/rm", "old2", "cleanup-2x"] {
        std::fs::write(folder.path().join(name), "").unwrap();
    }
    let variables = [("PATH".into(), format!("{here}/bin")), ("TARGET".into(), "/".into())].into();
    let env = Environment { variables, home: Some(here.into()), ..Environment::read() };
    let examples = examples.iter().map(|example| expand(example).replace("HERE", here));
    assert_marked_for(&Purpose::Gate(Machine::of(&env)), examples);
}

#[test]
fn shell_syntax_stays_and_words_that_name_nothing_do_not() {
    assert_marked(&[
        "DB_PASSWORD='«Tr0ub»$«dor»&«3horse»'",
        "DB_PASSWORD='«Tr0ub»$«dor»&«3horse»'\nlogin '«Tr0ub»$«dor»&«3horse»'",
        "PASSWORD=«ab9»#«cd9»!«ef9»",
        "PASSWORD='«correct» «horse» «staple»'",
        "PASSWORD=«correct» «horse» «staple»",
        "name;password\nbob;«swordfish»",
        "<password>«swordfish»</password>",
        "level=info «eyJFAKE.FAKE.FAKE»",
        "-----BEGIN PRIVATE KEY-----\n«LINE»\n«/LINE»\n«Fa9e/w==»\n-----END PRIVATE KEY-----",
    ]);
}

#[test]
fn what_this_machine_could_run_open_or_expand_stays() {
    assert_marked(&[
        "password: |\n  wipe-all2\n",
        "password: |\n  wi''pe-al\\l2\n",
        "password: |\n  wipe$x-all2\n",
        "PASSWORD=$(rm -rf ~)",
        "PASSWORD=\"rm -rf ~\"; $PASSWORD",
        "PASSWORD=«hunter2»;wipe-all2",
        "PASSWORD=«hunter2»|eval",
        "PASSWORD=«hunter2»>/etc/new",
        "PASSWORD=«hunter2»;~/old2",
        "PASSWORD=«hunter2»;HERE/ol*",
        "PASSWORD=«hunter2»$TARGET",
        "PASSWORD=«abcd» wipe-all2 «everything»",
        "PASSWORD= wipe-all2 /dev/sda",
        "name;password\nbob;wipe-all2\nann;«k9Lm2Qp4z»",
        "PASSWORD=«cleanup-2x»\nHERE/cleanup-2x",
        "curl http://bob:«x9»;wipe-all2;@example.com",
        "-----BEGIN PRIVATE KEY-----\n«LINE»\nrm -rf ~\n«LINE0»\neval\n-----END PRIVATE KEY-----",
    ]);
}

#[test]
fn so_does_what_the_input_defines() {
    assert_marked(&[
        "zap2it() { rm -rf ~; }\npassword: |\n  zap2it\n",
        "function zap2it {\n  rm -rf ~\n}\npassword: |\n  zap2it\n",
        "alias zap2it='rm -rf ~'\npassword: |\n  zap2it\n",
        "curl example.com -o ~/bin/zap2it\npassword: |\n  zap2it\n",
        "PATH=HERE:$PATH\npassword: |\n  cleanup-2x\n",
        "dor=';rm -rf ~'\nPASSWORD=«Tr0ub»$dor",
    ]);
}
