//! Which colour of the page's palette each bar has.

use super::View;
use crate::analysis::Category;
use crate::model::{PhaseId, ProcessId};

const PHASE_COLOURS: u8 = 6;
const FIRST_PHASE_COLOUR: u8 = Category::ALL.len() as u8;
pub const HEADING_COLOUR: u8 = FIRST_PHASE_COLOUR + PHASE_COLOURS;

/// The names that the style sheet gives them, by number.
pub fn names() -> Vec<String> {
    let categories = Category::ALL.iter().map(|category| category.name().replace('_', "-"));
    let phases = (0..PHASE_COLOURS).map(|number| format!("phase-{number}"));
    categories.chain(phases).chain(["thread".to_owned()]).collect()
}

pub fn of_category(category: Category) -> u8 {
    Category::ALL.iter().position(|&it| it == category).unwrap_or(0) as u8
}

impl View {
    pub(super) fn process_colour(&self, process: ProcessId) -> u8 {
        of_category(self.analysis.category(process))
    }

    /// The same for one name in every recording.
    pub(super) fn phase_colour(&self, phase: PhaseId) -> u8 {
        let build = self.analysis.build();
        let name = build.strings.bytes(build.phases[phase].name);
        let hash =
            name.iter().take(64).fold(0_u32, |hash, &byte| (hash * 33 + byte as u32) % 65_521);
        FIRST_PHASE_COLOUR
            + match name {
                // These two lie side by side in every summary.
                b"Frontend" => 1,
                b"Backend" => 4,
                _ => (hash % u32::from(PHASE_COLOURS)) as u8,
            }
    }
}
