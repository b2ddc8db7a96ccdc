//! The rules that were up to date in this build. An edit may start one, at a cost that is unknown.

use crate::analysis::Analysis;
use crate::model::{InputKind, Rule, Rulebook, StrId};
use crate::rebuild::steps::Steps;
use crate::tools::join_path;
use foldhash::{HashMap, HashSet};

/// For each file that triggers such a rule, the target of one, as its rule spells it.
pub(super) struct Unrun(HashMap<StrId, StrId>);

impl Unrun {
    pub fn find(analysis: &Analysis, steps: &Steps) -> Self {
        let build = analysis.build();
        let ran = HashSet::from_iter(steps.all.iter().filter_map(|step| step.rule));
        let targets_of_steps = HashSet::from_iter(steps.targets.all().iter().copied());
        let path_of = |book: &Rulebook, name| {
            let (folder, name) = (build.strings.text(book.folder), build.strings.text(name));
            steps.files.find(build, &join_path(&folder, &name))
        };
        // Another make of the same build may have got there first.
        let is_made =
            |path| targets_of_steps.contains(&path) || !steps.files.edits(path).is_empty();
        let mut triggered = HashMap::default();
        for (index, book) in build.rulebooks.iter().enumerate() {
            for (number, rule) in (0..).zip(&book.rules) {
                let target = book.target(number);
                if !has_command(rule)
                    || ran.contains(&(index, number))
                    || path_of(book, target).is_some_and(is_made)
                {
                    continue;
                }
                for input in rule.each_input().filter(|it| it.kind != InputKind::OrderOnly) {
                    if let Some(path) = path_of(book, book.name(input.name)) {
                        triggered.entry(path).or_insert(target);
                    }
                }
            }
        }
        Self(triggered)
    }

    pub fn target_for(&self, analysis: &Analysis, path: StrId) -> Option<String> {
        Some(analysis.relative(&analysis.build().strings.text(*self.0.get(&path)?)).to_owned())
    }
}

/// Make keeps a place only for a recipe.
fn has_command(rule: &Rule) -> bool {
    !rule.is_phony && rule.written_in.is_some()
}
