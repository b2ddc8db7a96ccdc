//! Decodes a text file however it was saved.

use std::borrow::Cow;

/// UTF-8, unless a byte-order mark says otherwise. Bytes that are not text become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Each line that is not empty, with its number. It may end in any of the three ways.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let (mut from, mut number) = (0, 1);
    let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).chain([text.len()]);
    let all = ends.map(move |end| {
        let line = (number, &text[from..end]);
        from = end + 1;
        number += usize::from(!text[end..].starts_with("\r\n"));
        line
    });
    all.filter(|(_, line)| !line.trim_ascii().is_empty())
}

/// The number of the line that holds the byte at `offset`, from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count() + 1
}

/// Undoes what a terminal or a web page does to a program's output: colours, no-break spaces,
/// other line ends and empty lines.
pub fn as_printed(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        match character {
            '\x1b' => _ = characters.find(char::is_ascii_alphabetic),
            '\r' | '\n' if plain.ends_with('\n') => {}
            '\r' => plain.push('\n'),
            '\u{a0}' => plain.push(' '),
            _ => plain.push(character),
        }
    }
    plain
}
