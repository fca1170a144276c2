//! `clarith list`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use clarith_arith::curves::CURVES;
use clarith_arith::extensions::{self, Extension};
use clarith_arith::{Type, ops};
use clarith_core::files::Topic;
use clarith_lang::cuda;
use clarith_tests::plan::{self, Job, Origin};
use clarith_tests::suite::{self, Detail};
use clarith_text::{counted, printable_line};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::selection::SelectionOptions;
use crate::exit::Exit;
use crate::output;
use crate::output_options::OutputOptions;

/// List suites and cases, without touching a device
#[derive(Args)]
#[command(
    after_help = "Examples:\n  clarith list --suites\n  clarith list u256 --filter carry\n  clarith list --operations"
)]
pub struct ListCommand {
    /// Embedded suites, files or folders [default: all the embedded suites]
    #[arg(value_name = "SUITE|PATH")]
    names: Vec<PathBuf>,

    /// Leave out the cases
    #[arg(long)]
    suites: bool,

    /// List the operations of calc, sweep and check instead
    #[arg(long, conflicts_with_all = ["names", "suites"])]
    operations: bool,

    /// With --operations, those of CUDA
    #[arg(long, requires = "operations")]
    cuda: bool,

    #[command(flatten)]
    destination: OutputOptions,

    #[command(flatten)]
    selection: SelectionOptions,
}

#[derive(Serialize)]
struct Listing<'a> {
    #[serde(serialize_with = "one_case_at_a_time")]
    cases: &'a [Job],
    suites: Vec<serde_json::Value>,
}

/// There may be millions of cases, so their JSON is not all built at once.
fn one_case_at_a_time<S: Serializer>(jobs: &[Job], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(jobs.iter().flat_map(|Job { origin, cases, .. }| {
        cases
            .iter()
            .map(|&case| json!({"id": origin.case_id(case), "suite": origin.name(), "name": origin.case_name(case)}))
    }))
}

impl ListCommand {
    pub fn run(mut self) -> anyhow::Result<Exit> {
        self.destination.check(if self.operations { Topic::Operations } else { Topic::Suites })?;
        if self.operations {
            return self.list_operations();
        }
        if self.names.is_empty() {
            self.names = suite::embedded_names().into_iter().map(PathBuf::from).collect();
        }
        let mut exit = Exit::Success;
        let suites = suite::find_in(Detail::Names, &self.names).into_iter().map(Job::whole);
        let checks = if self.suites { Vec::new() } else { plan::checks_beside(&self.names) };
        let mut jobs = self.selection.apply(suites.chain(checks).collect())?;
        jobs.retain(|job| {
            let Origin::Unreadable(unreadable) = &job.origin else {
                return true;
            };
            output::error(&unreadable.message);
            exit = Exit::BadInput;
            false
        });
        if exit == Exit::BadInput {
            self.destination.refuse_to_replace("a suite cannot be listed")?;
        }
        let suites = Vec::from_iter(jobs.iter().map(|Job { origin, cases, .. }| {
            json!({"id": origin.id(), "suite": origin.name(), "title": origin.title(), "cases": cases.len()})
        }));
        let json = Listing { cases: if self.suites { &[] } else { &jobs }, suites };
        self.destination.write(Topic::Suites, &json, || self.listing(&jobs))?;
        Ok(exit)
    }

    fn listing(&self, jobs: &[Job]) -> String {
        let heading = |Job { origin, cases, .. }: &Job| {
            let is_optional =
                matches!(origin, Origin::Suite(it) if it.path.is_none() && !suite::runs_by_default(&it.id));
            let title = format!("{}{}", origin.title(), if is_optional { " (runs only when named)" } else { "" });
            vec![printable_line(origin.name()), counted(cases.len(), "case"), printable_line(&title)]
        };
        if self.suites {
            return output::table(&Vec::from_iter(jobs.iter().map(heading)), 0);
        }
        let section = |job: &Job| {
            let ids = job.cases.iter().map(|&case| format!("  {}\n", printable_line(&job.origin.case_id(case))));
            output::table(&[heading(job)], 0) + &ids.collect::<String>()
        };
        jobs.iter().map(section).collect()
    }

    fn list_operations(&self) -> anyhow::Result<Exit> {
        let mut types: BTreeMap<String, Vec<Type>> = BTreeMap::new();
        let extension = Extension::parse(extensions::NAMED[0].0).map_err(anyhow::Error::msg)?;
        let of_library =
            ops::of_fields(Type::U256).chain(ops::on_curve(&CURVES[0])).chain(ops::in_extension(extension));
        let operations: Vec<_> = match self.cuda {
            true => {
                let own = cuda::operations::types().flat_map(cuda::operations::of_type);
                own.chain(ops::all().filter(|it| cuda::operations::is_librarys(*it))).chain(of_library).collect()
            }
            false => ops::all().chain(of_library).collect(),
        };
        operations.into_iter().for_each(|operation| types.entry(operation.usage()).or_default().push(operation.ty));
        let row = |(signature, types): (&String, &Vec<Type>)| {
            let names = Vec::from_iter(types.iter().map(Type::to_string)).join(" ");
            vec![signature.clone(), names.replace(&Type::INTEGERS.map(String::from).join(" "), "char..ulong")]
        };
        self.destination.write(Topic::Operations, &json!({"operations": types}), || {
            output::table(&Vec::from_iter(types.iter().map(row)), 0)
        })?;
        Ok(Exit::Success)
    }
}
