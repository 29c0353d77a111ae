use super::assert_marked;

const OF_SEVERAL_LINES: &[&str] = &[
    " id | name | password\n----+------+----------\n  1 | bob  | «swordfish»\n  2 | ann  | «opensesame»\n(2 rows)",
    " password  | id\n-----------+----\n «swordfish» |  1\n(1 row)",
    " password\n-----------\n «swordfish»\n(1 row)",
    "+----+-----------+\n| id | password  |\n+----+-----------+\n|  1 | «swordfish» |\n+----+-----------+",
    "┌────┬──────────┐\n│ id │ password │\n├────┼──────────┤\n│ 1  │ «hunter2»  │\n└────┴──────────┘",
    "| user | **Password** |\n|---|---|\n| robert | `«swordfish»` |",
    "| Password | user |\n| --- | --- |\n| «swordfish» | robert |",
    "COPY users (id, name, password) FROM stdin;\n1\trobert\t«swordfish»\n2\tann\t«opensesame»\n\\.\n3\ta\tother",
    "COPY users (password, name) FROM stdin;\n«swordfish»\trobert\n\\.",
    "INSERT INTO users (id,\n  password)\nVALUES (1,'«swordfish»'),\n(2,'«opensesame»');",
    "CREATE TABLE users (\n  id int,\n  password text\n);\nINSERT INTO users VALUES (1,'«swordfish»');",
    "-[ RECORD 1 ]---\nid       | 1\npassword | «swordfish»",
    "name,password\nrobert,«swordfish»\nann,«opensesame»",
    "password: |\n  «swordfish»\nuser: robert",
    "key,value\nsmtp_host,x.io\nsmtp_password,«Kq92tr0ub4dorA»",
    "  - name: DB_PASSWORD\n    value: «swordfish»\n  - name: HOST\n    value: database",
    "  - value: «swordfish»\n    name: DB_PASSWORD",
    "USER   PASSWORD     HOST\nbob    «swordfish»    database\nann                 database\neve    «opensesame»   db",
    "id  name  password\n--  ----  ---------\n1   bob   «swordfish»",
    "password        user\n«Kq92tr0ub4dorA»  robert",
    "First Name [Required],Password [Required]\nrobert,«swordfish»",
    "user,Password (min 8 chars),Tokens (in)\nrobert,«swordfish»,120000",
    "[passwords]\nrobert = \"«swordfish»\"\n# old\nann=«opensesame»\n[hosts]\nrobert = database",
    "<tr>\n  <th>user</th>\n  <th>password</th>\n</tr>\n<tr>\n  <td>robert</td>\n  <td>«swordfish»</td>\n</tr>",
];

#[test]
fn what_spans_lines_is_read_behind_any_margin() {
    let margins: [fn(usize) -> String; 11] = [
        |_| String::new(),
        |_| "+".into(),
        |_| "-".into(),
        |_| "db-1  | ".into(),
        |line| format!("2027-01-02T03:04:{line:02}.678Z "),
        |line| format!("[03:04:{line:02},678] INFO "),
        |line| format!("{line:6}\t"),
        |line| format!("{line}:"),
        |line| format!("{line}{}", if line == 8 { ':' } else { '-' }),
        |line| format!("a/b.txt{0}{line}{0}", if line == 9 { ':' } else { '-' }),
        |line| format!("b.txt{}", if line == 8 { ':' } else { '-' }),
    ];
    // The numbers gain a digit on the way.
    let frame = |example: &str, margin: fn(usize) -> String| -> String {
        example.lines().zip(8..).map(|(line, number)| format!("{}{line}\n", margin(number))).collect()
    };
    assert_marked(OF_SEVERAL_LINES.iter().flat_map(|example| margins.map(|margin| frame(example, margin))));
}

#[test]
fn a_margin_is_no_part_of_the_first_column() {
    let examples =
        ["10:00:01 password,name\n10:00:02 «swordfish»,bob\n", "a/b.txt-8-password,name\na/b.txt:9:«swordfish»,bob\n"];
    assert_marked(examples.map(String::from));
}

#[test]
fn another_container_may_interrupt_a_table() {
    let log = "db  | | id | password |\ndb  | |----|---|\nweb | a | b | other\nweb | up\ndb  | | 1 | «swordfish» |\n";
    assert_marked([log.into()]);
}

#[test]
fn a_cell_of_html_is_hidden_by_its_heading() {
    let examples = [
        "<tr><th>user</th><th>password</th></tr><tr><td>robert</td><td>«swordfish»</td></tr>",
        "<TABLE><TR><TH>Password<TH>API key</TH><TR><TD>«swordfish»<TD>«opensesame»</TABLE><td>other</td>",
        "<tr><th colspan=\"2\">a</th><th><b>Password</b></th></tr><tr><td></td><td>robert</td><td> <code>«a&amp;b123»</code></td>",
        "<tr><td>user</td><td>password</td></tr><tr><td>robert</td><td>«swordfish»</td></tr>",
        "<tr><th>Password:</th><td>«swordfish»</td></tr><tr><td>Country</td><td>France</td></tr>",
        "<tr><td>password</td><td>«Kq92tr0ub4dorA»</td></tr>",
        "<dl><dt>Password</dt><dd>«swordfish»</dd><dt>User</dt><dd>robert</dd></dl>",
        "<dt>password</dt><dd>What to log in with</dd>",
        "<tr><td>password</td><td>varchar</td></tr><tr><td>country</td><td>varchar</td></tr>",
    ];
    assert_marked(examples.map(String::from));
}

#[test]
fn words_that_are_lined_up_need_be_no_table() {
    let examples = [
        "type Login struct {\n\tPassword  string\n\tCountry   string\n}",
        "name     varchar\nlogin    password\nplace    varchar",
        "  password   What you type\n  timeout    Seconds",
        "USER  PASSWORD\nbob   «swordfish»\n\nNAME  STATUS\nweb   Running",
        "   User     Password\n\n   bob     «Kq92tr0ub4dorA»\n\n   ann      «Zq92tr0ub4dorA»",
        "10:00:01 bad password, retrying\n10:00:02 connected again, waiting",
    ];
    assert_marked(examples.map(String::from));
}

#[test]
fn a_password_may_be_named_in_another_language() {
    let names = "Passwort Kennwort contraseña CONTRASEÑA contrasena mot_de_passe motDePasse senha wachtwoord пароль \
        Пароль DB_PASSWORT";
    let forms = ["id,§\n1,«swordfish»\n", "§: «swordfish»", "{\"§\": \"«swordfish»\"}", "§=«Kq92tr0ub4dorA»"];
    assert_marked(names.split(' ').flat_map(|name| forms.map(|form| form.replace('§', name))));
}

#[test]
fn rows_may_be_arrays_or_have_single_spaces() {
    let examples = [
        r#"{"columns":["id","user","password"],"index":[0,1,2],"data":[[1,"bob","«swordfish»"],[2,null,"«opensesame»"]]}"#,
        "{\"values\": [\n  [\n    \"Password\",\n    \"Email\"\n  ],\n  [\n    \"«swordfish»\"\n  ]\n], \"b\": [[\"other\"]]}",
        "['user', 'password']\n['robert', '«swordfish»']\nprint(['robert', 'other'])",
        r#"{"body":"[[\"user\",\"api_key\"],[\"bob\",\"«Kq92tr0ub4dorA»\"]]"}"#,
        r#"[["password", "required"], ["country", "optional"]]"#,
        "user password\nbob «Kq92tr0ub4dorA»\nann «Zq92tr0ub4dorA»\nthat is all0fTh3m folks",
        "user password\nwas rejected",
    ];
    assert_marked(examples.map(String::from));
}

#[test]
fn a_table_may_be_inside_a_json_string() {
    let in_string = |table: &&str| format!("{{\"out\":{},\"next\":\"a,other\"}}", crate::json::string(table));
    let others = ["user\tpassword\r\nbob\t«swordfish»\r\n", "user,password\n\"Doe, Jo\",\"«sword,fish»\""];
    assert_marked(OF_SEVERAL_LINES.iter().chain(&others).map(in_string));
}
