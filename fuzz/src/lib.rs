//! What the fuzz targets share. `README.md` says how to run them.

use buildprof_analyzer::analysis::{Analysis, Scenario};
use buildprof_analyzer::export::{self, Format};
use buildprof_analyzer::rebuild::{Audit, Impact, ImpactQuestion, Steps, Why};
use buildprof_analyzer::report::{Layout, Report, Style};
use buildprof_analyzer::{diff, import};
use std::io;

/// Takes a file through all that the commands do with it.
pub fn exercise(file: &[u8]) {
    let Ok(build) = import::load(file) else { return };
    let analysis = Analysis::new(build);
    let scenario = Scenario { jobs: Some(3), cores: Some(2), ..Scenario::default() };
    let report = Report::new(&analysis, Some(&scenario)).with_jobs(&analysis);
    serde_json::to_writer(io::sink(), &report).unwrap();
    let (layout, steps) =
        (Layout::Terminal(Style { width: 80, colour: false }), Steps::new(&analysis));
    let earlier = diff::since(&analysis, &analysis).ok();
    let text = report.text(layout)
        + &Why::new(&analysis, &steps, earlier.as_slice()).text(layout)
        + &Impact::new(&analysis, &steps, &ImpactQuestion::default()).text(layout)
        + &Audit::new(&analysis, &steps).text(layout);
    assert!(!text.contains(|it: char| it.is_control() && it != '\n'), "{text:?}");

    for &(_, format) in Format::NAMED {
        let mut exported = Vec::new();
        export::write(&analysis, format, &mut exported).unwrap();
        if format == Format::Perfetto {
            let (before, after) = (analysis.build(), import::load(&exported).unwrap());
            assert_eq!(before.processes.end, after.processes.end);
            assert_eq!(before.files.count(), after.files.count());
        }
    }
}
