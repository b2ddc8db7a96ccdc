//! Gets the user's browser to the page.

use super::ticket::Ticket;
use crate::messages::say;
use anyhow::{Context, Result, bail};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, io::Write, thread};
use tempfile::NamedTempFile;

/// In an SSH session, the command that brings this machine's port to the user's own.
pub fn port_forward(port: u16) -> Option<String> {
    let connection = env::var("SSH_CONNECTION").ok();
    if connection.is_none() && !is_set("SSH_CLIENT") && !is_set("SSH_TTY") {
        return None;
    }
    let fields: Vec<_> = connection.iter().flat_map(|text| text.split_whitespace()).collect();
    let user = env::var("USER").map(|user| user + "@").unwrap_or_default();
    let destination = match fields[..] {
        [_, _, host, "22"] => format!("{user}{host}"),
        [_, _, host, ssh_port] => format!("-p {ssh_port} {user}{host}"),
        _ => format!("{user}HOST"),
    };
    Some(format!("ssh -N -L {port}:127.0.0.1:{port} {destination}"))
}

pub fn is_in_wsl() -> bool {
    is_set("WSL_DISTRO_NAME")
}

/// Whether the browser runs on another system, and so cannot read our files.
pub fn is_elsewhere() -> bool {
    cfg!(target_os = "linux") && (is_in_wsl() || is_set("VSCODE_IPC_HOOK_CLI"))
}

/// Any user can read a command line, so the browser starts on something that redirects to `url`: a
/// ticket, or else a private file, which lasts as long as the result.
pub fn launch(url: &str, ticket: Option<&Ticket>) -> Result<Option<NamedTempFile>> {
    let browsers = candidates()?;
    let (start, redirect) = match ticket {
        Some(ticket) => (ticket.url(), None),
        None => {
            let file = write_redirect(url).context("cannot write a file for the browser")?;
            (file_url(file.path()), Some(file))
        }
    };
    for browser in &browsers {
        let Some(mut command) = command_line(browser, &start) else { continue };
        // In a group of its own, so that Ctrl-C stops us and spares the browser.
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        if let Ok(mut child) = command.spawn() {
            let browser = browser.clone();
            thread::spawn(move || match child.wait() {
                Ok(status) if !status.success() => {
                    say(format_args!("{browser} failed ({status}); open the URL yourself"));
                }
                _ => {}
            });
            return Ok(redirect);
        }
    }
    bail!("cannot start a browser ({})", browsers.join(", "))
}

fn candidates() -> Result<Vec<String>> {
    let browsers = match env::var("BROWSER") {
        Ok(list) if !list.is_empty() => list,
        _ if is_set("SSH_CONNECTION") => bail!("this is an SSH session"),
        _ if cfg!(target_os = "macos") => "open".to_owned(),
        _ if is_in_wsl() => "wslview:rundll32.exe url.dll,FileProtocolHandler:xdg-open".to_owned(),
        _ => "xdg-open:sensible-browser:firefox:chromium:google-chrome".to_owned(),
    };
    Ok(browsers.split(':').map(str::to_owned).collect())
}

/// By the convention of `$BROWSER`: a command, in which `%s` stands for what to open.
fn command_line(browser: &str, url: &str) -> Option<Command> {
    let mut words = if Path::new(browser).is_file() {
        vec![browser.to_owned()]
    } else {
        shlex::split(browser)?
    };
    if !words.iter().skip(1).any(|word| word.contains("%s")) {
        words.push("%s".to_owned());
    }
    let mut command = Command::new(&words[0]);
    command.args(words[1..].iter().map(|word| word.replace("%s", url)));
    Some(command)
}

fn file_url(path: &Path) -> String {
    let encode = |&byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", path.as_os_str().as_encoded_bytes().iter().map(encode).collect::<String>())
}

fn write_redirect(url: &str) -> Result<NamedTempFile> {
    let mut file = tempfile::Builder::new()
        .prefix("buildprof-")
        .suffix(".html")
        .tempfile_in(readable_folder())?;
    let url = url.replace('&', "&amp;").replace('"', "&quot;");
    write!(
        file,
        "<!doctype html><meta charset=\"utf-8\"><title>buildprof</title>\n\
         <meta http-equiv=\"refresh\" content=\"0;url={url}\">\n<a href=\"{url}\">Open the recording</a>\n"
    )?;
    Ok(file)
}

/// A browser from a snap, as Ubuntu's are, has its own /tmp but can read the home folder.
fn readable_folder() -> PathBuf {
    let has_snap = |home: &PathBuf| {
        ["snap/firefox", "snap/chromium"].iter().any(|snap| home.join(snap).is_dir())
    };
    env::home_dir().filter(has_snap).unwrap_or_else(env::temp_dir)
}

fn is_set(name: &str) -> bool {
    env::var_os(name).is_some_and(|value| !value.is_empty())
}
