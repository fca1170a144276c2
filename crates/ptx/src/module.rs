//! A decoded PTX module: its instructions, functions and variables, and the lines of source that they came from.

use std::collections::BTreeSet;
use std::fmt;

use crate::instruction::{Extent, FloatOp, Instruction, Op, Slot, Space, Strength};
use crate::lanes::Lanes;
use crate::syntax::BlockLimit;

/// An instruction, by its position in the module.
pub type Site = u32;

#[derive(Debug, Default)]
pub struct Module {
    /// Those of every function, one function after another.
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) constants: Vec<Lanes>,
    pub(crate) functions: Vec<Function>,
    /// The variables in global and constant memory, and all their first values.
    pub(crate) variables: Vec<Object>,
    pub(crate) initial_bytes: Vec<u8>,
    pub(crate) shared_variables: Vec<SharedVariable>,
    /// Its target is one such as `sm_90a`, which may declare more shared memory than others.
    pub(crate) is_for_one_architecture: bool,
    /// The file that holds the PTX, if a user wrote it.
    pub file: Option<std::sync::Arc<str>>,
    pub(crate) locations: Vec<Location>,
}

#[derive(Debug, Default)]
pub(crate) struct Function {
    pub name: String,
    pub is_kernel: bool,
    pub block_limit: Option<BlockLimit>,
    /// Its instructions, of which a function that is only declared has none.
    pub sites: std::ops::Range<Site>,
    /// Parameters and the result lie in the frame, as local variables do.
    pub parameters: Vec<Extent>,
    pub result: Option<Extent>,
    pub frame_bytes: usize,
    /// The parts of the frame whose addresses can be taken.
    pub objects: Vec<Object>,
    pub registers: u32,
    /// The registers that might be read before they are written, with their widths.
    pub maybe_unset: Vec<(u32, u32)>,
    /// The functions that it names, and the variables.
    pub callees: Vec<usize>,
    pub variables: Vec<usize>,
    pub shared_variables: Vec<usize>,
}

/// Each launch gives a place to those that its kernel uses.
#[derive(Clone, Debug)]
pub(crate) struct SharedVariable {
    pub name: String,
    /// `None` for an `extern` array, which is the launch's dynamic shared memory.
    pub size: Option<usize>,
    pub alignment: usize,
}

/// A variable or a buffer. An access through a pointer to it must stay inside it.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    /// As a message calls it: `` `t` `` or `argument 2`.
    pub name: String,
    pub space: Space,
    pub extent: Extent,
    /// It is a parameter, or a variable with an initialiser.
    pub starts_set: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub place: Place,
    pub column: u32,
    /// The call that this code was inlined for. It is earlier among the locations.
    pub inlined_at: Option<u32>,
}

/// A line of source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: std::sync::Arc<str>,
    pub line: u32,
}

/// nvcc names most of its own headers by a path through its `bin` folder, but not those of CUB and libcu++.
pub fn is_system_header(path: &str) -> bool {
    let folders = ["/bin/../", "/include/cccl/", "/include/cub/", "/include/cuda/std/"];
    folders.iter().any(|folder| path.contains(folder)) || path.starts_with("/usr/include/")
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.line)
    }
}

/// An address says which object it was made from, so a stray access is seen even if it lands in another object.
///
/// The top 24 bits number the object. The rest is a position in the object's memory, plus a bias that keeps a position
/// before the start from borrowing from the number. An address in shared memory has the same form in 32 bits, with a
/// position that counts from the start of the object. It becomes a generic address under a number of its own.
pub(crate) mod address {
    const POSITION_BITS: u32 = 40;
    const BIAS: i64 = 1 << (POSITION_BITS - 1);
    const SHARED_POSITION_BITS: u32 = 20;
    const SHARED_BIAS: i64 = 1 << 18;

    pub const SHARED: u64 = 1;
    pub const FIRST_GLOBAL: u64 = 2;
    pub const FIRST_FUNCTION: u64 = 1 << 21;
    pub const FIRST_LOCAL: u64 = 1 << 22;

    pub const MAX_SHARED_OBJECTS: usize = (1 << (32 - SHARED_POSITION_BITS)) - 1;
    pub const MAX_SHARED_BYTES: usize = 1 << 19;

    pub fn of(number: u64, position: i64) -> u64 {
        (number << POSITION_BITS).wrapping_add_signed(BIAS.wrapping_add(position))
    }

    /// The generic addresses of a state space. Constant memory has none that are its alone.
    pub fn window_of(space: super::Space) -> Option<std::ops::Range<u64>> {
        let (first, end) = match space {
            super::Space::Shared => (SHARED, FIRST_GLOBAL),
            super::Space::Global => (FIRST_GLOBAL, FIRST_FUNCTION),
            super::Space::Local => (FIRST_LOCAL, u64::MAX >> POSITION_BITS),
            _ => return None,
        };
        Some(first << POSITION_BITS..end << POSITION_BITS)
    }

    pub fn split(address: u64) -> (u64, i64) {
        (address >> POSITION_BITS, (address % (1 << POSITION_BITS)) as i64 - BIAS)
    }

    pub fn in_shared(object: usize) -> u64 {
        ((object as u64 + 1) << SHARED_POSITION_BITS) + SHARED_BIAS as u64
    }

    pub fn split_shared(address: u32) -> (usize, i64) {
        let object = ((address >> SHARED_POSITION_BITS) as usize).wrapping_sub(1);
        (object, i64::from(address % (1 << SHARED_POSITION_BITS)) - SHARED_BIAS)
    }

    /// What is added to an address in shared memory to make it generic.
    pub fn shared_window() -> u64 {
        of(SHARED, 0)
    }
}

impl Module {
    pub fn instruction(&self, site: Site) -> &Instruction {
        &self.instructions[site as usize]
    }

    /// The value of a source, if it is a constant.
    pub fn constant(&self, slot: Slot) -> Option<u64> {
        if let Slot::Constant(index) = slot { Some(self.constants[index as usize][0]) } else { None }
    }

    /// Each atomic or volatile access that the kernel has, with its state space. Threads may talk to each other through these.
    pub(crate) fn strong_accesses(&self, kernel: &str) -> impl Iterator<Item = (&Op, Space)> {
        self.sites_under(kernel).filter_map(|site| match &self.instruction(site).op {
            op @ Op::Atomic(_, access) => Some((op, access.space)),
            op @ (Op::Load { access, .. } | Op::Store(access))
                if access.order.strength != Strength::Weak && access.space != Space::Local =>
            {
                Some((op, access.space))
            }
            _ => None,
        })
    }

    /// Whether one block's results may rightly depend on another block. A flag that nobody reads makes no difference.
    pub fn blocks_communicate(&self, kernel: &str) -> bool {
        self.strong_accesses(kernel).any(|(op, space)| space != Space::Shared && !matches!(op, Op::Store(_)))
    }

    /// Whether a launch of the kernel can leave something behind, or see what an earlier one left.
    pub fn uses_global_variables(&self, kernel: &str) -> bool {
        self.functions_under(kernel)
            .flat_map(|it| &it.variables)
            .any(|&index| self.variables[index].space == Space::Global)
    }

    pub fn has_kernel(&self, name: &str) -> bool {
        self.kernel(name).is_some()
    }

    pub(crate) fn kernel(&self, name: &str) -> Option<usize> {
        self.functions.iter().position(|it| it.is_kernel && it.name == name && !it.sites.is_empty())
    }

    /// The line of an instruction, and then the line of each call that it was inlined for.
    pub(crate) fn locations_of(&self, site: Site) -> impl Iterator<Item = &Location> {
        let location = |index: Option<u32>| self.locations.get(index? as usize);
        std::iter::successors(location(self.instruction(site).location), move |it| location(it.inlined_at))
    }

    /// The instructions of the same function that may run next.
    pub(crate) fn successors(&self, site: Site) -> impl Iterator<Item = Site> {
        let Instruction { op, guard, .. } = self.instruction(site);
        op.targets().iter().copied().chain((!op.jumps() || guard.is_some()).then_some(site + 1))
    }

    /// Whether a thread can come from one instruction to another of the same function.
    pub(crate) fn leads_to(&self, from: Site, to: Site) -> bool {
        let (mut seen, mut pending) = (std::collections::HashSet::new(), vec![from + 1]);
        while let Some(site) = pending.pop() {
            if site == to {
                return true;
            }
            if seen.insert(site) {
                pending.extend(self.successors(site));
            }
        }
        false
    }

    /// The user's own line for an instruction. `calls` are the calls that led to it, outermost first.
    /// Where the module has no lines of source, this is a line of the PTX.
    pub fn place(&self, site: Site, calls: &[Site]) -> Place {
        let in_ptx =
            || Place { file: self.file.clone().unwrap_or("the PTX".into()), line: self.instruction(site).line };
        self.users_locations(site, calls).next().map_or_else(in_ptx, |it| it.place.clone())
    }

    /// Where the instruction is in the user's source, and then each call that led there, whether or not it was inlined.
    pub(crate) fn users_locations(&self, site: Site, calls: &[Site]) -> impl Iterator<Item = &Location> {
        let sites = std::iter::once(site).chain(calls.iter().rev().copied());
        sites.flat_map(|site| self.locations_of(site)).filter(|it| !is_system_header(&it.place.file))
    }

    /// Whether the instruction was compiled from a line of the user's, and not from a library's.
    pub fn is_users(&self, site: Site) -> bool {
        self.locations_of(site)
            .next()
            .is_some_and(|it| !is_system_header(&it.place.file) && &*it.place.file != "harness")
    }

    /// The function at an address.
    pub(crate) fn function_at(&self, target: u64) -> Option<&Function> {
        self.functions.get(address::split(target).0.wrapping_sub(address::FIRST_FUNCTION) as usize)
    }

    /// The kernel, and every function that it may come to call.
    fn functions_under(&self, kernel: &str) -> impl Iterator<Item = &Function> {
        let (mut is_reached, mut pending) = (vec![false; self.functions.len()], Vec::from_iter(self.kernel(kernel)));
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_reached[index], true) {
                pending.extend(&self.functions[index].callees);
            }
        }
        self.functions.iter().zip(is_reached).filter_map(|(function, is_reached)| is_reached.then_some(function))
    }

    /// The variables in shared memory that the kernel may use. Those that it surely may come first, in their order.
    /// The rest are of functions that only a table of pointers may lead to.
    pub(crate) fn shared_variables_under(&self, kernel: &Function) -> Vec<usize> {
        let own = BTreeSet::from_iter(self.functions_under(&kernel.name).flat_map(|it| &it.shared_variables));
        let others =
            BTreeSet::from_iter(self.functions.iter().filter(|it| !it.is_kernel).flat_map(|it| &it.shared_variables));
        own.iter().chain(others.difference(&own)).map(|&&index| index).collect()
    }

    /// The sum of the sizes of the shared variables that the kernel uses.
    pub(crate) fn static_shared_bytes(&self, kernel: &str) -> usize {
        let used = BTreeSet::from_iter(self.functions_under(kernel).flat_map(|it| &it.shared_variables));
        used.into_iter().filter_map(|&index| self.shared_variables[index].size).sum()
    }

    /// Every instruction that the kernel may come to run.
    pub fn sites_under(&self, kernel: &str) -> impl Iterator<Item = Site> {
        self.functions_under(kernel).flat_map(|function| function.sites.clone())
    }

    /// Whether the kernel has an instruction such as `ex2.approx`, whose last bits only a card knows.
    pub fn has_approximations(&self, kernel: &str) -> bool {
        self.sites_under(kernel).any(|site| matches!(self.instruction(site).op, Op::Float(FloatOp::Approximate(_), ..)))
    }

    /// Whether the user's code may depend on the other warps of its block, or on how many there are.
    pub fn depends_on_block(&self, kernel: &str) -> bool {
        !self.shared_variables.is_empty()
            || self.sites_under(kernel).any(|site| match self.instruction(site).op {
                Op::Barrier(_) => true,
                Op::Special(_) => self.is_users(site),
                _ => false,
            })
    }

    /// Whether a function reads a carry flag that was set on the other side of a call. Such code works only if the call
    /// is inlined, since a call does not keep the flag.
    pub fn carries_across_calls(&self, kernel: &str) -> bool {
        self.functions_under(kernel).any(|function| {
            let mut is_set = false;
            function.sites.clone().map(|site| self.instruction(site)).any(|instruction| {
                let reads_unset = !is_set && instruction.sources.contains(&Slot::Carry);
                is_set =
                    (is_set && !matches!(instruction.op, Op::Call(_))) || instruction.results.contains(&Slot::Carry);
                reads_unset
            })
        })
    }

    /// The names of the kernel's variables in constant memory that are all zeros, which only a host could fill.
    pub fn constants_without_values(&self, kernel: &str) -> Vec<&str> {
        let variables = self.functions_under(kernel).flat_map(|it| &it.variables).map(|&index| &self.variables[index]);
        let unset = variables.filter(|variable| variable.space == Space::Constant && !variable.starts_set);
        Vec::from_iter(BTreeSet::from_iter(unset.map(|variable| variable.name.as_str())))
    }
}
