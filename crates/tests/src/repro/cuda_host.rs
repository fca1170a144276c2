//! Gives a reproducer in CUDA a `main`, which makes the launch that its description has.

use std::error::Error;

use clarith_arith::operands::Random;
use clarith_lang::cuda::{HostArgument, HostTolerance, Words, host_program};

use crate::compare::{Compare, Tolerance};
use crate::launch::CaseBuffers;
use crate::suite::{self, Argument, Code, Data, Output, Source};

/// The `code` as it is if the description has no launch, as for a program that does not build.
/// A launch with a struct or a `simulated` output is also left to `clarith run`.
pub fn with_main(code: &str, description: &str) -> Result<String, Box<dyn Error>> {
    let source = Source { text: code.into(), origin: "reproducer.cu".into(), first_line: 1 };
    let suite = suite::from_description(description, "", "".as_ref(), Some(Code::Source(source)));
    let suite = suite.map_err(|error| error.message)?;
    let Some(case) = suite
        .cases
        .first()
        .filter(|case| !case.has_simulated_output() && case.arguments.is_sorted_by(|one, next| one.0 < next.0))
    else {
        return Ok(code.into());
    };
    let words = |data: &Data, bytes| Words { ty: data.ty, bytes };
    let expected = |Output { data, tolerance, .. }: &Output| {
        let tolerance = match *tolerance {
            Tolerance::Steps(steps) => HostTolerance { steps, distance: 0.0, share: 0.0 },
            Tolerance::Absolute(distance) => HostTolerance { steps: 0, distance, share: 0.0 },
            Tolerance::Close { atol, rtol } => HostTolerance { steps: 0, distance: atol, share: rtol },
        };
        (words(data, data.bytes(&mut Random::new(0, ""))), tolerance)
    };
    let argument = |((_, argument), contents): (&(u32, Argument), Vec<u8>)| match argument {
        Argument::Value(data) => Ok(HostArgument::Value(words(data, contents))),
        &Argument::Null(size) => {
            Ok(HostArgument::Value(Words { ty: clarith_arith::Type::Uchar, bytes: vec![0; size] }))
        }
        Argument::Memory { input: Some(data), output, image: None }
        | Argument::Memory { output: output @ Some(Output { data, .. }), image: None, .. } => {
            Ok(HostArgument::Buffer { contents: words(data, contents), expected: output.as_ref().map(expected) })
        }
        _ => Err("CUDA has no such argument"),
    };
    let contents = CaseBuffers::new(case, Compare::Strict, &mut Random::new(0, "")).contents;
    let arguments = case.arguments.iter().zip(contents).map(argument).collect::<Result<Vec<_>, _>>()?;
    let sizes = case.grid.blocks_and_threads()?.map(|sizes| sizes.map(u64::from));
    Ok(host_program(code, &case.kernel, sizes, case.grid.dynamic_shared_bytes, &arguments))
}
