//! Running jobs on devices, and the one stream of events that every front end shows.
//!
//! [`Run::execute`] splits the jobs into `tasks`. Each device has a few executors that take those tasks in turn, and
//! an executor is a thread with a worker process. It runs a task through `suites` or `sweeps`, and sends each result
//! to the `dispatcher`, which is on the calling thread. [`Run::fuzz`] uses the same dispatcher.

mod against;
mod built_suite;
mod dispatcher;
mod error_samples;
mod executor;
mod experiment_budget;
mod fuzzing;
mod options;
mod repro_verifier;
mod retries;
mod round_scheduler;
mod run;
mod simulator_aids;
mod sources;
mod suites;
mod sweep_builds;
mod sweeps;
mod tasks;
mod threads;
mod whole_kernel;

pub use built_suite::excerpt;
pub use options::RunOptions;
pub use repro_verifier::ReproVerifier;
pub use run::{Activity, Event, NEWEST_API, Run, Settings, Stage};
pub use threads::record_thread;
