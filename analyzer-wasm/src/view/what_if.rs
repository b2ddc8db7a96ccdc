//! Predictions for the what-if tab.

use super::View;
use crate::analysis::{Change, Prediction, Scenario};
use crate::model::ProcessId;

const CHARTED_CORES: [u32; 8] = [1, 2, 4, 8, 16, 32, 64, 128];

question! {
    pub struct FasterJob {
        /// Any process of the job.
        pub process: ProcessId,
        pub factor: f64,
    }

    /// Whatever is null stays as it was recorded.
    pub struct WhatIf {
        pub jobs: Option<u32>,
        pub cores: Option<u32>,
        pub faster: Option<FasterJob>,
    }
}

answer! {
    pub struct Forecast {
        pub prediction: Prediction,
        /// Against the replay with nothing changed.
        pub change_s: f64,
        /// The jobs at once that its driver allows on those cores, if left to itself.
        pub slots: Option<u32>,
    }
}

impl View {
    pub(super) fn what_if(&self, what_if: WhatIf) -> Forecast {
        let prediction = self.analysis.predict(&self.scenario(what_if));
        let slots = self.analysis.slots_with(what_if.cores);
        Forecast { change_s: prediction.wall_s - prediction.baseline_wall_s, prediction, slots }
    }

    fn scenario(&self, WhatIf { jobs, cores, faster }: WhatIf) -> Scenario {
        let speed_up = |it: FasterJob| Change::Faster(self.analysis.job_of(it.process), it.factor);
        Scenario { jobs, cores, changes: Vec::from_iter(faster.map(speed_up)) }
    }

    /// The predicted time for each number of cores, with as many jobs at once.
    pub(super) fn scaling(&self, faster: Option<FasterJob>) -> Vec<(u32, f64)> {
        let scenario =
            |cores| self.scenario(WhatIf { jobs: Some(cores), cores: Some(cores), faster });
        CHARTED_CORES.map(|cores| (cores, self.analysis.predict_wall(&scenario(cores)))).into()
    }
}
