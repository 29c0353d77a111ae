//! Which names are given to secrets.

/// Every name of a secret holds one of these, in any case. Of a word that starts as many others do, it is a later part.
pub const STEMS: [&str; 23] = [
    "pass",
    "pwd",
    "_pw",
    "_pat",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "sig",
    "cookie",
    "session",
    "psk",
    "salt",
    "identified",
    "nnwort",
    "eña",
    "EÑA",
    "sena",
    "senha",
    "htwoord",
    "оль",
    "ОЛЬ",
];

/// As a name or the end of one, these read as `password` does.
const TRANSLATIONS: [&str; 8] =
    ["passwort", "kennwort", "contraseña", "contrasena", "motdepasse", "senha", "wachtwoord", "пароль"];

/// How much a value looks like a secret by itself.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Evidence {
    Plain,
    /// Letters with digits or symbols, as people make up.
    Mixed,
    /// As programs make up.
    Random,
}

/// What a name says of its value.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub kind: &'static str,
    /// The vaguer the name, the more the value itself must look like a secret.
    pub needed: Evidence,
}

pub const PASSWORD: Meaning = Meaning { kind: "password", needed: Evidence::Plain };

/// After the secret's word, these say that the value is something about a secret.
const ABOUT: &str = "file path dir url uri endpoint name names id ids arn ref type types kind len length size count \
    limit max min ttl timeout expiry expires expiration at time header field fields param prefix suffix pattern regex \
    re format label prompt hint message msg error policy algorithm alg method mode version env var command cmd \
    helper provider class hash sha digest fingerprint checksum oid usage chars index range list map public pub \
    encoding scheme source store location identifier info const with";

/// Under a secret's name, these keys hold something about it too.
const DESCRIPTIVE: &str = "description title summary example placeholder help text comment user username login email \
    owner host hostname server database namespace region account tenant project role issuer audience scope scopes \
    resolved integrity commit created updated date expire dependencies engines table";

/// A value that has one of these is wording: a label, a prompt or a translation.
const WORDS_FOR_PASSWORD: &str = "passwort|kennwort|mot de passe|contraseña|contrasenya|contrasinal|clave|senha|\
    palavra-passe|palavra passe|parola|parolă|parool|parole|wachtwoord|wagwoord|lösenord|losenord|passord|adgangskode|\
    kodeord|lykilorð|salasana|hasło|haslo|hasła|heslo|geslo|lozinka|zaporka|jelszó|slaptažodis|şifre|pasahitza|cyfrinair|\
    pasfhocal|pasvorto|fjalëkalim|kata sandi|kata laluan|mật khẩu|nenosiri|пароль|пароля|парола|лозинка|κωδικός|\
    συνθηματικό|סיסמה|ססמה|كلمة المرور|كلمة السر|رمز عبور|گذرواژه|पासवर्ड|পাসওয়ার্ড|கடவுச்சொல்|รหัสผ่าน|密码|密碼|口令|パスワード|비밀번호|암호|\
    zugangscode|geheimnis|schlüssel|clé|secreto|segreto|segredo|chiave|chave|sleutel|ключ|секрет|токен|密钥|令牌|トークン";

/// After the secret's word, these change nothing.
const NEUTRAL: &str = "value val base data string str plain raw b hex prod production dev development staging test \
    live local old new current default admin root confirmation confirm";

/// Before it, these make it a count, a switch or something public.
const NOT_SECRET_WITH: &str = "public pub publishable site max min num is has use no show hide allow require enable \
    disable skip ask forgot invalid missing wrong next prev previous page pagination continuation cursor sync start \
    end first last stop pad eos bos unk sep cls mask progress cancel cancellation idempotency cache primary foreign sort \
    restore partition row object gpg host";

const SECRET_KEYS: &str = "api secret access private priv account auth encryption signing master license licence app \
    application subscription shared preshared admin service deploy jwt hmac webhook consumer";

const SECRET_TOKENS: &str = "api access auth refresh bearer secret private personal session security oauth bot app \
    admin service deploy registry github gh gitlab npm slack vault jwt";

const PASSWORD_OWNERS: &str = "db database user admin root smtp mail email ftp ssh redis mysql pg postgres mongo ldap \
    proxy auth default store key keystore require wifi master my your the new old current temporary initial login account";

pub fn is_one_of(word: &str, list: &str) -> bool {
    list.as_bytes().split(|byte| *byte == b' ').any(|listed| listed.eq_ignore_ascii_case(word.as_bytes()))
}

pub fn has_stem(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    STEMS.iter().any(|stem| name.contains(stem))
}

pub fn is_neutral(word: &str) -> bool {
    is_one_of(word, NEUTRAL)
}

pub fn describes(word: &str) -> bool {
    is_one_of(word, ABOUT) || is_one_of(word, DESCRIPTIVE)
}

/// The word alone, or with others, as in `Kennwort bestätigen`. With a digit it is a bad password.
pub fn says_password(value: &str) -> bool {
    if value.contains(char::is_numeric) {
        return false;
    }
    let lower = value.to_lowercase();
    // A label starts with a capital, and a passphrase seldom does. Some scripts have neither capitals nor spaces.
    let may_be_label = !value.starts_with(char::is_lowercase) && (value.contains([' ', '-']) || !value.is_ascii());
    let is_said =
        |word: &str| lower.trim_end_matches([':', '：', '*', ' ']) == word || may_be_label && lower.contains(word);
    WORDS_FOR_PASSWORD.split('|').any(is_said)
}

/// Whether each word before the last says whose password it is, as none does in `reset_password`.
pub fn is_plain_password(name: &str) -> bool {
    words(name).iter().rev().skip(1).all(|word| is_one_of(word, PASSWORD_OWNERS))
}

/// Latin or Cyrillic. Scripts without spaces would join a name to its sentence.
pub fn is_letter(character: char) -> bool {
    character <= 'ԯ' && character.is_alphabetic()
}

/// The words of `DB_PASSWORD`, `db-password` or `dbPassword`, in lower case and without digits.
pub fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in name.split(|next| !is_letter(next)).filter(|part| !part.is_empty()) {
        let bytes = part.as_bytes();
        let mut start = 0;
        for at in 1..bytes.len() {
            let is_before_lower_case = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || is_before_lower_case) {
                words.push(part[start..at].to_lowercase());
                start = at;
            }
        }
        words.push(part[start..].to_lowercase());
    }
    words
}

pub fn is_in_capitals(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// What one item of `api_keys` or `passwordList` is called.
pub fn singular(name: &str) -> &str {
    let endings = ["_list", "_LIST", "-list", "List"];
    let name = endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    name.strip_suffix(['s', 'S']).filter(|rest| !rest.ends_with(['s', 'S'])).unwrap_or(name)
}

pub fn meaning(name: &str) -> Option<Meaning> {
    let mut words = words(name);
    if let Some(at) = words.windows(3).position(|three| three == ["mot", "de", "passe"]) {
        words.splice(at..at + 3, ["password".into()]);
    }
    let (position, mut meaning) = (0..words.len()).rev().find_map(|at| {
        let previous = if at == 0 { "" } else { &words[at - 1] };
        Some((at, meaning_of_word(&words[at], previous, is_in_capitals(name))?))
    })?;
    let before = &words[..position];
    let after = &words[position + 1..];
    let is_negated = before.last().is_some_and(|word| is_one_of(word, NOT_SECRET_WITH))
        || before.ends_with(&["public".into(), "key".into()]);
    if is_negated || after.len() > 2 || after.iter().any(|word| is_one_of(word, ABOUT)) {
        return None;
    }
    if !after.iter().all(|word| is_one_of(word, NEUTRAL)) {
        let is_setting = is_in_capitals(name) && meaning.needed == Evidence::Plain;
        if !is_setting && meaning.needed == Evidence::Random {
            return None;
        }
        meaning.needed = if is_setting { Evidence::Mixed } else { Evidence::Random };
    }
    Some(meaning)
}

fn meaning_of_word(word: &str, previous: &str, is_in_capitals: bool) -> Option<Meaning> {
    // Portuguese has `resenha` and `desenha` too.
    if TRANSLATIONS.iter().any(|name| word.ends_with(name)) && !word.ends_with("esenha") {
        return Some(PASSWORD);
    }
    let endings = ["password", "passwd", "passphrase", "passcode", "pass", "pwd", "secret", "token", "key", "auth"];
    let ending = endings.into_iter().find(|ending| word.ends_with(ending)).unwrap_or(word);
    // `apikey` reads as `api_key` does.
    let joined = &word[..word.len() - ending.len()];
    let owner = if joined.is_empty() { previous } else { joined };
    let (kind, needed) = match ending {
        "password" | "passwd" | "passphrase" | "passcode" => ("password", Evidence::Plain),
        "pass" | "pwd" | "pw" if is_one_of(owner, PASSWORD_OWNERS) => ("password", Evidence::Plain),
        "pass" | "pwd" | "pw" if joined.is_empty() => ("password", Evidence::Mixed),
        "secret" => ("secret", Evidence::Plain),
        "token" if is_one_of(owner, SECRET_TOKENS) => ("token", Evidence::Plain),
        "token" => ("token", Evidence::Mixed),
        "key" if owner == "api" => ("api-key", Evidence::Plain),
        "key" if owner == "secret" || is_in_capitals && is_one_of(owner, SECRET_KEYS) => ("key", Evidence::Plain),
        "key" if is_one_of(owner, SECRET_KEYS) => ("key", Evidence::Mixed),
        "key" if joined.is_empty() && (is_in_capitals || !owner.is_empty()) => ("key", Evidence::Random),
        "keys" | "tokens" | "secrets" | "pat" if is_in_capitals => ("token", Evidence::Random),
        "psk" => ("key", Evidence::Plain),
        "auth" if is_in_capitals && joined.is_empty() && !owner.is_empty() => ("credentials", Evidence::Mixed),
        "auth" if owner == "master" => ("password", Evidence::Plain),
        "auth" | "credential" | "credentials" | "creds" => ("credentials", Evidence::Random),
        "salt" if is_in_capitals && !owner.is_empty() => ("key", Evidence::Random),
        "sessionid" | "jsessionid" => ("cookie", Evidence::Random),
        _ => return None,
    };
    Some(Meaning { kind, needed })
}

/// In a URL's query, even these vague names grant access.
pub fn meaning_in_query(name: &str) -> Option<Meaning> {
    let is_grant = is_one_of(name, "key sig signature x-amz-signature x-goog-signature");
    is_grant.then_some(Meaning { kind: "token", needed: Evidence::Random })
}
