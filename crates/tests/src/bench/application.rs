//! The operands and the right results for timing an application's inner loop: a butterfly, a point addition,
//! or a multiple of a point.

use clarith_arith::curves::{Coordinates, Curve, Point};
use clarith_arith::number::{residue, wrapped};
use clarith_arith::operands::Random;
use clarith_arith::{IBig, Type, Value};
use clarith_core::backend::Backend;
use clarith_core::build_options::BuildOptions;
use clarith_core::device::Device;
use clarith_core::kernels::{self, NamedCurve};
use clarith_core::program::Program;
use clarith_lang::bench::kernels::{ApplicationHeader, application};
use clarith_lang::bench::{Application, POINT_TERMS, TABLE_BITS};

use super::timing::TimedKernel;
use super::{Implementation, Measurement, Workload};

const SCALAR_BITS: usize = 256;

/// These kernels need so many registers that a size of work-group may leave some idle, so the best of these counts.
pub const GPU_GROUPS: [u64; 3] = [128, 64, 256];

pub struct ApplicationWork {
    measurement: Measurement,
    pub application: Application,
    pub modulus: IBig,
    /// The plain numbers that each work-item starts from.
    pub tuples: Vec<Vec<IBig>>,
    /// The points that a sum takes in, in turn.
    pub terms: Vec<Point>,
}

impl ApplicationWork {
    pub fn new(measurement: &Measurement, application: Application) -> Self {
        let mut random = Random::new(0, measurement.operation.name);
        let modulus = measurement.modulus.clone().expect("an application is planned with its field");
        let point = |curve: &Curve, random: &mut Random| curve.multiply(&curve.generator, &random.bits(64));
        let tuple = |_| match application {
            Application::Butterfly => Vec::from_iter((0..3).map(|_| random.bits(1024) % &modulus)),
            Application::PointAdd(curve) => point(curve, &mut random).coordinates().into(),
            Application::PointMul(curve) => {
                [&point(curve, &mut random).coordinates()[..], &[random.bits(SCALAR_BITS)]].concat()
            }
            Application::PublicKey(_) => vec![random.bits(SCALAR_BITS)],
        };
        // Fewer scalars would reach only a part of the table, which a cache would hold.
        let tuples = (0..if matches!(application, Application::PublicKey(_)) { 1024 } else { 32 }).map(tuple).collect();
        let terms = match application {
            Application::PointAdd(curve) => (0..POINT_TERMS).map(|_| point(curve, &mut random)).collect(),
            _ => Vec::new(),
        };
        Self { measurement: measurement.clone(), application, modulus, tuples, terms }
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
        let curve =
            self.measurement.operation.curve.filter(|_| self.measurement.function == Some(Implementation::Curve))?;
        NamedCurve::new("curve", curve).ok()
    }

    fn source(&self) -> String {
        let header = match self.curve() {
            Some(curve) => ApplicationHeader::Curve(curve.header()),
            None if self.measurement.function == Some(Implementation::Warp) => {
                ApplicationHeader::Warp(self.measurement.field_header())
            }
            None => ApplicationHeader::Field(self.measurement.field_header()),
        };
        application(self.application, self.ty(), header, self.measurement.backend == Backend::Lanes)
    }

    pub fn job(&self, options: &BuildOptions, device: &Device) -> TimedKernel {
        let shared = match (self.application, self.curve()) {
            (Application::PublicKey(_), Some(curve)) => {
                let mut bytes = Vec::new();
                curve.table(TABLE_BITS).iter().for_each(|coordinate| coordinate.append_bytes(&mut bytes));
                bytes
            }
            _ => self.bytes(self.terms.iter().flat_map(Point::coordinates)),
        };
        let (backend, source) = (self.measurement.backend, kernels::inlined_with_lines(&self.source(), "bench"));
        TimedKernel {
            program: Program::from_source(source, backend.options(options, device)),
            workload: Workload::Chained,
            inputs: vec![self.bytes(self.tuples.iter().flatten().cloned())],
            shared,
            tuples: self.tuples.len(),
            result_bytes: self.application.results() * self.ty().bytes(),
            tuples_per_item: self.measurement.passing().lanes() as u64,
            unrolled: self.application.least_rounds(),
            gpu_group: GPU_GROUPS[0],
        }
    }

    /// Whether the bytes are what a tuple must end with. A point may be in any scaling.
    pub fn is_right(&self, tuple: usize, rounds: u64, bytes: &[u8]) -> bool {
        let results =
            Vec::from_iter(bytes.chunks(self.ty().bytes()).map(|it| Value::from_bytes(self.ty(), it).number()));
        let (given, rounds) = (&self.tuples[tuple], 0..rounds as usize);
        let start = || Point::At(given[0].clone(), given[1].clone());
        let (curve, form, expected) = match self.application {
            Application::Butterfly => {
                let step = |[x, y]: [IBig; 2], _| {
                    [&x + &y * &given[2], x - y * &given[2]].map(|it| residue(&it, &self.modulus))
                };
                return results == rounds.fold([given[0].clone(), given[1].clone()], step);
            }
            Application::PointAdd(curve) => (
                curve,
                curve.library_coordinates(),
                rounds.fold(start(), |sum, round| curve.add(&sum, &self.terms[round % POINT_TERMS])),
            ),
            Application::PointMul(curve) => {
                (curve, curve.library_coordinates(), rounds.fold(start(), |it, _| curve.multiply(&it, &given[2])))
            }
            Application::PublicKey(curve) => {
                let key = |last: Point, _| {
                    curve.multiply(&curve.generator, &wrapped(last.coordinates()[0].clone(), SCALAR_BITS))
                };
                (curve, Coordinates::Affine, rounds.fold(Point::At(given[0].clone(), IBig::ZERO), key))
            }
        };
        curve.point_in(form, &results) == Some(expected)
    }
}
