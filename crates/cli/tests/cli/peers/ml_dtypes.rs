//! The small float formats, held to ml_dtypes, which JAX and others convert with.

use clarith_arith::{Type, Value, ops};

use crate::common::{Finished, Sandbox};

/// Our name, ml_dtypes' name, and how many bits a code has.
const FORMATS: [(&str, &str, u32); 5] = [
    ("bf16", "bfloat16", 16),
    ("e4m3", "float8_e4m3fn", 8),
    ("e5m2", "float8_e5m2", 8),
    ("e2m1", "float4_e2m1fn", 4),
    ("e8m0", "float8_e8m0fnu", 8),
];

/// The bits that ml_dtypes gives when it converts the bits of one of its types to another.
fn converted(bits: &[u32], from: &str, to: &str) -> Vec<u32> {
    let packages = std::env::var_os("CLARITH_ML_DTYPES").expect("ml_dtypes, which scripts/test-with-peers installs");
    let sandbox = Sandbox::new().with("PYTHONPATH", packages);
    sandbox.write("bits.json", serde_json::to_string(bits).unwrap());
    let script = format!(
        "import json, ml_dtypes, numpy
source, target = numpy.dtype('{from}'), numpy.dtype('{to}')
values = numpy.array(json.load(open('bits.json')), dtype=f'u{{source.itemsize}}').view(source)
print(values.astype(target).view(f'u{{target.itemsize}}').tolist())"
    );
    let finished = Finished::from(sandbox.program("python3").args(["-c", &script]).output().unwrap());
    serde_json::from_value(finished.exits(0).json()).unwrap()
}

fn ours(name: &str, bits: u32) -> u32 {
    let operation = ops::find(name, Type::Float).unwrap();
    let operand = Value::new(operation.operand_type(operation.operands[0]), u64::from(bits));
    operation.answer(&[operand], false).unwrap().value.word() as u32
}

fn are_same_floats(left: u32, right: u32) -> bool {
    left == right || f32::from_bits(left).is_nan() && f32::from_bits(right).is_nan()
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn every_code_stands_for_the_same_number() {
    for (name, theirs, bits) in FORMATS {
        let codes = Vec::from_iter(0..1 << bits);
        for (&code, expected) in codes.iter().zip(converted(&codes, theirs, "float32")) {
            assert!(are_same_floats(ours(&format!("from_{name}"), code), expected), "{name} {code:#x}");
        }
    }
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn every_number_and_tie_and_their_neighbours_get_the_same_code() {
    // No format has more than 7 bits of fraction, so each number and each tie is a float whose low 15 bits are 0.
    let floats = (0..1_u32 << 17).flat_map(|high| [u32::MAX, 0, 1].map(|step| (high << 15).wrapping_add(step)));
    for (name, theirs, _) in FORMATS {
        let floats = Vec::from_iter(floats.clone().filter(|&it| name != "e2m1" || !f32::from_bits(it).is_nan()));
        let (encode, decode) = (format!("to_{name}"), format!("from_{name}"));
        for (&float, expected) in floats.iter().zip(converted(&floats, "float32", theirs)) {
            let code = ours(&encode, float);
            assert!(
                are_same_floats(ours(&decode, code), ours(&decode, expected)),
                "{name} of {float:#x} is {expected:#x}, not {code:#x}"
            );
        }
    }
}
