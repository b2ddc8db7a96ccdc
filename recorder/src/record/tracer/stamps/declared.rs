//! The files that the rules which ran name, whether or not any command opens them.

use buildprof_proto::{Input, InputKind, Rules};
use foldhash::HashMap;
use std::ops::Range;

/// As much of one tool's rules as tells their files, in flat lists.
#[derive(Default)]
pub struct Book {
    pub folder: Vec<u8>,
    text: Vec<u8>,
    names: Vec<Range<u32>>,
    is_listed: Vec<bool>,
    /// Each rule's targets and then its inputs.
    files: Vec<u32>,
    /// Where each rule's targets start, its inputs start, and those end.
    rules: Vec<[u32; 3]>,
    /// The targets of the rules that ran.
    pub made: Vec<u32>,
}

pub type Books = HashMap<u32, Book>;

impl Book {
    pub fn name(&self, index: u32) -> &[u8] {
        let Range { start, end } = self.names[index as usize];
        &self.text[start as usize..end as usize]
    }

    /// Returns the names that have come to matter.
    pub fn add(&mut self, part: &Rules) -> Vec<u32> {
        for name in &part.names {
            let start = self.text.len() as u32;
            self.text.extend(name);
            self.names.push(start..self.text.len() as u32);
        }
        self.is_listed.resize(self.names.len(), false);
        let mut named = Vec::new();
        for rule in &part.rules {
            let first_target = self.files.len();
            self.files.extend(&rule.targets);
            let first_input = self.files.len();
            let is_timed = |input: &Input| input.kind != InputKind::OrderOnly;
            self.files.extend(rule.each_input().filter(is_timed).map(|input| input.name));
            self.rules.push([first_target, first_input, self.files.len()].map(|it| it as u32));
            // A phony rule passes its inputs on to those that name it.
            if rule.is_phony {
                named.extend(&self.files[first_input..]);
            }
        }
        for rule in part.duties.iter().filter_map(|duty| duty.rule) {
            let [first_target, first_input, end] = self.rules[rule as usize].map(|it| it as usize);
            named.extend(&self.files[first_target..end]);
            self.made.extend(&self.files[first_target..first_input]);
        }
        named.retain(|&name| !std::mem::replace(&mut self.is_listed[name as usize], true));
        named
    }
}
