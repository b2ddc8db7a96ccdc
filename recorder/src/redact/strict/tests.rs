use crate::redact::{Mode, Private, redact};
use buildprof_analyzer::export::write_recording;
use buildprof_analyzer::import;
use buildprof_analyzer::model::{
    Build, Connect, Exec, Extras, FileEvent, FileFlags, FileOp, Notice, NoticeKind, Phase,
    ProcessId, Status, StrId, Timing,
};

const FIRST: ProcessId = ProcessId(0);

/// A build that read these files.
fn build_with(paths: &[&str]) -> Build {
    let mut build = Build::default();
    build.meta.file_events = true;
    build.processes.push(None, None, 0);
    for path in paths {
        add_event(&mut build, FileOp::Read, path, "");
    }
    build
}

fn add_event(build: &mut Build, op: FileOp, path: &str, to: &str) {
    let [path, to] = [path, to].map(|text| build.strings.intern(text.as_bytes()));
    build.files.push(FileEvent {
        time: 0,
        process: FIRST,
        op,
        flags: FileFlags::empty(),
        path,
        to,
    });
}

fn add_command(build: &mut Build, words: &[&str], response_file: Option<&str>) -> ProcessId {
    let argv = words.iter().map(|word| build.strings.intern(word.as_bytes())).collect();
    let response_files =
        response_file.map(|text| (1, build.strings.intern(text.as_bytes()))).into_iter().collect();
    let process = build.processes.push(Some(FIRST), None, 0);
    build.processes.add_exec(
        process,
        Exec {
            argv,
            extras: Extras { response_files, ..Extras::default() }.unless_empty(),
            ..Exec::default()
        },
    );
    build.processes.finish(process, 1, Status::Exited(0));
    process
}

/// Arguments are separated by `|`.
fn strictly(mut build: Build, command: &str) -> String {
    let process = add_command(&mut build, &command.split('|').collect::<Vec<_>>(), None);
    redact(&mut build, &Private::default(), Mode::Strict).unwrap();
    let argv = build.processes.execs[process][0].argv.iter();
    argv.map(|&word| build.strings.text(word)).collect::<Vec<_>>().join("|")
}

#[test]
fn recorded_paths_and_toolchains_flags_stay() {
    for command in [
        "cc|-O2|-g|-std=c++17|-fno-omit-frame-pointer|-Wall|-I../src|-c|src/a.c|-flto=thin",
        "cc|-Wl,--gc-sections|-fuse-ld=lld|-L/p|-lshop|-DNDEBUG",
        "rustc|--crate-name|shop|--edition=2024|-C|opt-level=3|-Ccodegen-units=1|--emit=dep-info,link",
        "make|-sj128|-C|src|--jobs=4|--no-print-directory|all|manual",
        "timeout|9|bash|-euo|pipefail|-c|cd src && cc -c 'a.c' 2>&1 >/dev/null; rm -rf a.c &",
        "/go/pkg/tool/linux_amd64/compile|-p|example.org/Shop/v2|-lang=go1.21",
    ] {
        let build = build_with(&["/p/src/a.c", "/p/libshop.a", "/go/pkg/tool/linux_amd64/compile"]);
        assert_eq!(strictly(build, command), command);
    }
}

#[test]
fn all_else_gets_a_stand_in_of_the_same_form() {
    for (command, expected) in [
        ("frob|one|--two=one|-three|-v|a.c|12", "frob|arg1|--arg2=arg1|-arg3|-v|a.c|arg4"),
        (
            "cc|-DSIZE=1|-D|NDEBUG=1|--colour=all|other.c",
            "cc|-Darg1=arg2|-D|NDEBUG=arg2|--arg3=arg4|arg5.c",
        ),
        ("make|CFLAGS=all|Odd7", "make|CFLAGS=arg1|arg2"),
        (
            "sh|-c|A='b c' cat <<E >a.c # d\ne\nE",
            "sh|-c|arg1=arg2 cat <<arg3 >a.c arg4\narg5\narg3",
        ),
    ] {
        assert_eq!(strictly(build_with(&["/p/a.c"]), command), expected);
    }
}

#[test]
fn without_file_events_a_compile_keeps_its_files() {
    let mut build = build_with(&[]);
    build.meta.file_events = false;
    assert_eq!(strictly(build, "cc|lexer.c|-o|app|other"), "cc|lexer.c|-o|app|arg1");
}

const PROGRAMS: &str = "frob cc clang++ cc1 ld ar rustc cargo make ninja cmake go javac sh bash env \
    timeout ccache echo cp sed git docker python curl sleep";
const NEIGHBOURS: &str =
    "-c -o -D -I -l -C -j -p -e -E -f -- --crate-name --target build a.c all cc sh";
const SHAPES: &str = "{} -{} --{} -x{} -D{} -DA={} -D{}=1 -I{} -l{} -f{} -W{} -O{} -j{} -Wl,{} \
    -Wl,-rpath,/p/{} --std={} --{}=all A={} {}=1 @{} {}.c /p/{} {}/../a.c a.c:{} {}/cc {},a.c '{}' \
    \"{}\" $({}) `{}` #{} >{} <<<{} <<{} a.c;{} a.c\n{} \\{} https://example.invalid/{}";

fn random_secret(random: &mut fastrand::Rng) -> String {
    let alphabets = ["0123456789", "0123456789abcdef", "abcXYZ019", "bcdfgHJKLM2345_-", "äöüßéñ7Q"];
    let alphabet: Vec<char> = alphabets[random.usize(..alphabets.len())].chars().collect();
    (0..random.usize(8..24)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
}

#[test]
fn a_random_secret_survives_in_no_place() {
    let random = &mut fastrand::Rng::with_seed(7);
    let pick = |random: &mut fastrand::Rng, list: &'static str| {
        random.choice(list.split(' ').collect::<Vec<_>>()).unwrap()
    };
    let mut build = build_with(&["/p/a.c"]);
    let mut secrets = Vec::new();
    for _ in 0..2000 {
        let secret = random_secret(random);
        let argument = pick(random, SHAPES).replace("{}", &secret);
        let mut words = vec![pick(random, PROGRAMS)];
        words.extend((0..random.usize(..4)).map(|_| pick(random, NEIGHBOURS)));
        words.insert(random.usize(1..=words.len()), &argument);
        let line = words.join(" ");
        let text = build.strings.intern(line.as_bytes());
        match random.usize(..12) {
            0 | 1 => drop(add_command(&mut build, &["sh", "-c", &line], None)),
            2 => drop(add_command(&mut build, &["cc", "@a.c"], Some(&line))),
            3 => {
                let process = add_command(&mut build, &["frob"], None);
                build.processes.name[process] = text;
                build.processes.execs[process][0].extras.get_or_insert_default().interpreter =
                    [StrId::EMPTY, text].into();
            }
            4 => {
                build.meta.command.push(text);
                add_event(&mut build, FileOp::Symlink, &argument, "/p/link");
                let address = build.strings.intern(format!("unix:@{secret}").as_bytes());
                build.connects.push(Connect { time: 0, process: FIRST, address });
                build.notices.push(Notice {
                    kind: NoticeKind::RecorderFault,
                    process: None,
                    detail: line,
                });
                let [source, name] = [&b"clang"[..], b"Source"].map(|it| build.strings.intern(it));
                let timing = Timing::From(0);
                build.phases.push(Phase {
                    process: FIRST,
                    source,
                    name,
                    detail: text,
                    thread: None,
                    duration: 1,
                    timing,
                });
            }
            5 => drop(add_command(&mut build, &[&secret], None)),
            _ => drop(add_command(&mut build, &words, None)),
        }
        secrets.push(secret);
    }
    redact(&mut build, &Private::default(), Mode::Strict).unwrap();

    let mut file = Vec::new();
    write_recording(&build, &mut file).unwrap();
    let shared = import::load(&file).unwrap();
    let texts = (0..shared.strings.count() as u32).map(|id| shared.strings.text(StrId(id)));
    let details = shared.notices.iter().map(|notice| notice.detail.as_str().into());
    let everything = texts.chain(details).collect::<Vec<_>>().join("\n");
    assert!(everything.contains("/p/a.c"));
    let finder = aho_corasick::AhoCorasick::new(&secrets).unwrap();
    let leaks: Vec<_> = everything.lines().filter(|line| finder.is_match(line)).collect();
    assert_eq!(leaks, [""; 0]);
}
