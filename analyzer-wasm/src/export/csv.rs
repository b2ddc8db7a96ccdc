//! The processes as a table for a spreadsheet.

use crate::analysis::Analysis;
use crate::model::{ProcessId, seconds};
use std::io::{self, Write};

const HEADER: &str = "id,parent,pid,label,tool,action,cwd,start_s,end_s,duration_s,self_s,cpu_s,\
                      max_rss_bytes,exit_code,signal,command";

pub(super) fn write(analysis: &Analysis, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{HEADER}")?;
    let mut processes = analysis.build().processes.ids();
    processes.try_for_each(|process| writeln!(out, "{}", cells(analysis, process).join(",")))
}

fn cells(analysis: &Analysis, id: ProcessId) -> [String; 16] {
    let processes = &analysis.build().processes;
    let argv = processes.execs[id].last().map_or(Vec::new(), |exec| analysis.words(&exec.argv));
    let argv = analysis.argv_with_response_files(id).unwrap_or(argv);
    let (exit_code, signal) = analysis.ending(id);
    [
        id.0.to_string(),
        number(processes.parent[id].map(|parent| parent.0)),
        number(processes.pid[id]),
        text_cell(analysis.label(id)),
        text_cell(analysis.tool(id)),
        analysis.category(id).name().to_owned(),
        text_cell(&analysis.build().strings.text(processes.cwd[id])),
        seconds(processes.start[id]).to_string(),
        seconds(processes.end[id]).to_string(),
        seconds(processes.duration(id)).to_string(),
        seconds(analysis.self_time(id)).to_string(),
        number(processes.cpu(id).map(seconds)),
        number(processes.usage.get(id).max_rss_bytes),
        number(exit_code),
        number(signal),
        text_cell(&crate::text::shell_line(&argv)),
    ]
}

fn number(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Quotes a cell, and keeps a spreadsheet from running it as a formula.
fn text_cell(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    let text = format!("{}{}", if is_formula { "'" } else { "" }, crate::text::printable(text));
    if text.contains([',', '"', ';']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

#[cfg(test)]
mod tests {
    use super::text_cell;

    #[test]
    fn cells_are_never_formulas() {
        assert_eq!(text_cell("=SUM(1,2)"), "\"'=SUM(1,2)\"");
        assert_eq!(text_cell("\t@x"), "'\\t@x");
        assert_eq!(text_cell("say \"hi\""), "\"say \"\"hi\"\"\"");
    }
}
