//! Shrinks a whole kernel on which a card and the simulator differ, until a few instructions of PTX are left.
//!
//! The simulator says what every altered program must give, so a change need not keep the kernel's meaning. A candidate
//! counts if the simulator sees no mistake in it and the card still differs.

use std::collections::HashSet;
use std::sync::Arc;

use clarith_core::build_options::Switch;
use clarith_ptx::sanitizer::{Kernel, KernelArgument, KernelLaunch, Limits, Memory, Usage};
use clarith_ptx::{Change, Listing, Module, OBSERVED_BYTES, Place, Rules, Simulator, ThreadValues};

use super::rerunner::{Conditions, Rerunner};
use super::shrink::{Pass, Shrunk, shrink};

/// A changed loop may never end. This is about a second's worth of steps.
const STEP_LIMIT: u64 = 1 << 24;
/// Each observation costs a build, so a long listing gets only those that split it evenly.
const MAX_OBSERVATIONS: usize = 15;
const MAX_OBSERVED_THREADS: usize = 1 << 22;

pub struct Miscompile {
    pub listing: Listing,
    pub launch: KernelLaunch,
    /// What the simulator leaves in the arguments.
    pub expected: Memory,
    /// The first wrong element: the simulator's bits, and the card's.
    pub results: [u64; 2],
    /// It is right when the assembler does not optimise, and so must every simpler form be.
    needs_optimisation: bool,
    /// The first instruction to which PTX gives no one answer.
    pub unspecified: Option<(Place, &'static str)>,
    /// Those of the thread that wrote that element.
    values: ThreadValues,
    first_line: usize,
}

type Candidate = (Listing, KernelLaunch);

impl Miscompile {
    /// `None` unless the card and the simulator differ on it.
    fn of(rerunner: &mut dyn Rerunner, (listing, launch): Candidate, needs_optimisation: bool) -> Option<Self> {
        let (ptx, first_line) = listing.text([launch.blocks, launch.threads]);
        let simulator = Simulator::new(Module::parse(&ptx).ok()?.into());
        let limits = Limits { steps: STEP_LIMIT, is_cancelled: &|| false, on_progress: &|_| () };
        let kernel = Kernel { simulator: &simulator, launch: &launch, rules: Rules::Strict, limits };
        let sanitized = kernel.sanitize().ok()?;
        let finished = sanitized.finished.filter(|_| sanitized.mistakes.is_empty())?;
        let actual = rerunner.run_kernel(&ptx, &launch, Conditions::Usual)?;
        let is_settled = |position, offset| {
            finished.writer(position, offset).is_some_and(|it| !it.is_atomic || launch.only_blocks.is_none())
        };
        let (mut position, mut offset) = launch.first_difference([&finished.memory, &actual], is_settled)?;
        let unspecified = kernel.first_unspecified(false).ok()?;
        if needs_optimisation || unspecified.is_some() {
            // An approximation differs from the simulator's at every level of optimisation, and a miscompile does not.
            let plain = rerunner.run_kernel(&ptx, &launch, Conditions::Assembled(Switch::NoAssemblerOptimisation))?;
            let counts = |position: usize, offset: usize| {
                is_settled(position, offset) && plain[position][offset] != actual[position][offset]
            };
            (position, offset) = launch.first_difference([&finished.memory, &actual], counts)?;
        }
        // A change may have made an address into a result, and the card has its own addresses.
        (kernel.relocated(&ptx)? == finished.memory).then_some(())?;
        let thread = finished.writer(position, offset)?.thread;
        let mut values =
            ThreadValues::new(simulator.module().clone(), thread.block * launch.block_threads() + thread.in_block);
        kernel.watch(&mut values).ok()?;
        let size = launch.arguments[position].element_bytes.min(8);
        let element = |memory: &Memory| {
            memory[position][offset / size * size..][..size]
                .iter()
                .rev()
                .fold(0, |bits, &byte| bits << 8 | u64::from(byte))
        };
        let results = [&finished.memory, &actual].map(element);
        Some(Self {
            listing,
            launch,
            expected: finished.memory,
            results,
            needs_optimisation,
            unspecified,
            values,
            first_line,
        })
    }

    pub fn ptx(&self) -> String {
        self.listing.text([self.launch.blocks, self.launch.threads]).0
    }

    fn changed(&self, change: &Change) -> Candidate {
        let (mut listing, mut launch) =
            (self.listing.changed(change, &self.values, self.first_line), self.launch.clone());
        if listing.is_observed() && !self.listing.is_observed() {
            let parameter = launch.arguments.last().map_or(0, |it| it.parameter + 1);
            let bytes = vec![0; OBSERVED_BYTES * launch.block_count() * launch.block_threads()];
            launch.arguments.push(KernelArgument {
                parameter,
                usage: Usage::InputOutput,
                bytes,
                element_bytes: OBSERVED_BYTES,
                is_padded: false,
            });
        }
        let kept = listing.remove_unused_parameters();
        launch.arguments.retain_mut(|argument| {
            kept.binary_search(&argument.parameter).map(|index| argument.parameter = index as u32).is_ok()
        });
        (listing, launch)
    }
}

#[derive(Clone, Copy)]
enum Simplification {
    Grid,
    Observe,
    /// The listing is cut into at most this many parts, and each in turn is replaced by its values.
    Replace(usize),
    Unguard,
    Buffers,
}

enum Step {
    OneBlock,
    OneThread,
    Change(Change),
    Truncate { position: usize, bytes: usize },
}

struct Simplify {
    kind: Simplification,
    /// Many steps lead to the same program, and each build takes a good part of a second.
    tried: HashSet<blake3::Hash>,
}

fn complexity((listing, launch): (&Listing, &KernelLaunch)) -> impl Ord {
    (
        launch.block_count() * launch.block_threads(),
        listing.size(),
        launch.arguments.iter().map(|it| it.bytes.len()).sum::<usize>(),
    )
}

impl Pass for Simplify {
    type Failure = Miscompile;
    type Candidate = Step;

    fn candidates(&mut self, Miscompile { listing, launch, .. }: &Miscompile) -> Vec<Step> {
        let changes = match self.kind {
            Simplification::Grid => return vec![Step::OneBlock, Step::Change(Change::DropUnreached), Step::OneThread],
            Simplification::Observe if launch.block_count() * launch.block_threads() > MAX_OBSERVED_THREADS => {
                Vec::new()
            }
            Simplification::Observe => listing.observations().into_iter().take(MAX_OBSERVATIONS).collect(),
            Simplification::Replace(parts) => listing.replacements(listing.size().0.div_ceil(parts).max(1)),
            Simplification::Unguard => listing.unguardings(),
            Simplification::Buffers => {
                let buffers = launch.arguments.iter().enumerate().filter(|(_, it)| it.usage != Usage::Value);
                let lengths = |(position, buffer): (usize, &KernelArgument)| {
                    let element = buffer.element_bytes;
                    (0..7).map(move |step| Step::Truncate { position, bytes: element << (3 * step) })
                };
                return buffers.flat_map(lengths).collect();
            }
        };
        changes.into_iter().map(Step::Change).collect()
    }

    fn try_batch(
        &mut self,
        rerunner: &mut dyn Rerunner,
        failure: &Miscompile,
        mut batch: Vec<Step>,
    ) -> Option<Miscompile> {
        let (listing, launch) = match batch.pop()? {
            Step::Change(change) => failure.changed(&change),
            Step::OneBlock => {
                let (listing, launch) = failure.changed(&Change::Fix(&["%ctaid", "%nctaid"]));
                (listing, KernelLaunch { blocks: [1; 3], only_blocks: None, ..launch })
            }
            Step::OneThread => {
                let (listing, launch) = failure.changed(&Change::Fix(&["%tid", "%ntid", "%lane"]));
                (listing, KernelLaunch { threads: [1; 3], ..launch })
            }
            Step::Truncate { position, bytes } => {
                let mut launch = failure.launch.clone();
                launch.arguments[position].bytes.truncate(bytes);
                (failure.listing.clone(), launch)
            }
        };
        let lengths = Vec::from_iter(launch.arguments.iter().map(|it| it.bytes.len()));
        let text = format!(
            "{} {:?} {lengths:?}",
            listing.text([launch.blocks, launch.threads]).0,
            [launch.blocks, launch.threads]
        );
        let is_simpler = complexity((&listing, &launch)) < complexity((&failure.listing, &failure.launch));
        (is_simpler && self.tried.insert(blake3::hash(text.as_bytes())))
            .then(|| Miscompile::of(rerunner, (listing, launch), failure.needs_optimisation))?
    }

    fn must_stop(&self, rerunner: &dyn Rerunner, _: usize) -> bool {
        rerunner.is_out_of_time()
    }
}

/// The `module` was decoded from the `ptx`, and the `block` wrote a wrong element. `None` if the fault does not show once
/// products are kept from fusing.
pub fn shrink_miscompile(
    rerunner: &mut dyn Rerunner,
    ptx: &str,
    module: &Arc<Module>,
    launch: &KernelLaunch,
    block: usize,
) -> Option<Shrunk<Miscompile>> {
    let listing = Listing::new(ptx, module, &launch.kernel)?.changed(
        &Change::ForbidFusion,
        &ThreadValues::new(module.clone(), 0),
        0,
    );
    let mut launch = launch.clone();
    for argument in launch.arguments.iter_mut().filter(|it| it.usage == Usage::Output) {
        argument.usage = Usage::InputOutput;
    }
    // Simulating one block makes every later step quick.
    let alone = KernelLaunch { only_blocks: (launch.block_count() > 1).then(|| vec![block]), ..launch.clone() };
    let mut tries = [true, false]
        .into_iter()
        .flat_map(|needs_optimisation| [(&alone, needs_optimisation), (&launch, needs_optimisation)]);
    let first = tries.find_map(|(launch, needs_optimisation)| {
        Miscompile::of(rerunner, (listing.clone(), launch.clone()), needs_optimisation)
    })?;
    use Simplification::*;
    let kinds = [
        Grid,
        Observe,
        Replace(2),
        Replace(4),
        Replace(16),
        Observe,
        Replace(64),
        Replace(usize::MAX),
        Unguard,
        Buffers,
    ];
    Some(shrink(rerunner, first, &mut kinds.map(|kind| Simplify { kind, tried: HashSet::new() })))
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;

    /// A card whose optimiser takes one kind of shift for another.
    struct FaultyCard {
        builds: usize,
    }

    impl Rerunner for FaultyCard {
        fn run_kernel(&mut self, ptx: &str, launch: &KernelLaunch, conditions: Conditions) -> Option<Memory> {
            self.builds += 1;
            let ptx = if conditions == Conditions::Usual { ptx.replace("shr.s32", "shr.u32") } else { ptx.into() };
            // Its buffers lie elsewhere than the simulator's, and not always in one place.
            let ptx = ptx
                .replace(".address_size 64", &format!(".address_size 64\n.global .b8 other[{}];", 256 * self.builds));
            let simulator = &Simulator::new(Module::parse(&ptx).ok()?.into());
            let limits = Limits { steps: STEP_LIMIT, is_cancelled: &|| false, on_progress: &|_| () };
            Kernel {
                simulator,
                launch: &KernelLaunch { only_blocks: None, ..launch.clone() },
                rules: Rules::Strict,
                limits,
            }
            .watch(&mut ())
            .ok()
        }
    }

    /// A thousand steps of a hash, of which one is `middle`.
    fn shrunk(middle: &str) -> (Option<Miscompile>, usize) {
        let mut ptx = ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k(.param .u64 out) {\n\
            .reg .b32 %r<1010>;\n.reg .b64 %rd<3>;\nld.param.u64 %rd1, [out];\nmov.u32 %r1, %tid.x;\nmov.u32 %r2, %ctaid.x;\n\
            mad.lo.u32 %r3, %r2, 64, %r1;\n"
            .to_owned();
        for step in 4..1004 {
            let opcode = if step == 617 { middle } else { ["add.u32", "xor.b32", "mul.lo.u32"][step % 3] };
            _ = writeln!(ptx, "{opcode} %r{step}, %r{}, {};", step - 1, if step == 617 { 3 } else { 2 * step + 1 });
        }
        ptx += "mad.wide.u32 %rd2, %r3, 4, %rd1;\nst.global.u32 [%rd2], %r1003;\nret;\n}\n";
        let output = KernelArgument {
            parameter: 0,
            usage: Usage::Output,
            bytes: vec![0; 1024],
            element_bytes: 4,
            is_padded: false,
        };
        let launch = KernelLaunch {
            kernel: "k".into(),
            blocks: [4, 1, 1],
            threads: [64, 1, 1],
            dynamic_shared_bytes: 0,
            only_blocks: None,
            arguments: vec![output],
            is_opencl: false,
        };
        let card = &mut FaultyCard { builds: 0 };
        (
            shrink_miscompile(card, &ptx, &Module::parse(&ptx).unwrap().into(), &launch, 2).map(|it| it.failure),
            card.builds,
        )
    }

    #[test]
    fn a_thousand_instructions_shrink_to_the_wrong_one() {
        let (Some(failure), builds) = shrunk("shr.s32") else { panic!("no fault was found") };
        let instructions = Vec::from_iter(failure.listing.instructions().into_iter().map(|(text, _)| text));
        assert_eq!(instructions[0], "shr.s32 %r617, %r616, 3;", "{instructions:?}");
        assert!(instructions.len() <= 2 && builds < 100, "{builds} builds, {instructions:?}");
        assert_eq!((failure.launch.blocks, failure.launch.threads), ([1; 3], [1; 3]));
        assert_eq!(failure.results[0] >> 29, 7);
    }

    #[test]
    fn a_card_that_agrees_gives_nothing_to_shrink() {
        assert!(shrunk("shl.b32").0.is_none());
    }
}
