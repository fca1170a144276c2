//! Builds the arguments of a reproducer's launch from lists of values.

use clarith_arith::{Type, Value};

use crate::suite::{Argument, Data, Fill, Output};

pub fn listed(ty: Type, values: impl Iterator<Item = Value>) -> Data {
    let mut bytes = Vec::new();
    values.for_each(|value| value.append_bytes(&mut bytes));
    Data { ty: ty.in_opencl(), width: 1, elements: bytes.len() / ty.bytes(), fill: Fill::Listed(bytes) }
}

/// Values that are all the same are written once.
pub fn buffer(ty: Type, values: Vec<Value>) -> Data {
    let is_uniform = values.windows(2).all(|pair| pair[0] == pair[1]);
    let first: Fill = listed(ty, values.iter().take(1).cloned()).fill;
    let all = listed(ty, values.into_iter());
    if is_uniform { Data { fill: first, ..all } } else { all }
}

pub fn input(data: Data) -> Argument {
    Argument::Memory { input: Some(data), output: None, image: None }
}

pub fn exact_output(data: Data) -> Argument {
    Argument::Memory { input: None, output: Some(Output::exact(data)), image: None }
}
