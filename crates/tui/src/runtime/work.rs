//! The effects that use a device. Each function blocks its thread, and sends messages as it goes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clarith_core::backend::BuildSettings;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::worker::{Pool, WorkerError};
use clarith_core::{discovery, doctor, files};
use clarith_tests::bench::{self, BenchError, Measurement};
use clarith_tests::describe::describe;
use clarith_tests::error_chart;
use clarith_tests::fuzz::Campaign;
use clarith_tests::repro;
use clarith_tests::runner::{self, ReproVerifier, Run};
use clarith_text::counted;

use super::outbox::Outbox;
use crate::message::{BenchEvent, ChartRequest, Message, ResultWithOptions, ThreadRequest};

pub fn run(run: &Run, campaign: Option<Campaign>, outbox: &Outbox) {
    let on_event = |event| outbox.send(Message::Running(event));
    let report = match campaign {
        Some(campaign) => run.fuzz(&campaign, on_event),
        None => run.execute(on_event),
    };
    outbox.send(Message::RunEnded(report.map(Arc::new).map_err(|error| error.to_string())));
}

pub fn chart(pool: &Pool, request: &Arc<ChartRequest>, devices: &[Device], build: &BuildSettings, outbox: &Outbox) {
    let ChartRequest { subject, sampling } = &**request;
    for device in devices {
        let samples = error_chart::measure(&mut pool.session(device), subject, build, sampling);
        if !pool.cancel.is_cancelled() {
            outbox.send(Message::ChartMeasured(
                request.clone(),
                device.label.clone(),
                samples.map_err(|it| it.to_string()),
            ));
        }
    }
}

pub fn record_thread(pool: &Pool, request: &ThreadRequest, outbox: &Outbox) {
    let ThreadRequest { suite, case, thread, device, settings } = request;
    let recording = runner::record_thread(&mut pool.session(device), suite, *case, settings, *thread);
    outbox.send(Message::ThreadRecorded(recording.map_err(|error| error.to_string())));
}

/// The description is beside the program, at `path`.
pub fn draft_description(
    pool: &Pool,
    program: &Path,
    path: PathBuf,
    device: &Device,
    build: &BuildSettings,
) -> Result<PathBuf, String> {
    let name = Path::new(program.file_name().unwrap_or_default());
    let text = describe(program, name, &[], &mut pool.session(device), build).map_err(|error| error.to_string())?;
    files::write_new(&path, text).map_err(|error| error.to_string())?;
    Ok(path)
}

pub fn discover(pool: Pool, outbox: &Outbox) {
    let inventory = discovery::discover(&pool, true);
    let has_problem =
        inventory.problem.is_some() || inventory.platforms.iter().any(|platform| platform.problem.is_some());
    outbox.send(Message::Discovered(inventory.clone()));
    if has_problem {
        outbox.send(Message::DoctorFindings(doctor::examine_opencl(&pool, &inventory)));
    }
}

pub fn measure(pool: &Pool, plans: &[(Vec<Measurement>, Device)], build_options: &BuildOptions, outbox: &Outbox) {
    for (plan, device) in plans {
        let mut remaining = plan.iter();
        let outcome = bench::run(&mut pool.session(device), plan, build_options, |event| {
            let mut finished =
                |rate| remaining.next().map(|it| BenchEvent::Finished(device.label.clone(), it.clone(), rate));
            let news = match event {
                bench::Event::Peaks(peaks) => Some(BenchEvent::Peaks(peaks)),
                bench::Event::Started(measurement) => Some(BenchEvent::Started(measurement.clone())),
                bench::Event::Measured(rate) => finished(Ok(rate)),
                bench::Event::Failed(_, error) => finished(Err(error.to_string())),
            };
            news.into_iter().for_each(|news| outbox.send(Message::Bench(news)));
        });
        match outcome {
            Ok(()) => {}
            Err(BenchError::Worker(WorkerError::Cancelled)) => break,
            Err(error) => outbox.send(Message::Done(Err(format!("Cannot measure {}: {error}", device.label)))),
        }
    }
    outbox.send(Message::Bench(BenchEvent::Ended));
}

pub fn save_reproducer(
    record: &ResultWithOptions,
    device: &Device,
    folder: &Path,
    pool: &Pool,
) -> Result<String, String> {
    let verifier = ReproVerifier { pool, present: std::slice::from_ref(device), workers: 1 };
    let outcomes = repro::write(&record.result, device, &record.options, folder, &verifier);
    let written = outcomes.into_iter().collect::<Result<Vec<_>, _>>().map_err(|error| error.to_string())?;
    let names = Vec::from_iter(written.iter().map(|it| it.path.display().to_string())).join("\n");
    match written.len() {
        0 => Err("This failure has no operands to repeat.".into()),
        count => Ok(format!("Saved {}, with a bug report in .md beside it:\n{names}", counted(count, "reproducer"))),
    }
}
