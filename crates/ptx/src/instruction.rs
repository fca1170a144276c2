//! Instructions as the simulator runs them: typed operations on numbered registers.
//!
//! The names follow the PTX ISA. This file says only what an instruction is. `decode` makes one from its text,
//! and `semantics` and `machine` give it its meaning.

pub use crate::ieee::{Format, Rounding};
pub use crate::lanes::{ones, sign_extended};

#[derive(Clone, Debug)]
pub struct Instruction {
    pub op: Op,
    pub guard: Option<Guard>,
    pub results: Box<[Slot]>,
    pub sources: Box<[Slot]>,
    /// Whether a branch can lead here, so that threads that had parted may meet.
    pub(crate) starts_block: bool,
    /// Its position among the module's locations in the source.
    pub(crate) location: Option<u32>,
    /// Its line in the PTX.
    pub(crate) line: u32,
}

/// `@p` or `@!p`.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub predicate: Slot,
    pub is_negated: bool,
}

/// Where a value is read from or written to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    /// By its number in the function.
    Register(u32),
    /// By its position among the module's constants.
    Constant(u32),
    /// The carry flag.
    Carry,
    /// `_`, a result that is not kept.
    Sink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub kind: Kind,
    /// The width of one element. A predicate has one bit.
    pub bits: u32,
    /// A register holds two elements, as in `.f16x2`.
    pub is_packed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Unsigned,
    Signed,
    Float(Format),
}

impl Type {
    pub const PREDICATE: Self = Self::scalar(Kind::Bits, 1);
    pub const U32: Self = Self::scalar(Kind::Unsigned, 32);
    pub const U64: Self = Self::scalar(Kind::Unsigned, 64);

    pub const fn scalar(kind: Kind, bits: u32) -> Self {
        Self { kind, bits, is_packed: false }
    }

    pub fn register_bits(self) -> u32 {
        self.bits << u32::from(self.is_packed)
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn format(self) -> Option<Format> {
        if let Kind::Float(format) = self.kind { Some(format) } else { None }
    }

    /// The integer that the low bits of a word stand for.
    pub fn number(self, word: u64) -> i128 {
        if self.is_signed() { sign_extended(word, self.bits).into() } else { (word & ones(self.bits)).into() }
    }

    /// The nearest integer of this type, as its bits.
    pub(crate) fn saturated(self, number: i128) -> u64 {
        let greatest = i128::from(ones(self.bits - u32::from(self.is_signed())));
        number.clamp(if self.is_signed() { !greatest } else { 0 }, greatest) as u64 & ones(self.bits)
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Integer(IntegerOp, Type),
    Float(FloatOp, Type, Modes),
    /// `setp` and `set`. The second result, if any, is of the opposite relation, or of a packed type's upper half.
    Compare(Comparison),
    /// The result is extended to `register_bits`.
    Convert {
        to: Type,
        from: Type,
        modes: Modes,
        register_bits: u32,
    },
    /// Its results are the parts of its source, lowest first. Each has this many bits.
    Unpack(u32),
    Special(Special),
    /// An address in the function's frame: the object that it points into, and its distance from the frame's start.
    LocalAddress {
        object: u32,
        offset: i64,
    },
    /// Each result is one element, extended to `register_bits`.
    Load {
        access: Access,
        register_bits: u32,
    },
    /// The values follow the source that holds the address.
    Store(Access),
    Atomic(AtomicOp, Access),
    /// The last source is the mask of the lanes that take part.
    Collective(Collective),
    ActiveMask,
    /// The sources are a reduction's predicate, the barrier's number, and how many threads take part, or 0 for all.
    Barrier(Barrier),
    Fence(Scope),
    /// `cp.async`. The sources are an address in shared memory, one in global memory, and how many of the `bytes` are
    /// read. The rest become zeros.
    AsyncCopy {
        bytes: usize,
    },
    /// A thread's copies since its last commit become a group.
    CommitCopies,
    /// Waits until at most this many of the thread's groups are unfinished. With `None`, it waits for every copy.
    WaitForCopies(Option<usize>),
    /// These two are not PTX's, and serve OpenCL's `wait_group_events`. A thread's copies that have no event yet are given
    /// the source as theirs, and are finished only by a wait for that event.
    CommitEvent,
    WaitForEvent,
    /// The target is a position among the module's instructions.
    Branch(u32),
    /// The source picks one of the targets.
    BranchTable(Box<[u32]>),
    Call(Box<Call>),
    Return,
    Exit,
    Trap,
    /// A hint, which changes no result.
    Nothing,
    /// Why the simulator cannot run it. That is an error only if a thread gets here.
    Unsupported(Box<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerOp {
    Move,
    /// Joins its sources, lowest first. The type is that of one part.
    Pack,
    Add,
    Sub,
    AddSaturating,
    SubSaturating,
    /// The last source is the incoming carry, and the second result the outgoing one.
    AddWithCarry,
    /// As in the hardware, this is `a + !b + carry`, so the flag is set when nothing is borrowed.
    SubWithCarry,
    /// `mul` is `mad` with a zero to add.
    Mad(Part),
    MadWithCarry(Part),
    MadHighSaturating,
    Mad24 {
        part: Part,
        saturates: bool,
    },
    Sad,
    Div,
    Rem,
    Abs,
    Neg,
    Min {
        relu: bool,
    },
    Max {
        relu: bool,
    },
    Popc,
    Clz,
    Bfind {
        as_shift: bool,
    },
    Fns,
    Brev,
    Bfe,
    Bfi,
    Bmsk {
        clamps: bool,
    },
    Szext {
        clamps: bool,
    },
    /// `dp4a`, or with a half of `b` to take, `dp2a`. The instruction's type is that of `a`.
    Dot {
        is_b_signed: bool,
        half: Option<Part>,
    },
    Logic(Logic),
    Not,
    Cnot,
    Lop3,
    Shl,
    Shr,
    FunnelShift {
        is_left: bool,
        clamps: bool,
    },
    Prmt(Permutation),
    /// The third source is a predicate.
    Select,
    /// `cvt.pack.sat`. The instruction's type is that of each packed element.
    PackSaturating,
    /// A video instruction on two or four elements. The instruction's type is that of a result's element.
    Simd(Simd),
}

impl IntegerOp {
    pub fn result_bits(self, ty: Type) -> u32 {
        match self {
            Self::Mad(Part::Wide) => 2 * ty.bits,
            Self::Popc | Self::Clz | Self::Bfind { .. } | Self::PackSaturating | Self::Simd(_) => 32,
            _ => ty.register_bits(),
        }
    }
}

/// Which bits of a product are kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Low,
    High,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permutation {
    Generic,
    ForwardExtract,
    BackwardExtract,
    ReplicateByte,
    ClampLeft,
    ClampRight,
    ReplicateHalf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd {
    pub op: SimdOp,
    pub are_signed: [bool; 2],
    pub saturates: bool,
    /// The elements are added to the third source, and not packed.
    pub accumulates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SimdOp {
    Add,
    Sub,
    Average,
    AbsDiff,
    Min,
    Max,
    Set(Relation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Fma,
    /// `a * b - c`, or reversed `c - a * b`. PTX has no such instruction, but its assembler makes them.
    Fms {
        is_reversed: bool,
    },
    Div,
    Rcp,
    Sqrt,
    Abs,
    Neg,
    CopySign,
    MinMax {
        is_max: bool,
        keeps_nan: bool,
        xors_signs: bool,
    },
    /// `testp`, with a bit for each [`Class`] that passes.
    Test(u8),
    Approximate(Approximation),
}

/// An instruction for which PTX gives only a bound on the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Approximation {
    Div,
    DivFull,
    Rcp,
    Sqrt,
    Rsqrt,
    Sin,
    Cos,
    Lg2,
    Ex2,
    Tanh,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Zero = 1,
    Subnormal = 2,
    Normal = 4,
    Infinite = 8,
    Nan = 16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    /// Without one, a sum or a product rounds to nearest, and the assembler may fuse the two.
    pub rounding: Option<Rounding>,
    /// The rounding is to a whole number, as by `.rzi`.
    pub to_integer: bool,
    pub flushes: bool,
    /// A float is clamped from 0 to 1, and an integer to its type.
    pub saturates: bool,
    pub stays_finite: bool,
    pub relu: bool,
}

/// The outcomes of comparing two numbers for which a relation holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relation {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
}

impl Relation {
    /// The operator of C that holds for the same numbers. `None` for a test for a NaN.
    pub fn operator(self) -> Option<&'static str> {
        Some(match (self.less, self.equal, self.greater) {
            (true, false, false) => "<",
            (true, true, false) => "<=",
            (false, true, false) => "==",
            (true, false, true) => "!=",
            (false, true, true) => ">=",
            (false, false, true) => ">",
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub relation: Relation,
    pub ty: Type,
    pub flushes: bool,
    /// How the outcome is joined with the third source.
    pub logic: Option<Logic>,
    /// The result where the relation holds. Otherwise it is zero.
    pub truth: u64,
    /// The outcomes for both halves of a packed type go in one result, as `set` has them.
    pub packs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    /// Each of the first four has an axis, from 0 to 2.
    ThreadIndex(usize),
    BlockSize(usize),
    BlockIndex(usize),
    GridSize(usize),
    Lane,
    Warp,
    /// The lanes whose numbers are in this relation to the thread's own.
    LaneMask(Relation),
    /// How many steps the warp has taken.
    Clock,
    DynamicSharedBytes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic,
    Global,
    Constant,
    Shared,
    Local,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub space: Space,
    /// The type of each element.
    pub ty: Type,
    /// What is added to the address in the first source.
    pub offset: i64,
    /// The offset is from the start of the function's frame, and the first source is unused.
    pub is_in_frame: bool,
    pub order: Order,
}

/// An access's place in PTX's memory model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Order {
    pub strength: Strength,
    pub scope: Scope,
    /// It acts as if a fence came before it.
    pub releases: bool,
    /// A load through the read-only cache, which need not see the launch's own writes.
    pub is_non_coherent: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strength {
    #[default]
    Weak,
    Volatile,
    /// An atomic, or a load or a store that names an order such as `.relaxed`.
    Strong,
}

/// The threads for which a fence or a strong access holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    Block,
    #[default]
    Grid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Logic(Logic),
    Add,
    Increment,
    Decrement,
    Min,
    Max,
    Exchange,
    CompareAndSwap,
}

/// An instruction that the lanes of a warp run together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collective {
    Sync,
    Shuffle(Shuffle),
    Vote(Vote),
    Match {
        needs_all: bool,
    },
    /// The operation is one that atomics have too.
    Reduce(AtomicOp, Type),
    /// `ldmatrix`. There is a result for each matrix of 8 × 8 halves.
    LoadMatrices {
        transposes: bool,
        space: Space,
        offset: i64,
    },
    StoreMatrices {
        transposes: bool,
        space: Space,
        offset: i64,
    },
    TransposeMatrix,
    MultiplyMatrices(MatrixProduct),
}

/// `mma` in one of the shapes m16n8k*: A × B + C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MatrixProduct {
    /// The 32-bit words in a row of A, and in a column of B.
    pub words: usize,
    /// The elements of A and of B.
    pub factors: [Type; 2],
    /// The elements of C and of the result.
    pub sum: Type,
    pub saturates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Barrier {
    pub reduction: Option<BarrierReduction>,
    /// False for `bar.arrive`.
    pub waits: bool,
    /// All of a warp's threads must reach it by the same instruction.
    pub is_aligned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BarrierReduction {
    Count,
    All,
    Any,
}

/// The first source is the address of the function that is called.
#[derive(Clone, Debug)]
pub struct Call {
    /// Where each argument is in the caller's frame.
    pub arguments: Vec<Extent>,
    pub result: Option<Extent>,
}

/// Some bytes of a frame or of a state space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub start: usize,
    pub size: usize,
}

impl Extent {
    pub fn end(self) -> usize {
        self.start + self.size
    }
}

impl Op {
    /// Where a branch may go.
    pub(crate) fn targets(&self) -> &[u32] {
        match self {
            Self::Branch(target) => std::slice::from_ref(target),
            Self::BranchTable(targets) => targets,
            _ => &[],
        }
    }

    /// Whether, without a guard, it never goes on to the next instruction.
    pub(crate) fn jumps(&self) -> bool {
        matches!(self, Self::Branch(_) | Self::BranchTable(_) | Self::Return | Self::Exit | Self::Trap)
    }
}
