//! Finds private text by its shape, or by what stands before it.

use regex::bytes::Regex;
use std::ops::Range;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Kind {
    Secret,
    /// Also the last part of a home folder.
    User,
    Host,
    Address,
    /// Named on the command line.
    Word,
}

pub type Found = (Range<usize>, Kind);

/// A name whose value is a secret: `NPM_TOKEN`, `--password`, `apiKey`, `AWS_SECRET_ACCESS_KEY`.
const KEY: &str = concat!(
    r"(?i:token|secret|passw(?:or)?d|passphrase|(?:\b|_|key|store)pass|credentials?|cookie",
    r"|signature|\bsig|(?:\b|_)auth|_pat",
    r"|(?:api|access|private|secret|license|signing|ssh|_)[-_]?key)(?:_[A-Z0-9_]+)?",
);
/// How a flag that ends in such a name starts: not as `-lsecret` or `-DUSE_TOKEN` do.
const FLAG: &str = r"(?:--[\w-]*?|-(?:[a-z]+[-_])*)";
/// A flag that takes no value, whatever its name.
const SWITCH: &str = r"--?(?:no|fno|enable|disable|with|without)-[\w-]*";
/// Quoted, perhaps within a quoted script, or up to whatever ends a word or a URL's parameter.
const VALUE: &str = r#"(?:\\"([^"\\]+)\\"|"([^"]+)"|'([^']+)'|([^\s"'&;\\]+))"#;
/// What may come before an absolute path, as in `-I/root` and `file:///root`.
const PATH_START: &str = r"(?:^|[^\w./+-]|//|(?:^|\s|,)-[A-Za-z]+)";
const PART: &str = r"[\w\x80-\xff][\w.@+\x80-\xff-]*";
const HOST: &str = r"[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?";
const DOMAIN: &str = r"[A-Za-z][\w-]*(?:\.[\w-]+)*\.[A-Za-z]{2,}\b";
const IPV4: &str = r"\d{1,3}(?:\.\d{1,3}){3}";
/// What may come before `name@host`. A slash may not: `a/icon@two.png` is a file.
const LOGIN_START: &str = r#"(?:^|[\s=<"':])"#;
const QUOTE: &str = r#"\\?["']?"#;
const TOKENS: &str = concat!(
    r"gh[pousr]_[A-Za-z0-9]{16,}|github_pat_\w{16,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}",
    r"|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{30,}|(?:npm|hf)_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}",
    r"|[sr]k[-_](?:live_|test_|ant-|proj-)[\w-]{16,}|sk-[A-Za-z0-9]{20,}",
    r"|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
);

/// The pieces of each pattern. Each group that takes part in a match is private.
const PATTERNS: &[(Kind, &[&str])] = &[
    (Kind::Secret, &[r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|$))"]),
    (Kind::Secret, &[r"(?:\b|-D)(", TOKENS, ")"]),
    // A URL's credentials, and its password alone, which may recur elsewhere.
    (Kind::Secret, &[r#"://([^/\s"']+)@"#]),
    (Kind::Secret, &[r#"://[^/\s"':]*:([^/\s"']+)@"#]),
    // HTTP headers.
    (Kind::Secret, &[r#"(?i:\bbearer|authorization: *(?:basic|token|digest)) +([^\s"'\\]+)"#]),
    (Kind::Secret, &[r#"(?i:authorization): *([^\s"'\\]{12,})"#]),
    // `KEY=value`, `KEY:STRING=value`, `Key: value` and `"key": "value"`; then `--key value`.
    (Kind::Secret, &[KEY, r#"(?::[A-Z]+)?(?:=|: +|\\?": *)"#, VALUE]),
    (Kind::Secret, &[r"(?:^|\s)(?:", SWITCH, "|", FLAG, KEY, r"\s+", VALUE, ")"]),
    // curl's `-u name:password`.
    (Kind::Secret, &[r#"(?:^|\s)(?:-u|--user|--proxy-user)[\s=]+["']?[^\s:]+:([^\s"']+)"#]),
    (Kind::User, &[r#"(?:^|\s)-u\s+["']?([\w.-]+):"#]),
    // Home folders.
    (Kind::User, &[PATH_START, r"/(root)(?:$|[^\w.-])"]),
    (Kind::User, &["(?:", PATH_START, r"/home|[/\\]Users)[/\\]+(", PART, ")"]),
    (Kind::User, &[r"/home/([\w-]+)(?:$|[^\w.-])"]),
    (Kind::User, &[r"(?:^|[\s=:])~([a-z_][\w.-]*)/"]),
    // Variables and flags.
    (Kind::User, &[r"(?:\b|_|-D)(?:USER|LOGNAME|USERNAME)=", QUOTE, "(", PART, ")"]),
    (Kind::User, &[r"(?:^|\s)--user(?:name)?[ =]", QUOTE, "(", PART, ")"]),
    (Kind::Host, &["(?:HOSTNAME=|--hostname[ =])", QUOTE, "(", HOST, ")"]),
    // URLs, mail addresses and `name@host:path`.
    (Kind::User, &[r"://([\w.-]+):[^/\s]*@"]),
    (Kind::Host, &[r#"[a-z]://(?:[^/\s"']*@)?("#, HOST, ")"]),
    (Kind::User, &[LOGIN_START, r"([\w.+-]+)@(?:", DOMAIN, r"|[A-Za-z][\w-]*:)"]),
    (Kind::Host, &[LOGIN_START, r"[\w.+-]+@(?:(", DOMAIN, r")|([A-Za-z][\w-]*):)"]),
    (Kind::Address, &[r"(?:^|[@=\s]|://)(", IPV4, "):|(?:@|://)(", IPV4, r")\b"]),
    (Kind::Address, &[r"\[([0-9a-f]*:[0-9a-f]*:[0-9a-f:.]*)(?:%\w+)?\]"]),
];

static RULES: LazyLock<Vec<(Kind, Regex)>> = LazyLock::new(|| {
    PATTERNS.iter().map(|(kind, pieces)| (*kind, regex(&pieces.concat()))).collect()
});

pub fn regex(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid")
}

pub fn find(text: &[u8]) -> Vec<Found> {
    let mut found = Vec::new();
    for (kind, rule) in RULES.iter().filter(|(_, rule)| rule.is_match(text)) {
        for groups in rule.captures_iter(text) {
            let private = groups
                .iter()
                .skip(1)
                .flatten()
                .filter(|group| !is_harmless(*kind, group.as_bytes()));
            found.extend(private.map(|group| (group.range(), *kind)));
        }
    }
    found
}

fn takes_secret(flag: &[u8]) -> bool {
    static RULE: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!("^(?:{SWITCH}|({FLAG}{KEY}))$")));
    RULE.captures(flag).is_some_and(|groups| groups.get(1).is_some())
}

pub fn takes_private_value(flag: &[u8]) -> bool {
    matches!(flag, b"-u" | b"--user" | b"--username" | b"--proxy-user" | b"--hostname")
        || takes_secret(flag)
}

/// What the flag before an argument shows to be private in it.
pub fn find_after(flag: &[u8], value: &[u8]) -> Vec<Found> {
    if !takes_private_value(flag) || is_harmless(Kind::Secret, value) {
        return Vec::new();
    } else if takes_secret(flag) {
        return vec![(0..value.len(), Kind::Secret)];
    }
    let offset = flag.len() + 1;
    let found = find(&[flag, b" ", value].concat()).into_iter();
    found
        .filter_map(|(range, kind)| {
            Some((range.start.checked_sub(offset)?..range.end - offset, kind))
        })
        .collect()
}

pub fn is_harmless(kind: Kind, text: &[u8]) -> bool {
    static NO_SECRET: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"^(?:(?i:[01]|on|off|yes|no|true|false|none|git)",
            // A variable, or the next flag.
            r"|\$\{?[A-Z_]+\}?|--?[a-z][a-z-]*",
            // A file.
            r"|\.{0,2}/[\w./-]*\.\w+|[\w./-]+\.(?:[achos]|cc|cpp|go|rs|so|rlib|rmeta)",
            // The value of make's `--jobserver-auth`.
            r"|-?\d+,-?\d+|fifo:/.*|)$",
        ))
    });
    static PUBLIC_HOST: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"^(?:localhost|[\d.]+|(?:[\w-]+\.)*(?:github\.com|githubusercontent\.com|gitlab\.com",
            r"|crates\.io|rust-lang\.org|docs\.rs|golang\.org|go\.dev|npmjs\.(?:org|com)|pypi\.org",
            r"|pythonhosted\.org|apache\.org|maven\.org|gradle\.org|debian\.org|gnu\.org",
            r"|llvm\.org))$",
        ))
    });
    match kind {
        Kind::Secret => NO_SECRET.is_match(text),
        Kind::Host => PUBLIC_HOST.is_match(text),
        Kind::Address => {
            let address =
                str::from_utf8(text).ok().and_then(|text| text.parse::<std::net::IpAddr>().ok());
            address
                .map(|address| address.to_canonical())
                .is_none_or(|address| address.is_loopback() || address.is_unspecified())
        }
        Kind::User => text == b"git",
        Kind::Word => false,
    }
}

/// Words of an argument that look like random keys. Parts of paths and mangled names do not count.
pub fn random_words(argument: &[u8]) -> impl Iterator<Item = &[u8]> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| regex(r"[\w./+-]{24,}"));
    WORD.find_iter(argument).map(|word| word.as_bytes()).filter(|word| looks_random(word))
}

fn looks_random(word: &[u8]) -> bool {
    if word.iter().any(|byte| b"./".contains(byte)) || matches!(word, [b'_' | b'-', ..]) {
        return false;
    }
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    let changes = word.windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    let has = |test: fn(&u8) -> bool| word.iter().any(test);
    let is_mixed =
        has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && changes * 5 >= word.len() * 2;
    has(u8::is_ascii_digit)
        && (is_mixed || word.len() >= 32 && word.iter().all(u8::is_ascii_hexdigit))
}
