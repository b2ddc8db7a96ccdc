//! The local server: who gets the recording, how a browser finds it, and when the command returns.

use buildprof_tests::serving::{Address, Running, eventually, occupy_port, open, page_text};
use buildprof_tests::{Scratch, buildprof, repository, succeed, text};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

const UI: &str = "https://ui.example.org";

fn example() -> Vec<u8> {
    fs::read(repository().join("recorder/assets/examples/ripgrep.buildprof")).unwrap()
}

/// Has a recording, and a browser that only notes its command line.
fn desktop() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("my build#1.buildprof", example());
    scratch.write("browser", "#!/bin/sh\necho \"$@\" > noted.tmp && mv noted.tmp noted\n");
    scratch
}

fn on_desktop(mut command: Command) -> Command {
    for name in
        ["SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY", "WSL_DISTRO_NAME", "VSCODE_IPC_HOOK_CLI"]
    {
        command.env_remove(name);
    }
    command.env("BROWSER", "sh browser");
    command
}

fn open_command(scratch: &Scratch, flags: &[&str]) -> Command {
    let mut command = on_desktop(scratch.buildprof(&["open", "my build#1.buildprof"]));
    command.args(flags);
    command
}

/// What the browser was asked to open.
fn launched(scratch: &Scratch) -> String {
    eventually("a browser", || fs::read_to_string(scratch.path("noted")).ok()).trim().to_owned()
}

#[test]
fn only_the_secret_path_on_a_loopback_name_is_served() {
    let scratch = desktop();
    let (_server, url) = open(&mut open_command(&scratch, &["--no-open"]));
    let (page, recording) = (Address::parse(&url), Address::of_recording(&url));
    let secret = page.path.trim_matches('/');
    assert_eq!(secret.len(), 32);
    let (_other, other_url) = open(&mut open_command(&scratch, &["--no-open"]));
    assert!(!other_url.contains(secret));

    for path in [
        "/".to_owned(),
        "/index.html".to_owned(),
        recording.path.replace(&page.path, "/"),
        recording.path.replace(secret, &secret[1..]),
        format!("{}../browser", page.path),
        format!("{}recording/browser", page.path),
    ] {
        let answer = page.with_path(&path).get();
        assert_eq!((answer.status, answer.body.len()), (404, 0), "{path}");
    }
    for host in ["Host: rebound.example.org", "Host: 127.0.0.1.example.org", "Host: "] {
        assert_eq!(recording.request("GET", &[host]).status, 403, "{host}");
    }
    assert_eq!(page.request("GET", &["Host: localhost:1234"]).status, 200);
    assert_eq!(recording.request("GET", &[&format!("Origin: {UI}")]).status, 403);
    assert_eq!(recording.request("PUT", &[]).status, 405);

    let listening = format!("0100007F:{:04X} 00000000:0000 0A", page.port);
    assert!(fs::read_to_string("/proc/net/tcp").unwrap().contains(&listening));
    let answer = page.get();
    assert!(answer.header("content-security-policy").unwrap().contains("default-src 'none'"));
    assert_eq!(answer.header("referrer-policy"), Some("no-referrer"));
    for _reload in 0..2 {
        assert!(recording.get().body == example());
    }
    assert!(!scratch.path("noted").exists());
}

#[test]
fn a_hosted_page_gets_cors_and_no_other_origin_does() {
    let scratch = desktop();
    let (_server, url) =
        open(&mut open_command(&scratch, &["--no-open", "--url", &format!("{UI}/v1")]));
    assert!(url.starts_with(&format!("{UI}/v1/#!/?url=http://127.0.0.1:")), "{url}");
    let recording = Address::of_recording(&url);
    let origin = format!("Origin: {UI}");
    let preflight =
        recording.request("OPTIONS", &[&origin, "Access-Control-Request-Private-Network: true"]);
    assert_eq!(preflight.status, 204);
    assert_eq!(preflight.header("access-control-allow-private-network"), Some("true"));
    for (address, origin) in [
        (&recording, format!("{origin}.example.net")),
        (&recording, origin.replace("https", "http")),
        (&recording, "Origin: null".to_owned()),
        (&recording.with_path("/"), origin.clone()),
    ] {
        let answer = address.request("GET", &[&origin]);
        assert_eq!((answer.header("access-control-allow-origin"), answer.body.len()), (None, 0));
    }
    let answer = recording.request("GET", &[&origin]);
    assert_eq!(answer.header("access-control-allow-origin"), Some(UI));
    assert!(answer.body == example());
}

#[test]
fn the_browser_learns_the_secret_from_a_private_file() {
    let scratch = desktop();
    let (server, url) = open(&mut open_command(&scratch, &[]));
    let argument = launched(&scratch);
    assert!(!argument.contains(Address::parse(&url).path.trim_matches('/')));
    let file = PathBuf::from(argument.strip_prefix("file://").unwrap());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o077, 0);
    assert!(page_text(&argument).contains("cargo build --release"));

    let _ = Command::new("kill").args(["-INT", &server.0.id().to_string()]).status();
    assert!(server.finish().0.success());
    assert!(!file.exists());
}

#[test]
fn a_browser_on_another_system_gets_an_address_that_is_good_once() {
    for name in ["WSL_DISTRO_NAME", "VSCODE_IPC_HOOK_CLI"] {
        let scratch = desktop();
        let (_server, url) = open(open_command(&scratch, &[]).env(name, "set"));
        let secret = Address::parse(&url).path;
        let argument = launched(&scratch);
        assert!(!argument.contains(secret.trim_matches('/')));
        let ticket = Address::parse(&argument);
        assert_eq!(ticket.with_path(format!("{}0", ticket.path)).get().status, 404);
        assert!(ticket.get().header("location").unwrap().starts_with(&secret));
        assert_eq!(ticket.get().status, 404);
    }
}

#[test]
fn a_port_is_used_if_free_and_passed_over_if_busy() {
    let scratch = desktop();
    let (listener, port) = occupy_port();
    let mut command = open_command(&scratch, &["--no-open", "--port", &port.to_string()]);
    let (_server, url) = open(&mut command);
    assert_ne!(Address::parse(&url).port, port);
    assert_eq!(Address::parse(&url).get().status, 200);
    drop(listener);
    eventually("the free port", || {
        (Address::parse(&open(&mut command).1).port == port).then_some(())
    });
}

#[test]
fn over_ssh_it_prints_the_forward_and_waits_no_longer_than_asked() {
    let scratch = desktop();
    let mut command = open_command(&scratch, &["--wait", "1", "--url", UI]);
    command.env_remove("BROWSER").env("USER", "me");
    let (server, url) = open(command.env("SSH_CONNECTION", "192.0.2.1 50000 192.0.2.2 2222"));
    let port = Address::of_recording(&url).port;
    let (status, said) = server.finish();
    assert_eq!(status.code(), Some(1));
    assert!(
        said.contains(&format!("ssh -N -L {port}:127.0.0.1:{port} -p 2222 me@192.0.2.2")),
        "{said}"
    );
    assert!(said.contains("within 1 s") && said.contains("permission"), "{said}");
}

#[test]
fn a_wrong_file_gets_one_message_and_no_server() {
    let scratch = desktop();
    for file in ["browser", "missing"] {
        let output = on_desktop(scratch.buildprof(&["open", file])).output().unwrap();
        let said = text(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        assert!(said.contains(file) && said.lines().count() == 1, "{said}");
    }
}

/// Records a build that fails with status 7, on a terminal.
fn record_on_terminal(scratch: &Scratch, flags: &str) -> Running {
    let line = format!("'{}' {flags} -- sh -c 'exit 7'", buildprof().display());
    let mut script = on_desktop(scratch.command("script"));
    script
        .args(["--quiet", "--return", "--command", &line, "terminal.log"])
        .env("SHELL", "/bin/sh");
    Running::start(script.stdin(Stdio::piped()).stdout(Stdio::null()))
}

#[test]
fn on_a_terminal_recording_returns_the_builds_status_once_the_page_has_it() {
    let scratch = desktop();
    let mut recorder = record_on_terminal(&scratch, "--wait 0");
    let redirect = launched(&scratch);
    assert_eq!(recorder.0.try_wait().unwrap(), None);
    assert!(page_text(&redirect).contains("exit 7"));
    assert_eq!(recorder.finish().0.code(), Some(7));
}

#[test]
fn a_browser_that_never_comes_does_not_change_the_builds_status() {
    let scratch = desktop();
    assert_eq!(record_on_terminal(&scratch, "--wait 1").finish().0.code(), Some(7));
    let said = fs::read_to_string(scratch.path("terminal.log")).unwrap();
    assert!(said.contains("buildprof open output.buildprof"), "{said}");
}

#[test]
fn off_a_terminal_recording_only_says_how_to_open() {
    let scratch = desktop();
    let mut record = on_desktop(scratch.buildprof(&["-o", "a b", "--wait", "0", "--", "true"]));
    assert!(text(&succeed(&mut record).stderr).contains("buildprof open 'a b'"));
    assert!(!scratch.path("noted").exists());
}

fn xtask() -> Command {
    std::env::var_os("XTASK").map(Command::new).unwrap_or_else(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.arg("xtask").current_dir(repository());
        cargo
    })
}

#[test]
fn the_page_tarball_works_from_a_folder_under_nginx() {
    let scratch = desktop();
    succeed(xtask().args(["dist", "--ui-only", "--output"]).arg(scratch.path("dist")));
    let tarball = format!("dist/buildprof-ui-v{}.tar.zst", env!("CARGO_PKG_VERSION"));
    fs::create_dir_all(scratch.path("site/tools/v1")).unwrap();
    succeed(scratch.command("tar").args(["-xf", &tarball, "-C", "site/tools/v1"]));

    let (listener, port) = occupy_port();
    let temporary = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"];
    let temporary = temporary.map(|kind| format!("{kind}_temp_path {kind};")).concat();
    let config = format!(
        "daemon off; master_process off; pid nginx.pid; events {{}}
         http {{ include /etc/nginx/mime.types; access_log off; {temporary}
                 server {{ listen 127.0.0.1:{port}; root site; }} }}"
    );
    scratch.write("nginx.conf", config);
    let mut nginx = scratch.command("/usr/sbin/nginx");
    nginx.args(["-e", "stderr", "-c", "nginx.conf", "-p"]).arg(scratch.folder());
    drop(listener);
    let _nginx = Running::start(&mut nginx);
    eventually("nginx", || scratch.path("nginx.pid").exists().then_some(()));

    let ui = format!("http://127.0.0.1:{port}/tools/v1/");
    assert!(page_text(&format!("{ui}#!/?url=examples/ripgrep.buildprof")).contains("cargo build"));
    scratch.record(&[], &["echo", "from loopback"]);
    let (_server, url) =
        open(&mut scratch.buildprof(&["open", "../trace.buildprof", "--no-open", "--url", &ui]));
    assert!(page_text(&url).contains("from loopback"));
}
