//! How far a device may rightly differ from the simulator.
//!
//! PTX leaves some results open: whether a product is fused, the last bits of an approximation, and the order of atomics.
//! The kernel is run again with each such result moved as far as it may go, and again with its threads in the other order,
//! and with its buffers at other addresses.

use super::{Kernel, Memory};
use crate::card_errors::CardErrors;
use crate::instruction::{FloatOp, Format, Modes, Op, Rounding};
use crate::lanes::{Lanes, lanes_of, ones};
use crate::machine::{Cause, Launch, Simulator, Step, Stop, Watcher};
use crate::module::{Module, Place};
use crate::semantics;
use crate::unspecified::UnspecifiedResults;

/// Most of a card's approximations are within this many ulps.
const APPROXIMATION_ULPS: u64 = 2;

pub struct OtherRuns {
    /// The first instruction that has no one answer, and what it is.
    pub first: (Place, &'static str),
    /// The results with every open rounding made upwards, downwards, and either way.
    pub rounded: Vec<Memory>,
    /// The results with the threads in the other order, and at other addresses. `None` if the kernel then does not end.
    pub rearranged: Option<Vec<Memory>>,
}

struct OtherRounding<'a> {
    /// `None` goes either way.
    direction: Option<Rounding>,
    coin: u64,
    /// As in OpenCL C, where the driver need not compute floats as clang's PTX does.
    moves_every_float: bool,
    card_errors: Vec<CardErrors<'a>>,
}

impl Watcher for OtherRounding<'_> {
    fn see(&mut self, _: &Step) {}

    fn rounding(&mut self) -> Rounding {
        self.coin = self.coin.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(1);
        self.direction.unwrap_or(if self.coin >> 63 == 0 { Rounding::Up } else { Rounding::Down })
    }

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        let moves_every_float = self.moves_every_float;
        match step.instruction.op {
            Op::Float(FloatOp::Approximate(_), ty, _) => {
                let (Some(format), is_up) = (ty.format(), self.rounding() == Rounding::Up) else { return };
                // A card approximates only the upper word of a double.
                let distance = APPROXIMATION_ULPS << if format == Format::F64 { 32 } else { 0 };
                for (lane, shift) in lanes_of(step.active)
                    .flat_map(|lane| (0..ty.register_bits()).step_by(ty.bits as usize).map(move |it| (lane, it)))
                {
                    let magnitude = results[0][lane] >> shift & ones(ty.bits - 1);
                    if (distance + 1..format.greatest() - distance).contains(&magnitude) {
                        results[0][lane] = results[0][lane]
                            .wrapping_add(if is_up { distance } else { distance.wrapping_neg() } << shift);
                    }
                }
                self.card_errors
                    .get_mut(usize::from(!is_up))
                    .into_iter()
                    .for_each(|errors| errors.amend(step, results));
            }
            Op::Float(op, ty, modes) if moves_every_float || (op == FloatOp::Mul && modes.rounding.is_none()) => {
                semantics::compute(
                    &Op::Float(op, ty, Modes { rounding: Some(self.rounding()), ..modes }),
                    step.sources,
                    results,
                );
            }
            Op::Convert { to, from, modes, register_bits }
                if moves_every_float
                    && from.format() == Some(Format::F64)
                    && to.format().is_some()
                    && !modes.to_integer =>
            {
                semantics::compute(
                    &Op::Convert { to, from, modes: Modes { rounding: Some(self.rounding()), ..modes }, register_bits },
                    step.sources,
                    results,
                );
            }
            _ => {}
        }
    }
}

impl Kernel<'_> {
    /// The first instruction of the run that has no one answer. The kernel must have no mistake.
    pub fn first_unspecified(&self, is_every_float_open: bool) -> Result<Option<(Place, &'static str)>, Stop> {
        let mut watcher = UnspecifiedResults::without_races(is_every_float_open);
        self.watch(&mut watcher)?;
        Ok(watcher.first(self.simulator.module()))
    }

    /// The results when the buffers and variables lie elsewhere. The kernel was decoded from the `ptx`, without fusing.
    pub fn relocated(&self, ptx: &str) -> Option<Memory> {
        // Whatever is declared first moves all the rest.
        let padding = ".address_size 64\n.global .b8 clarith_padding[1398016]; .shared .b8 clarith_shared_padding[16];";
        let simulator = &Simulator::new(Module::parse(&ptx.replacen(".address_size 64", padding, 1)).ok()?.into());
        Kernel { simulator, ..*self }.run(&self.machine_launch(), || ()).ok()
    }

    /// `None` if the launch has one defined answer. The kernel was decoded from the `ptx`.
    pub fn other_runs(&self, ptx: &str, is_every_float_open: bool) -> Result<Option<OtherRuns>, Stop> {
        let unfused = Module::parse(ptx).map_err(|error| Cause::Unsupported(error.to_string()))?;
        let unfused =
            self.simulator.with_module(Module { file: self.simulator.module().file.clone(), ..unfused }.into());
        let kernel = Kernel { simulator: &unfused, ..*self };
        let relocated = unfused.has_initial_variables().then(|| kernel.relocated(ptx)).flatten();
        let first = match kernel.first_unspecified(is_every_float_open)? {
            Some(first) => first,
            None if relocated.is_none() || relocated == Some(kernel.run(&self.machine_launch(), || ())?) => {
                return Ok(None);
            }
            None => {
                let start = unfused.module().sites_under(&self.launch.kernel).next().unwrap_or_default();
                (unfused.module().place(start, &[]), "a kernel whose result depends on an address")
            }
        };
        let launch = self.machine_launch();
        let rounded = |direction| {
            let card_errors = || CardErrors::of(unfused.module(), launch.kernel).collect();
            let rounder = || OtherRounding {
                direction,
                coin: 1,
                moves_every_float: is_every_float_open,
                card_errors: card_errors(),
            };
            // Each core would toss its own coin, and which blocks it gets is chance.
            if direction.is_some() { kernel.run(&launch, rounder) } else { kernel.watch(&mut rounder()) }
        };
        let rounded =
            [Some(Rounding::Up), Some(Rounding::Down), None].into_iter().map(rounded).collect::<Result<_, _>>()?;
        let reversed = self.run(&Launch { is_reversed: true, ..launch }, || ()).ok();
        Ok(Some(OtherRuns {
            first,
            rounded,
            rearranged: reversed.map(|it| [it].into_iter().chain(relocated).collect()),
        }))
    }
}
