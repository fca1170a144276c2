//! One thing to time: an operation, on one back end, in one workload, by one of the library's functions.

use std::fmt;

use clarith_arith::ops::{Family, Operation};
use clarith_arith::{IBig, Type};
use clarith_core::backend::Backend;

use clarith_core::kernels::Field;
use clarith_lang::bench::Application;
use clarith_lang::library;
use clarith_lang::opencl::operations;
use clarith_lang::passing::Passing;
use serde::{Deserialize, Serialize};

use super::table;
use crate::harness::library::{extension_prelude, field_for};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
    strum::VariantNames,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Workload {
    /// Each result is the next operand, and stays in registers.
    Chained,
    /// One operation for each element of large buffers.
    Streaming,
}

/// Which of the library's functions does the operation, where several can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Implementation {
    /// On a field's own elements, which are loaded before the chain and stored after it.
    Field,

    /// The same by the products that a whole warp makes together, with `mul_sub_mul` where a formula has room for it.
    Warp,
    /// The library's own for a curve.
    Curve,
    /// On plain numbers, with the modulus fixed at build time.
    Fixed,
    /// On plain numbers, with the modulus read at run time.
    RunTime,
    Hardware,
    Software,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    pub operation: Operation,
    pub backend: Backend,
    pub workload: Workload,
    pub modulus: Option<IBig>,
    pub function: Option<Implementation>,
    /// A back end that is timed too. The faster is reported.
    pub alternative: Option<Backend>,
}

impl Measurement {
    /// The statements that set `r`, if the library has the operation as this function.
    pub(super) fn call(&self) -> Option<String> {
        let (operation, in_lanes) = (self.operation, self.backend == Backend::Lanes);
        match self.function {
            _ if in_lanes && (operation.ty != Type::U256 || operation.extension.is_some()) => None,
            // A stream would time the conversions.
            Some(Implementation::Field | Implementation::Warp) if self.workload == Workload::Streaming => None,
            Some(Implementation::Warp) => library::warp_call(operation),
            Some(Implementation::Field) => library::element_call(operation, in_lanes),
            Some(Implementation::Fixed) => {
                library::field_call(operation, in_lanes).filter(|_| table::times_field_call(operation))
            }
            _ if in_lanes => library::lanes_call(operation),
            _ => Some(operations::call(operation)),
        }
    }

    /// The header of the field named `field`, or nothing if the modulus is not fixed at build time.
    pub(super) fn field_header(&self) -> String {
        match self.operation.extension {
            Some(extension) => extension_prelude(extension),
            None => self
                .field()
                .filter(|_| self.function != Some(Implementation::RunTime))
                .map(|it| it.header())
                .unwrap_or_default(),
        }
    }

    pub(super) fn passing(&self) -> Passing {
        match (self.is_on_elements(), self.backend == Backend::Lanes) {
            (true, true) => Passing::ElementLanes,
            (true, false) => Passing::Element,
            (false, true) => Passing::Lanes,
            (false, false) => Passing::Whole,
        }
    }

    pub(super) fn is_on_elements(&self) -> bool {
        matches!(self.function, Some(Implementation::Field | Implementation::Warp))
    }

    fn field(&self) -> Option<Field> {
        field_for(self.operation, self.modulus.as_ref()?).ok()
    }

    pub(super) fn exists(&self) -> bool {
        match (Application::of(self.operation), self.function) {
            (_, Some(Implementation::Warp)) if self.backend != Backend::Tensor => false,
            (None, _) => self.call().is_some(),
            _ if self.workload == Workload::Streaming => false,
            (_, function) => {
                self.backend != Backend::Lanes
                    || (function == Some(Implementation::Field) && self.operation.ty == Type::U256)
            }
        }
    }

    /// Whether the `tensor` back end differs here from `ptx`.
    pub(super) fn has_products_for_tensor_cores(&self) -> bool {
        let multiplies_elements = match self.function {
            Some(Implementation::Field | Implementation::Warp | Implementation::Curve) => {
                Application::of(self.operation).is_some() || self.multiplies() > 1.0
            }
            Some(Implementation::Fixed) => matches!(self.operation.family, Family::Power),
            _ => false,
        };
        multiplies_elements && self.field().is_some_and(|it| it.may_use_tensor_cores())
    }

    /// The width that it computes in. A field's elements may be narrower than the numbers that it loads.
    pub(super) fn bits(&self) -> usize {
        let of_elements = self.field().filter(|_| self.is_on_elements()).map(|it| 8 * it.bytes());
        let of_extension = self.operation.extension.map(|it| it.degree() * it.word_bits());
        of_elements.or(of_extension).unwrap_or(self.operation.ty.bits())
    }

    /// The 32-bit products in one operation, by the textbook method.
    pub(super) fn multiplies(&self) -> f64 {
        let (listed, operation) = (table::benchmark(self.operation).map_or(1, |it| it.multiplies), self.operation);
        let growth = match operation.family {
            _ if listed == 1 || operation.ty.is_native() => 0,
            Family::Power => 3,
            _ => 2,
        };
        f64::from(listed) * (self.bits() as f64 / 256.0).powi(growth)
    }
}

/// `montmul, field, ptx, chained`.
impl fmt::Display for Measurement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let function = self.function.map(|function| format!("{function}, ")).unwrap_or_default();
        let backend = if self.alternative.is_some() { Backend::Auto } else { self.backend };
        write!(formatter, "{}, {function}{backend}, {}", self.operation.name, self.workload)
    }
}
