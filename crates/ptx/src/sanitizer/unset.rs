//! Finds an unset value that reaches an output, down to the word of memory or the thread of a shuffle.

use super::{Finished, Kernel, Mistake, MistakeKind};
use crate::instruction::{Op, Space};
use crate::lanes::{WARP_SIZE, lanes_of, ones};
use crate::machine::{Cause, Effect, Event, Launch, Pattern, Rubbish, Step, Stop, Thread, Unset, Watcher};
use crate::module::{Site, address};
use crate::unset::{UnsetValue, switched, tipping_count};

/// The checked run had zeros in whatever was unset.
const OTHER_PATTERNS: [Pattern; 4] = [Pattern::Ones, Pattern::Huge, Pattern::HugeNegative, Pattern::Noise];

const MAX_SOUGHT: usize = 8;
/// A float or an integer that a kernel is unlikely to hold for any other reason.
const MARK: u64 = 0x6d6d_6d6d_6d6d_6d6d;

/// Collects the numbers that unset values are tested for equality with. No fixed pattern would pass such a test.
#[derive(Default)]
struct SoughtNumbers(Vec<Pattern>);

impl Watcher for SoughtNumbers {
    fn see(&mut self, step: &Step) {
        let Op::Compare(comparison) = step.instruction.op else { return };
        let (mask, [left, right, ..]) = (ones(comparison.ty.bits), step.sources);
        let pairs = lanes_of(step.active).flat_map(|lane| [[left[lane], right[lane]], [right[lane], left[lane]]]);
        for [value, other] in pairs.filter(|_| comparison.relation.less == comparison.relation.greater) {
            // A narrow value is widened before it is compared.
            let width = [8, 16, 32, 64].into_iter().find(|&width| value & mask == MARK & ones(width));
            let pattern = width.map(|width| Pattern::Repeated((other & ones(width)) * (u64::MAX / ones(width))));
            let is_new = |it: &Pattern| {
                self.0.len() < MAX_SOUGHT && !self.0.contains(it) && ![0, MARK].map(Pattern::Repeated).contains(it)
            };
            self.0.extend(pattern.filter(is_new));
        }
    }
}

/// Finds the first read of a word, in the block that it is asked about or else in any.
struct FirstRead {
    space: Space,
    position: usize,
    wanted_block: usize,
    block: usize,
    found: Option<(Site, Vec<Site>, Thread)>,
}

impl Watcher for FirstRead {
    fn see(&mut self, _: &Step) {}

    fn notice(&mut self, event: Event) {
        let is_settled =
            self.found.as_ref().is_some_and(|it| it.2.block == self.wanted_block || self.block != self.wanted_block);
        match event {
            Event::BlockEntered(block) => self.block = block,
            Event::Access { origin, lanes, spots, bytes, effect: Effect::Read | Effect::Atomic } if !is_settled => {
                let has_word = |start: usize| start < self.position + 4 && self.position < start + bytes;
                if let Some(lane) =
                    lanes_of(lanes).find(|&lane| spots.space(lane) == self.space && has_word(spots.positions[lane]))
                {
                    let thread = Thread { block: self.block, in_block: origin.warp * WARP_SIZE + lane };
                    self.found = Some((origin.site, origin.calls.into(), thread));
                }
            }
            _ => {}
        }
    }
}

/// How a run with other rubbish differed.
enum Symptom {
    /// By the argument's position, and the offset there.
    Output(usize, usize),
    Stopped,
}

impl Kernel<'_> {
    pub(super) fn find_unset_value(&self, checked: &Finished) -> Result<Option<Mistake>, Stop> {
        let sought = std::iter::once_with(|| {
            let mut sought = SoughtNumbers::default();
            _ = self
                .run_watched(&Launch { rubbish: Pattern::Repeated(MARK).into(), ..self.machine_launch() }, &mut sought);
            sought.0
        });
        for pattern in OTHER_PATTERNS.into_iter().chain(sought.flatten()) {
            let launch = Launch { rubbish: pattern.into(), ..self.machine_launch() };
            let (symptom, thread) = match self.run(&launch, || ()) {
                Err(stop) if stop.cause == Cause::Cancelled => return Err(stop),
                Err(stop) => (Symptom::Stopped, stop.thread),
                Ok(memory) => {
                    let is_written = |position, offset| checked.writer(position, offset).is_some();
                    let Some((position, offset)) = self.launch.first_difference([&checked.memory, &memory], is_written)
                    else {
                        continue;
                    };
                    (Symptom::Output(position, offset), checked.writer(position, offset).map(|it| it.thread))
                }
            };
            let thread = thread.unwrap_or(Thread { block: 0, in_block: 0 });
            return Ok(Some(self.explain_unset_value(checked, [Pattern::Zeros, pattern], &symptom, thread)));
        }
        Ok(None)
    }

    fn explain_unset_value(
        &self,
        checked: &Finished,
        patterns: [Pattern; 2],
        symptom: &Symptom,
        thread: Thread,
    ) -> Mistake {
        let (module, own_block) = (&**self.simulator.module(), [thread.block]);
        let answer_in =
            |launch: &Launch, rubbish: Rubbish| match (self.run(&Launch { rubbish, ..*launch }, || ()), symptom) {
                (Ok(memory), &Symptom::Output(position, offset)) => Some(memory[position][offset]),
                (outcome, _) => outcome.ok().map(|_| 0),
            };
        // The search takes dozens of runs, and one block is nearly always enough for it.
        let whole = self.machine_launch();
        let alone = Launch { only_blocks: Some(&own_block), step_limit: whole.step_limit.min(1 << 24), ..whole };
        let [before, after] = patterns.map(|pattern| answer_in(&alone, pattern.into()));
        let launch = if before.is_some() && before != after { alone } else { whole };
        let unchanged = answer_in(&launch, patterns[0].into());
        let is_tipped = |rubbish| answer_in(&launch, rubbish) != unchanged;

        let mut sources = module.unset_sources();
        sources.extend((0..self.launch.arguments.len()).filter(|&it| self.starts_unset(it)).map(Unset::Buffer));
        sources.sort();
        let count = tipping_count(sources.len(), |count| is_tipped(switched(&sources, count, patterns)));
        let source = sources[count - 1];
        let part_among = |parts: usize| {
            tipping_count(parts, |count| {
                is_tipped(Rubbish::from(patterns[0]).switching((source, count - 1), patterns[1]))
            }) - 1
        };
        let reader = |space: Space, argument: Option<usize>, offset: usize| {
            let outcome = self.with_grid(&Launch { rubbish: patterns[0].into(), ..launch }, false, |grid| {
                let position = argument.and_then(|it| grid.buffers[it]).map_or(0, |it| it.start) + offset;
                let mut watcher = FirstRead { space, position, wanted_block: thread.block, block: 0, found: None };
                grid.run_in_order(&mut watcher)?;
                let object = grid.shared_objects.iter().find(|it| (it.extent.start..it.extent.end()).contains(&offset));
                let name = match argument {
                    Some(argument) => Some(self.launch.element_name(argument, offset)),
                    None => object.map(|it| format!("byte {} of {}", offset - it.extent.start, it.name)),
                };
                Ok(watcher.found.zip(name))
            });
            let ((site, calls, thread), name) = outcome.ok()?.0?;
            let why = if argument.is_some() {
                "which is only an output and has not been written yet"
            } else {
                "which was never set"
            };
            Some((module.place(site, &calls), thread, format!("reads {name}, {why}")))
        };
        let found = match source {
            Unset::Shared => reader(Space::Shared, None, 4 * part_among(address::MAX_SHARED_BYTES / 4)),
            Unset::Buffer(at) => {
                reader(Space::Global, Some(at), 4 * part_among(self.launch.arguments[at].bytes.len().div_ceil(4)))
            }
            Unset::AbsentLane(site) => {
                let thread = Thread { in_block: part_among(self.launch.block_threads()), ..thread };
                Some((
                    module.place(site, &[]),
                    thread,
                    "shuffles a value from a lane that is outside the mask or has ended".into(),
                ))
            }
            _ => None,
        };
        let writer =
            if let &Symptom::Output(position, offset) = symptom { checked.writer(position, offset) } else { None };
        let (place, culprit, deed) = found.unwrap_or_else(|| {
            let both = [count - 1, count].map(|count| switched(&sources, count, patterns));
            let value = UnsetValue::first_use(module, source, both, |rubbish, trace| {
                _ = self.run_watched(&Launch { rubbish, ..launch }, trace)
            });
            let first_line = || module.place(module.sites_under(launch.kernel).next().unwrap_or_default(), &[]);
            let place = value.place.or(writer.map(|it| checked.place_of(it))).unwrap_or_else(first_line);
            (place, thread, format!("has a result that depends on {}", value.what))
        });
        let effect = match (symptom, writer) {
            (&Symptom::Output(position, offset), Some(writer)) => {
                format!(
                    "That reaches {}, which is written at {}",
                    self.launch.element_name(position, offset),
                    checked.place_of(writer)
                )
            }
            _ => "With some contents there, the kernel makes a stray access or never ends".into(),
        };
        self.launch.mistake(MistakeKind::UnsetValue, vec![(place, culprit)], &format!("{deed}. {effect}"))
    }
}
