//! Whether loading the library into a program is worth its cost, judged by its earlier runs.

use std::cell::Cell;

/// Loading costs about as much as this many opens at the backstop.
const BREAK_EVEN_OPENS: f32 = 8.0;
/// An unknown program gets the library, since it may run only once and open a million files.
const FIRST_GUESS: f32 = 2.0 * BREAK_EVEN_OPENS;
const WEIGHT_OF_LATEST_RUN: f32 = 0.25;

pub struct Payoff {
    expected_opens: Cell<f32>,
    /// Opens that stopped even with the library: the loader's, and libc's internal ones.
    unavoidable_opens: Cell<u32>,
}

impl Default for Payoff {
    fn default() -> Self {
        Self { expected_opens: FIRST_GUESS.into(), unavoidable_opens: u32::MAX.into() }
    }
}

impl Payoff {
    pub fn is_likely(&self) -> bool {
        self.expected_opens.get() >= BREAK_EVEN_OPENS
    }

    /// `spared` is what the library handled, if this run had it.
    pub fn learn(&self, spared: Option<u32>, stopped: u32) {
        if spared.is_some() {
            self.unavoidable_opens.set(stopped);
        }
        let opens = spared.unwrap_or(stopped.saturating_sub(self.unavoidable_opens.get())) as f32;
        self.expected_opens.update(|old| old + (opens - old) * WEIGHT_OF_LATEST_RUN);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tiny_program_loses_the_library_until_it_opens_many_files() {
        let payoff = Payoff::default();
        assert!(payoff.is_likely());
        for _ in 0..3 {
            payoff.learn(Some(0), 20);
        }
        payoff.learn(None, 21);
        assert!(!payoff.is_likely());
        payoff.learn(None, 500);
        assert!(payoff.is_likely());
    }
}
