//! Keeps the readings of a few chosen probes during one run.

use clarith_ptx::coverage::{Probes, Reading, Recorder};

pub struct ProbeReadings {
    /// For each probe, its position among the readings.
    positions: Vec<Option<u32>>,
    readings: Vec<Reading>,
    /// Whether they leave out the lanes in which the result is discarded.
    is_gated: bool,
}

impl ProbeReadings {
    pub fn new(probes: &Probes, is_gated: bool) -> Self {
        Self { positions: vec![None; probes.list.len()], readings: Vec::new(), is_gated }
    }

    fn add(&mut self, probe: usize, reading: &Reading) {
        self.positions[probe].iter().for_each(|&at| self.readings[at as usize].merge(reading));
    }

    /// Calls `run` with a recorder that watches only some probes, and returns a reading for each of the `probes`, which may repeat.
    pub fn take<R: AsMut<Self>, T>(
        recorder: &mut R,
        probes: &[usize],
        run: impl FnOnce(&mut R) -> T,
    ) -> (T, Vec<Reading>) {
        let watched = recorder.as_mut();
        watched.readings = vec![Reading::default(); probes.len()];
        (0..probes.len()).rev().for_each(|at| watched.positions[probes[at]] = Some(at as u32));
        let outcome = run(recorder);
        let watched = recorder.as_mut();
        let mut readings = std::mem::take(&mut watched.readings);
        for (at, &probe) in probes.iter().enumerate() {
            if let Some(first) = watched.positions[probe].map(|it| it as usize).filter(|&first| first < at) {
                readings[at] = readings[first].clone();
            }
        }
        probes.iter().for_each(|&probe| watched.positions[probe] = None);
        (outcome, readings)
    }
}

impl AsMut<Self> for ProbeReadings {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Recorder for ProbeReadings {
    fn wants(&self, probe: usize) -> bool {
        self.positions[probe].is_some()
    }

    fn measure(&mut self, probe: usize, reading: &Reading) {
        if !self.is_gated {
            self.add(probe, reading);
        }
    }

    fn reach(&mut self, probe: usize, _: u32, reading: &Reading) {
        if self.is_gated {
            self.add(probe, reading);
        }
    }
}
