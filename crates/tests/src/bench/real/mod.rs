//! The kernels that people really run: a butterfly, a point addition, and multiples of points.

use clarith_arith::curves::{Coordinates, Curve, Point, PointOperation};
use clarith_arith::number::{residue, wrapped};
use clarith_arith::operands::Random;
use clarith_arith::ops::{Family, Operation};
use clarith_arith::{IBig, Type, Value};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::emulation::EmulationError;
use clarith_core::kernels::{self, NamedCurve};

use super::timing::Job;
use super::{Function, Measurement, Workload};
use crate::harness::library::LANES_HEADER;

/// As in `point_add.cl`.
const TERMS: usize = 16;
const TABLE_BITS: usize = 8;
const SCALAR_BITS: usize = 256;

/// These kernels need so many registers that a size of group may leave some idle. The best counts.
pub const GPU_GROUPS: [u64; 3] = [128, 64, 256];

#[derive(Clone, Copy)]
pub enum Kernel {
    Butterfly,
    PointAdd(&'static Curve),
    PointMul(&'static Curve),
    PublicKey(&'static Curve),
}

impl Kernel {
    /// `None` for an operation that is timed by itself.
    pub fn of(operation: Operation) -> Option<Self> {
        match (operation.curve, operation.family) {
            (Some(curve), Family::Point(PointOperation::Add)) => Some(Self::PointAdd(curve)),
            (Some(curve), Family::Point(PointOperation::Multiply)) => Some(Self::PointMul(curve)),
            (Some(curve), _) => Some(Self::PublicKey(curve)),
            (None, _) => operation.needs_field().then_some(Self::Butterfly),
        }
    }

    fn text(self) -> &'static str {
        match self {
            Self::Butterfly => include_str!("butterfly.cl"),
            Self::PointAdd(_) => include_str!("point_add.cl"),
            Self::PointMul(_) => include_str!("point_mul.cl"),
            Self::PublicKey(_) => include_str!("public_key.cl"),
        }
    }

    /// Enough to hide the conversions around them.
    pub fn least_rounds(self) -> u64 {
        match self {
            Self::Butterfly => 1024,
            Self::PointAdd(_) => 256,
            Self::PointMul(_) | Self::PublicKey(_) => 1,
        }
    }

    /// How many numbers each tuple ends with.
    pub fn results(self) -> usize {
        match self {
            Self::Butterfly | Self::PublicKey(_) => 2,
            Self::PointAdd(_) | Self::PointMul(_) => 4,
        }
    }
}

pub struct RealWork {
    measurement: Measurement,
    pub kernel: Kernel,
    pub modulus: IBig,
    /// The plain numbers that each work-item starts from.
    pub tuples: Vec<Vec<IBig>>,
    /// The points that a sum takes in, in turn.
    pub terms: Vec<Point>,
}

impl RealWork {
    pub fn new(measurement: &Measurement, kernel: Kernel) -> Self {
        let mut random = Random::new(0, measurement.operation.name);
        let modulus = measurement.modulus.clone().expect("a real kernel is planned with its field");
        let point = |curve: &Curve, random: &mut Random| curve.multiply(&curve.generator, &random.bits(64));
        let tuple = |_| match kernel {
            Kernel::Butterfly => Vec::from_iter((0..3).map(|_| random.bits(1024) % &modulus)),
            Kernel::PointAdd(curve) => point(curve, &mut random).coordinates().into(),
            Kernel::PointMul(curve) => {
                [&point(curve, &mut random).coordinates()[..], &[random.bits(SCALAR_BITS)]].concat()
            }
            Kernel::PublicKey(_) => vec![random.bits(SCALAR_BITS)],
        };
        // Fewer scalars would reach only a part of the table, which a cache would hold.
        let tuples = (0..if matches!(kernel, Kernel::PublicKey(_)) { 1024 } else { 32 }).map(tuple).collect();
        let terms = match kernel {
            Kernel::PointAdd(curve) => (0..TERMS).map(|_| point(curve, &mut random)).collect(),
            _ => Vec::new(),
        };
        Self { measurement: measurement.clone(), kernel, modulus, tuples, terms }
    }

    fn ty(&self) -> Type {
        self.measurement.operation.ty
    }

    fn bytes(&self, numbers: impl IntoIterator<Item = IBig>) -> Vec<u8> {
        let mut bytes = Vec::new();
        numbers.into_iter().for_each(|number| Value::new(self.ty(), number).append_bytes(&mut bytes));
        bytes
    }

    fn curve(&self) -> Option<NamedCurve> {
        let curve = self.measurement.operation.curve.filter(|_| self.measurement.function == Some(Function::Curve))?;
        NamedCurve::new("curve", curve).ok()
    }

    fn source(&self) -> String {
        let lanes = if self.measurement.backend == Backend::Lanes { LANES_HEADER } else { "" };
        let library = match self.curve() {
            Some(curve) => curve.header() + "#define FIELD(name) curve_field##name\n",
            None => self.measurement.field_header() + "#define FIELD(name) field##name\n#define OWN_FORMULA\n",
        };
        let ty = self.ty();
        let names = format!(
            "typedef clarith_{ty} number;\n#define TO_U256 clarith_{ty}_to_u256\n#define TABLE_BITS {TABLE_BITS}\n"
        );
        [lanes, &library, &names, include_str!("elements.cl"), self.kernel.text()].concat()
    }

    pub fn job(&self, options: &BuildOptions, device: &Device) -> Result<Job, EmulationError> {
        let shared = match (self.kernel, self.curve()) {
            (Kernel::PublicKey(_), Some(curve)) => self.bytes(curve.table(TABLE_BITS).iter().map(Value::number)),
            _ => self.bytes(self.terms.iter().flat_map(Point::coordinates)),
        };
        let (backend, source) = (self.measurement.backend, kernels::inlined_with_lines(&self.source(), "bench"));
        Ok(Job {
            program: backend.prepare(source, options, device)?.program,
            workload: Workload::Chained,
            inputs: vec![self.bytes(self.tuples.iter().flatten().cloned())],
            shared,
            tuples: self.tuples.len(),
            result_bytes: self.kernel.results() * self.ty().bytes(),
            tuples_per_item: self.measurement.passing().lanes() as u64,
            unrolled: self.kernel.least_rounds(),
            gpu_group: GPU_GROUPS[0],
        })
    }

    /// Whether the bytes are what a tuple must end with. A point may be in any scaling.
    pub fn is_right(&self, tuple: usize, rounds: u64, bytes: &[u8]) -> bool {
        let results =
            Vec::from_iter(bytes.chunks(self.ty().bytes()).map(|it| Value::from_bytes(self.ty(), it).number()));
        let (given, rounds) = (&self.tuples[tuple], 0..rounds as usize);
        let start = || Point::At(given[0].clone(), given[1].clone());
        let (curve, form, expected) = match self.kernel {
            Kernel::Butterfly => {
                let step = |[x, y]: [IBig; 2], _| {
                    [&x + &y * &given[2], x - y * &given[2]].map(|it| residue(&it, &self.modulus))
                };
                return results == rounds.fold([given[0].clone(), given[1].clone()], step);
            }
            Kernel::PointAdd(curve) => (
                curve,
                curve.library_coordinates(),
                rounds.fold(start(), |sum, round| curve.add(&sum, &self.terms[round % TERMS])),
            ),
            Kernel::PointMul(curve) => {
                (curve, curve.library_coordinates(), rounds.fold(start(), |it, _| curve.multiply(&it, &given[2])))
            }
            Kernel::PublicKey(curve) => {
                let key = |last: Point, _| {
                    curve.multiply(&curve.generator, &wrapped(last.coordinates()[0].clone(), SCALAR_BITS))
                };
                (curve, Coordinates::Affine, rounds.fold(Point::At(given[0].clone(), IBig::ZERO), key))
            }
        };
        curve.point_in(form, &results) == Some(expected)
    }
}
