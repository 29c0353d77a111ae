//! Secrets as ordinary programs print them.

use super::repeat_content;
use crate::sandbox;

/// Each has the secret `swordfish`, unless another is given.
const OUTPUTS: &[(&str, Option<&str>)] = &[
    (" id | name | password\n----+------+-----------\n  1 | bob  | swordfish\n(1 row)\n", None),
    ("-[ RECORD 1 ]-------\nname     | bob\npassword | swordfish\n", None),
    ("+----+-----------+\n| id | password  |\n+----+-----------+\n|  1 | swordfish |\n+----+-----------+\n", None),
    ("| User | Password |\n|---|---|\n| bob | swordfish |\n", None),
    ("COPY public.users (id, password) FROM stdin;\n1\tswordfish\n\\.\n", None),
    ("INSERT INTO users (id, password) VALUES (1, 'hunter2'), (2, 'swordfish');\n", None),
    ("apiVersion: v1\ndata:\n  user: c3dvcmRmaXNo\nkind: Secret\n", Some("c3dvcmRmaXNo")),
    ("kind: Secret\nstringData:\n  user: swordfish\n", None),
    ("{\"auths\":{\"example.com\":{\"auth\":\"Ym9iOmZha2U=\"}}}\n", Some("Ym9iOmZha2U")),
    ("{\"Cmd\":[\"--db-password\",\"swordfish\"]}\n", None),
    ("{\"db_password\":{\"sensitive\":true,\"value\":\"swordfish\"}}\n", None),
    ("  ~ password = \"hunter2\" -> \"swordfish\"\n", None),
    ("{\"Name\":\"/prod/db\",\"Type\":\"SecureString\",\"Value\":\"swordfish\"}\n", None),
    ("My password: swordfish\n", None),
    ("{\"password\": \"Correct horse battery staple\"}\n", Some("horse")),
    ("password:\n  swordfish\n", None),
    ("connecting with {User:bob Password:swordfish}\n", None),
    ("pw: ${DB_PW:swordfish}\n", None),
    ("db.example.com:5432:app:bob:swordfish\n", None),
    ("openssl pkcs12 -passin pass:swordfish\n", None),
    ("[Note] A temporary password is generated for root@localhost: kq(w;Ab7rtz.\n", Some("Ab7rtz")),
    ("-----BEGIN OpenVPN Static key V1-----\n0fa4e1fa4e2fa4e3fa4e4fa4e5fa4e6f\n", Some("0fa4e1")),
    ("ENV_FILE: REJfUEFTU1dPUkQ9c3dvcmRmaXNoCg==\n", Some("c3dvcmRm")),
    ("SMTP_PASSWORD=abcd efgh ijkl swordfish\n", None),
    ("{\"api_keys\": [\"abc123def\", \"swordfish\"]}\n", None),
];

#[test]
fn each_stays_on_the_machine_and_comes_back() {
    let qq = sandbox();
    qq.api.model(repeat_content);
    for (output, secret) in OUTPUTS {
        qq.qq(&["as it is"]).stdin(output).run().prints(output);
        assert!(!qq.api.requests().iter().any(|request| request.mentions(secret.unwrap_or("swordfish"))), "{output}");
    }
}

#[test]
fn the_word_for_a_password_is_none() {
    let qq = sandbox();
    let locale = "{\"password\": \"Kennwort\", \"newPassword\": \"Nouveau mot de passe\"}\n";
    qq.qq(&["translate"]).stdin(locale).run().exits(0).is_quiet();
    assert_eq!(qq.api.last().contents(), [locale]);
}
