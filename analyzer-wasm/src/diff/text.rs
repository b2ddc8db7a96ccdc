//! The comparison for a terminal.

use super::{Diff, DiffSide, JobChange, NOISE_S, ToolChange};
use crate::report::Align::{Left, Path, Right};
use crate::report::{Page, Style};
use crate::text::{bytes, counted, duration_s};

const MOST_JOBS: usize = 10;
const MOST_TOOLS: usize = 5;

impl Diff {
    pub fn text(&self, style: Style) -> String {
        let mut page = Page::new(style);
        page.bold_line(&self.verdict());
        self.write_overview(&mut page);
        for (name, side) in [("first", &self.before), ("second", &self.after)] {
            if !side.complete {
                page.warning(&format!("The {name} recording is incomplete."));
            } else if let Some(code) = side.exit_code.filter(|&code| code != 0) {
                page.warning(&format!("The {name} build failed with status {code}."));
            }
        }
        if let Some((before, after)) = self.before.cores.zip(self.after.cores)
            && before != after
        {
            page.warning(&format!("The builds had different cores: {before}, then {after}."));
        }
        write_jobs(&mut page, "Slower", &self.slower);
        write_jobs(&mut page, "Faster", &self.faster);
        write_jobs(&mut page, "Appeared", &self.appeared);
        write_jobs(&mut page, "Vanished", &self.vanished);
        page.heading(&format!("Unchanged: {}", counted(self.unchanged_count as usize, "job")));
        write_jobs(&mut page, "Joined the critical path", &self.critical_path.joined);
        write_jobs(&mut page, "Left the critical path", &self.critical_path.left);
        write_tools(&mut page, &self.tools);
        page.finish()
    }

    fn verdict(&self) -> String {
        let percent = self.wall_change_percent.map_or(String::new(), |it| format!(" ({it:+.1}%)"));
        match self.wall_change_s {
            0.0 => "Both builds took the same time".to_owned(),
            change @ ..0.0 => format!("Faster by {}{percent}", duration_s(-change)),
            change => format!("Slower by {}{percent}", duration_s(change)),
        }
    }

    fn write_overview(&self, page: &mut Page) {
        let row = |name: &str, value: fn(&DiffSide) -> Option<f64>, show: fn(f64) -> String| {
            let (before, after) = value(&self.before).zip(value(&self.after))?;
            Some(vec![name.to_owned(), show(before), show(after), signed(after - before, show)])
        };
        let rows = [
            row("Wall time", |side| Some(side.wall_s), duration_s),
            row("Critical path", |side| Some(side.critical_path_s), duration_s),
            row("CPU time", |side| side.cpu_s, duration_s),
            row("Peak memory", |side| Some(side.peak_memory_bytes? as f64), |it| bytes(it as u64)),
            row("Jobs", |side| Some(side.job_count.into()), |count| count.to_string()),
        ];
        let columns = [("", Left), ("Before", Right), ("After", Right), ("Change", Right)];
        page.table(&columns, &rows.into_iter().flatten().collect::<Vec<_>>());
    }
}

fn signed(change: f64, show: fn(f64) -> String) -> String {
    match change {
        0.0 => "0".to_owned(),
        ..0.0 => format!("-{}", show(-change)),
        _ => format!("+{}", show(change)),
    }
}

fn write_jobs(page: &mut Page, title: &str, jobs: &[JobChange]) {
    if jobs.is_empty() {
        return;
    }
    page.heading(&format!("{title}: {}", counted(jobs.len(), "job")));
    let row = |job: &JobChange| {
        let time = |time: Option<f64>| time.map(duration_s).unwrap_or_default();
        let cause = job.rebuilt_input.clone().filter(|_| job.before_s.is_none());
        let change = signed(job.change_s, duration_s);
        vec![
            change,
            time(job.before_s),
            time(job.after_s),
            job.label.clone(),
            cause.unwrap_or_default(),
        ]
    };
    let columns = [
        ("Change", Right),
        ("Before", Right),
        ("After", Right),
        ("Job", Left),
        ("Rebuilt input", Path),
    ];
    page.table(&columns, &jobs.iter().take(MOST_JOBS).map(row).collect::<Vec<_>>());
    if jobs.len() > MOST_JOBS {
        page.aside("  ", &format!("and {} more", jobs.len() - MOST_JOBS));
    }
}

fn write_tools(page: &mut Page, tools: &[ToolChange]) {
    let changed = tools.iter().take(MOST_TOOLS).filter(|tool| tool.change_s.abs() >= NOISE_S);
    let row = |tool: &ToolChange| {
        let change = signed(tool.change_s, duration_s);
        vec![change, duration_s(tool.before_s), duration_s(tool.after_s), tool.name.clone()]
    };
    let rows: Vec<_> = changed.map(row).collect();
    if !rows.is_empty() {
        page.heading("Self time by tool");
        page.table(
            &[("Change", Right), ("Before", Right), ("After", Right), ("Tool", Left)],
            &rows,
        );
    }
}
