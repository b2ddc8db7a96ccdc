//! Steps through the outer levels of a JSON text one value at a time, so that memory stays small
//! and a file that stops short yields what it has.

use crate::import::{ImportError, text::line_at};
use serde::Deserialize;

pub enum Halt {
    /// The text ended early.
    Cut,
    Failed(ImportError),
}

impl From<ImportError> for Halt {
    fn from(error: ImportError) -> Self {
        Self::Failed(error)
    }
}

#[derive(Clone)]
pub struct Cursor<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        // A crash can leave zeros where the end of a file should be.
        let text = text.trim_end_matches(['\0', '\x1a']);
        Self { text, rest: text }
    }

    /// The next byte that is not white space.
    pub fn peek(&mut self) -> Option<u8> {
        self.rest = self.rest.trim_ascii_start();
        self.rest.bytes().next()
    }

    pub fn eat(&mut self, punctuation: u8) -> bool {
        let found = self.peek() == Some(punctuation);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    pub fn expect(&mut self, punctuation: u8) -> Result<(), Halt> {
        if self.eat(punctuation) {
            return Ok(());
        }
        Err(self.unexpected(&format!("`{}`", char::from(punctuation))))
    }

    pub fn unexpected(&mut self, wanted: &str) -> Halt {
        match self.peek() {
            Some(_) => self.fault(0, &format!("expected {wanted}")),
            None => Halt::Cut,
        }
    }

    pub fn value<T: Deserialize<'a>>(&mut self) -> Result<T, Halt> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter();
        match values.next().ok_or(Halt::Cut)? {
            Ok(value) => {
                self.rest = &self.rest[values.byte_offset()..];
                Ok(value)
            }
            Err(error) if error.is_eof() => Err(Halt::Cut),
            Err(error) => {
                let message = error.to_string();
                let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
                Err(self.fault(error.line().saturating_sub(1), cause))
            }
        }
    }

    pub fn fault(&self, lines_ahead: usize, cause: &str) -> Halt {
        let offset = self.text.len() - self.rest.len();
        let line = line_at(self.text, offset) + lines_ahead;
        let cause: String = cause.chars().take(200).collect();
        ImportError::Malformed(format!(
            "damaged JSON trace: line {line}, from byte {offset}: {cause}"
        ))
        .into()
    }
}
