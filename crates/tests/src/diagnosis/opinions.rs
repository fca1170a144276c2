//! Trying a failure again in other settings, and what that says about who is at fault.

use std::fmt;

use clarith_core::backend::{Backend, BuildSettings};
use clarith_core::harness::Author;
use clarith_core::worker::Session;
use serde::{Deserialize, Serialize};

use crate::runner::Station;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "setting", rename_all = "kebab-case")]
pub enum Setting {
    OptimisationOff,
    OptimisationOn,
    OtherDevice {
        device: String,
        /// Where it is not the back end that failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        backend: Option<Backend>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RerunResult {
    Right,
    Wrong,
    DidNotRun,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rerun {
    #[serde(flatten)]
    pub setting: Setting,
    pub result: RerunResult,
}

/// `With optimisation off: wrong too`.
impl fmt::Display for Rerun {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.setting {
            Setting::OptimisationOff => write!(formatter, "With optimisation off"),
            Setting::OptimisationOn => write!(formatter, "With optimisation on"),
            Setting::OtherDevice { device, backend: None } => write!(formatter, "On {device}"),
            Setting::OtherDevice { device, backend: Some(backend) } => write!(formatter, "On {device} ({backend})"),
        }?;
        write!(formatter, ": {}", ["right", "wrong too", "could not run"][self.result as usize])
    }
}

/// `attempt` says whether the failure shows in a session, with optimisation on or off, or `None`
/// if it could not be run there.
pub fn gather(
    station: &mut Station,
    was_optimised: bool,
    has_ptx: bool,
    attempt: impl Fn(&mut Session, &BuildSettings, bool) -> Option<bool>,
) -> Vec<Rerun> {
    let result = |shows: Option<bool>| {
        shows.map_or(RerunResult::DidNotRun, |shows| if shows { RerunResult::Wrong } else { RerunResult::Right })
    };
    let setting = if was_optimised { Setting::OptimisationOff } else { Setting::OptimisationOn };
    let mut reruns =
        vec![Rerun { setting, result: result(attempt(&mut station.session, &station.build, !was_optimised)) }];
    for witness in &mut station.witnesses {
        // The same source must run there, or a right answer would say nothing about the driver.
        let backend = match (station.build.backend, witness.device().runs_ptx()) {
            (Backend::Ptx, false) if has_ptx => Backend::PtxEmulated,
            (Backend::Ptx, false) => Backend::Portable,
            (backend, _) => backend,
        };
        let shows = attempt(witness, &BuildSettings { backend, options: station.build.options.clone() }, was_optimised);
        let backend = (has_ptx && backend != station.build.backend).then_some(backend);
        reruns.push(Rerun {
            setting: Setting::OtherDevice { device: witness.device().label.clone(), backend },
            result: result(shows),
        });
    }
    reruns
}

/// Claims no more than the reruns show.
pub fn verdict(author: Author, reruns: &[Rerun]) -> String {
    let is_elsewhere = |rerun: &&Rerun| matches!(rerun.setting, Setting::OtherDevice { .. });
    let elsewhere = |result| reruns.iter().filter(is_elsewhere).any(|rerun| rerun.result == result);
    let here = |result| reruns.iter().any(|rerun| !is_elsewhere(&rerun) && rerun.result == result);
    let (right_elsewhere, wrong_elsewhere, optimisation_matters) =
        (elsewhere(RerunResult::Right), elsewhere(RerunResult::Wrong), here(RerunResult::Right));
    if author == Author::Driver {
        let mut verdict =
            String::from("The driver: OpenCL C defines this result, and the kernel holds nothing but the operation.");
        if optimisation_matters {
            verdict += " It depends on optimisation, which points at the compiler.";
        }
        if wrong_elsewhere {
            verdict += " Another device is wrong too: they may share a compiler, but check the specification before you report it.";
        }
        return verdict;
    }
    let kernel = if author == Author::Library { "clarith's kernel" } else { "the kernel" };
    match (optimisation_matters, right_elsewhere, wrong_elsewhere) {
        (true, ..) => format!(
            "Either the compiler, or undefined behaviour in {kernel} (signed overflow, aliasing, a wrong asm constraint): the result depends on optimisation."
        ),
        (_, false, true) => format!("Most likely {kernel}: it is wrong on every device that ran it."),
        (_, true, false) => format!(
            "Most likely this driver, unless {kernel} relies on undefined behaviour or takes another path here: it is right elsewhere."
        ),
        (_, true, true) => format!(
            "Unclear: devices disagree, so either {kernel} relies on undefined behaviour, or several drivers share a fault."
        ),
        _ if here(RerunResult::Wrong) => {
            format!(
                "Probably {kernel}: it is wrong with and without optimisation. Only a second device could clear the driver."
            )
        }
        _ => "Unclear: it could not be run in any other setting.".into(),
    }
}
