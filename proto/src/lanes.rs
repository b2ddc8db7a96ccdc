//! Finds a track on which a slice nests. Perfetto silently corrupts slices that merely overlap.

/// Bounds the search when hardly anything nests.
const MAX_OPEN_LANES: usize = 16;

#[derive(Default)]
pub struct Lanes {
    lanes: Vec<Lane>,
}

struct Lane {
    track: u64,
    last_start_ns: u64,
    open_ends_ns: Vec<u64>,
}

impl Lanes {
    /// Places the slice on a known track, if it fits on one.
    pub fn place(&mut self, start_ns: u64, end_ns: u64) -> Option<u64> {
        self.lanes.iter_mut().find_map(|lane| lane.accept(start_ns, end_ns).then_some(lane.track))
    }

    pub fn open(&mut self, track: u64, start_ns: u64, end_ns: u64) {
        self.lanes.truncate(MAX_OPEN_LANES - 1);
        self.lanes.push(Lane { track, last_start_ns: start_ns, open_ends_ns: vec![end_ns] });
    }
}

impl Lane {
    fn accept(&mut self, start_ns: u64, end_ns: u64) -> bool {
        if start_ns < self.last_start_ns {
            return false;
        }
        self.last_start_ns = start_ns;
        while self.open_ends_ns.pop_if(|open_end| *open_end <= start_ns).is_some() {}
        let nests = self.open_ends_ns.last().is_none_or(|&outer_end| end_ns <= outer_end);
        if nests {
            self.open_ends_ns.push(end_ns);
        }
        nests
    }
}
