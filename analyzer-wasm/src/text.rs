//! Numbers and recorded text, written for people.

use crate::model::{Nanos, seconds};
use std::borrow::Cow;

/// Escapes whatever a terminal would act on instead of showing.
pub fn printable(text: &str) -> Cow<'_, str> {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let unsafe_to_show = |c: char| c.is_control() || reorders(c);
    if !text.contains(unsafe_to_show) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        match unsafe_to_show(character) {
            true => escaped.extend(character.escape_default()),
            false => escaped.push(character),
        }
    }
    escaped.into()
}

/// Marks the cut, if the text is longer than `most_chars`.
pub fn shortened(text: &str, most_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most_chars) {
        Some((cut, _)) => format!("{}…", &text[..cut]).into(),
        None => text.into(),
    }
}

/// The words as a line that a POSIX shell would split back into them.
pub fn shell_line(words: &[impl AsRef<str>]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+=.,/:@%".contains(c);
    let quoted = words.iter().map(AsRef::as_ref).map(|word| {
        match !word.is_empty() && word.chars().all(is_plain) {
            true => Cow::Borrowed(word),
            false => format!("'{}'", word.replace('\'', r"'\''")).into(),
        }
    });
    quoted.collect::<Vec<_>>().join(" ")
}

/// A shell's line, after a `cd` to its folder if that is known.
pub fn run_in(folder: Option<&str>, line: &str) -> String {
    match folder {
        Some(folder) => format!("cd {} && {line}", shell_line(&[folder])),
        None => line.to_owned(),
    }
}

pub fn duration(nanos: Nanos) -> String {
    duration_s(seconds(nanos))
}

pub fn duration_s(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        0.0 => "0".to_owned(),
        ..0.00995 => format!("{:.1} ms", seconds * 1e3),
        ..0.9995 => format!("{:.0} ms", seconds * 1e3),
        ..9.995 => format!("{seconds:.2} s"),
        ..99.95 => format!("{seconds:.1} s"),
        ..3599.5 => format!("{}m {:02}s", whole / 60, whole % 60),
        _ => format!("{}h {:02}m", whole / 3600, whole / 60 % 60),
    }
}

/// How long ago, as roughly as people say it.
pub fn age(nanos: Nanos) -> String {
    match seconds(nanos) {
        ..1.0 => "under a second".to_owned(),
        time @ ..120.0 => format!("{time:.0} s"),
        time @ ..7200.0 => format!("{:.0} minutes", time / 60.0),
        time @ ..172_800.0 => format!("{:.0} hours", time / 3600.0),
        time => format!("{:.0} days", time / 86_400.0),
    }
}

pub fn bytes(count: u64) -> String {
    match count as f64 {
        count @ ..999.5e3 => format!("{:.0} kB", count / 1e3),
        count @ ..999.5e6 => format!("{:.0} MB", count / 1e6),
        count => format!("{:.1} GB", count / 1e9),
    }
}

pub fn percent(part: f64, whole: f64) -> String {
    format!("{:.0}%", if whole > 0.0 { 100.0 * part / whole } else { 0.0 })
}

/// `SIGKILL`, or `signal 40`. The numbers are Linux's.
pub fn signal_name(signal: i32) -> String {
    const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM";
    match NAMES.split(' ').nth((signal as usize).wrapping_sub(1)) {
        Some(name) => format!("SIG{name}"),
        None => format!("signal {signal}"),
    }
}

/// "a", "a and b", "a, b and 3 more".
pub fn listed(names: &[String], most: usize) -> String {
    let mut shown = names[..names.len().min(most)].to_vec();
    if names.len() > most {
        shown.push(format!("{} more", names.len() - most));
    }
    match shown.split_last() {
        None => String::new(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} and {last}", others.join(", ")),
    }
}

/// `1 job`, `2 jobs`, `3 processes`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{count} {noun}{}", if count == 1 { "" } else { ending })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_round_into_the_next_unit() {
        let written = [0.0042, 0.9996, 12.34, 119.7, 3599.6].map(duration_s);
        assert_eq!(written, ["4.2 ms", "1.00 s", "12.3 s", "2m 00s", "1h 00m"]);
    }

    #[test]
    fn a_cut_is_marked() {
        assert_eq!([2, 3].map(|most| shortened("éèe", most)), ["éè…", "éèe"]);
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }
}
