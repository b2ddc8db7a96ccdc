use super::*;
use buildprof_analyzer::model::ProcessId;

/// Redacts the commands of one build, whose arguments are separated by `|`.
fn redacted<const N: usize>(commands: [&str; N]) -> [String; N] {
    let mut build = Build::default();
    for command in commands {
        let argv = command.split('|').map(|word| build.strings.intern(word.as_bytes())).collect();
        let process = build.processes.push(None, None, 0);
        build.processes.add_exec(process, Exec { argv, ..Exec::default() });
    }
    let private = Private {
        home: b"/srv/accounts/build".to_vec(),
        users: vec!["ada".into()],
        hosts: vec!["anvil.example.org".into()],
        words: vec!["moonshot".into()],
    };
    redact(&mut build, &private, Mode::Patterns).unwrap();
    std::array::from_fn(|index| {
        let argv = build.processes.execs[ProcessId(index as u32)][0].argv.iter();
        argv.map(|&word| build.strings.text(word)).collect::<Vec<_>>().join("|")
    })
}

#[test]
fn names_are_replaced_wherever_they_stand() {
    for (command, expected) in [
        (
            "cc|-I/home/grace/inc|../grace/a.c|-DBY=grace",
            "cc|-I/home/user1/inc|../user1/a.c|-DBY=user1",
        ),
        ("cc|-L/root/lib|/rootfs/root|file:///root", "cc|-L/user1/lib|/rootfs/root|file:///user1"),
        ("cargo|build|/srv/accounts/build/x", "cargo|build|/srv/accounts/user1/x"),
        (
            "echo|ada@anvil|adapter|lib-3ada7|/tmp/ada_1",
            "echo|user1@host1|adapter|lib-3ada7|/tmp/user1_1",
        ),
        ("echo|/home/user7|/home/grace", "echo|/home/user8|/home/user9"),
        ("git|clone|git@code.example.com:a/MoonShot", "git|clone|git@host1:a/name1"),
        (
            "curl|http://10.1.2.3:80/|[fd00::7]:1|127.0.0.1:80",
            "curl|http://198.18.0.1:80/|[2001:db8::0:2]:1|127.0.0.1:80",
        ),
    ] {
        assert_eq!(redacted([command]), [expected]);
    }
}

#[test]
fn secrets_are_replaced_by_place_or_by_shape() {
    for (command, expected) in [
        (
            "curl|https://bob:p@ss@github.com/a?token=abc&x=1",
            "curl|https://secret1@github.com/a?token=secret2&x=1",
        ),
        (
            "tool|--password|a b|--api-key=xyz|-DDB_PASS:STRING=pw",
            "tool|--password|secret1|--api-key=secret2|-DDB_PASS:STRING=secret3",
        ),
        (
            "sh|-c|NPM_TOKEN='a b' tool --secret s3 -v",
            "sh|-c|NPM_TOKEN='secret1' tool --secret secret2 -v",
        ),
        (r#"sh|-c|cc -DAPI_KEY=\"k1\" a.c"#, r#"sh|-c|cc -DAPI_KEY=\"secret1\" a.c"#),
        (
            "curl|-H|Authorization: Bearer abc|-u|bob:pw",
            "curl|-H|Authorization: Bearer secret1|-u|user1:secret2",
        ),
        ("tool|q7Zk2LmX9vB4nT6yR1wP8sD3|0123456789abcdef0123456789abcdef", "tool|secret1|secret2"),
    ] {
        assert_eq!(redacted([command]), [expected]);
    }
    let token = ["ghp", &"a".repeat(36)].join("_");
    assert_eq!(redacted([&format!("echo|/tmp/{token}.log")]), ["echo|/tmp/secret1.log"]);
}

#[test]
fn a_secret_seen_once_is_replaced_in_other_commands() {
    let commands = ["echo|correcthorse", "login|--token|correcthorse"];
    assert_eq!(redacted(commands), ["echo|secret1", "login|--token|secret1"]);
}

#[test]
fn ordinary_commands_are_left_alone() {
    let commands = [
        "make|-j2|--jobserver-auth=3,4|--jobserver-auth=fifo:/tmp/GMfifo1",
        "cc|-DHAVE_GETPASS=1|-DUSE_TOKEN=1|-c|token.c|-o|secret.o|-fpass-plugin=x.so|-Rpass=inline",
        "rustc|--extern|token=/t/libtoken-0123456789abcdef.rlib|-C|metadata=0123456789abcdef",
        "ld|-plugin-opt=-pass-through=-lgcc",
        "ld|--defsym=_ZN4core3fmt5Write9write_fmt17h0a1B2c3D4e5F6a7bE",
        "go|get|golang.org/x/text@v0.3.0|https://github.com/a/b|pkg@1.2.3|a/icon@two.png",
        "cc|-lsecret|app|-DUSE_TOKEN|app|--enable-auth|app|--token|lexer.c",
        "sh|-c|cc -lsecret app -DUSE_TOKEN app --no-cookie app",
        "cc|-DSQLITE_ENABLE_FTS3_PARENTHESIS|-DCMAKE_INSTALL_PREFIX=/usr|src/home/index.js",
    ];
    assert_eq!(redacted(commands), commands);
}

/// Recipes in which `{}` is a secret.
const SECRET_FORMS: &str = include_str!("secret_forms.txt");
/// Recipes with nothing private.
const LOOK_ALIKES: &str = include_str!("look_alikes.txt");

/// Each line, with its secret, as a script and, if it needs no shell, as the arguments that it gives.
fn commands_of(line: &str) -> Vec<Vec<String>> {
    let mut commands = vec![vec!["sh".to_owned(), "-c".to_owned(), format!("cd x && {line}")]];
    if ![" |", " <<", " >"].iter().any(|operator| line.contains(operator)) {
        let words = shlex::split(line).unwrap();
        commands.push([vec!["timeout".to_owned(), "9".to_owned()], words.clone()].concat());
        commands.push(words);
    }
    commands
}

/// Redacts one build that ran all of these.
fn redacted_together(commands: &[Vec<String>]) -> Vec<Vec<String>> {
    let mut build = Build::default();
    for words in commands {
        let argv = words.iter().map(|word| build.strings.intern(word.as_bytes())).collect();
        let process = build.processes.push(None, None, 0);
        build.processes.add_exec(process, Exec { argv, ..Exec::default() });
    }
    redact(&mut build, &Private::default(), Mode::Patterns).unwrap();
    let words = |exec: &Exec| exec.argv.iter().map(|&it| build.strings.text(it).into()).collect();
    build.processes.execs.iter().flatten().map(words).collect()
}

#[test]
fn everyday_forms_lose_their_secret_in_arguments_and_in_scripts() {
    let (mut commands, mut count) = (Vec::new(), 0);
    for form in SECRET_FORMS.lines() {
        for words in commands_of(&form.replace("⏎", "\n")) {
            // Each has a secret of its own, or one find would hide the others.
            let mut with_secrets = |word: &String| {
                let mut word = word.clone();
                while word.contains("{}") {
                    count += 1;
                    word = word.replacen("{}", &format!("Zq{count}word"), 1);
                }
                word
            };
            commands.push(words.iter().map(&mut with_secrets).collect());
        }
    }
    let mut left = redacted_together(&commands);
    left.retain(|words| words.concat().contains("Zq"));
    let left: Vec<_> = left.iter().map(|words| words.join(" ")).collect();
    assert!(left.is_empty(), "{}", left.join("\n"));
}

#[test]
fn look_alikes_stay_in_arguments_and_in_scripts() {
    let commands: Vec<_> = LOOK_ALIKES.lines().flat_map(commands_of).collect();
    let pairs = redacted_together(&commands).into_iter().zip(&commands);
    let changed = pairs.filter(|(after, before)| after != *before).map(|it| it.0.join(" "));
    let changed: Vec<_> = changed.collect();
    assert!(changed.is_empty(), "{}", changed.join("\n"));
}

#[test]
fn a_data_file_in_an_older_recording_is_dropped() {
    for mode in [Mode::Patterns, Mode::Strict] {
        let mut build = Build::default();
        for program in [&b"ansible-playbook"[..], b"gcc"] {
            let argv = [program, b"@file"].map(|word| build.strings.intern(word)).into();
            let response_files = [(1, build.strings.intern(b"-O2"))].into();
            let process = build.processes.push(None, None, 0);
            build.processes.add_exec(
                process,
                Exec {
                    argv,
                    extras: Extras { response_files, ..Extras::default() }.unless_empty(),
                    ..Exec::default()
                },
            );
        }
        redact(&mut build, &Private::default(), mode).unwrap();
        let kept = build.processes.execs.iter().map(|execs| execs[0].extras().response_files.len());
        assert_eq!(kept.collect::<Vec<_>>(), [0, 1]);
    }
}
