//! The oracle of fuzzing, held to clang: the very kernels run on the host under its sanitizer for
//! undefined behaviour, with built-ins that share no code with ours.

use std::process::Output;

use clarith_arith::operands::Random;
use clarith_arith::programs::{Expr, ExprKind, FuzzCase, Program, SupportedFeatures, ValueType, WorkSize};
use clarith_arith::{Type, ops};
use clarith_lang::Language;
use clarith_tests::harness::fuzz_kernel::{Direction, FuzzKernel};

use crate::common::{Finished, Sandbox, fixture};

const KERNELS: u64 = 20;
const PROGRAMS_IN_KERNEL: usize = 512;

const FLAGS: &str = "-w -O0 -fsanitize=undefined -fsanitize-trap=undefined -cl-std=CL1.2 -cl-no-stdinc -Dkernel= -c";

/// The program prints its buffers, as the kernel left them.
fn run_on_host(fuzz_kernel: &FuzzKernel) -> Output {
    let sandbox = Sandbox::new();
    let built_ins = fixture("sanitizer/built_ins.h");
    sandbox.write("kernel.cl", format!("#include {built_ins:?}\n{}", fuzz_kernel.source));
    let clang = |arguments: &mut dyn Iterator<Item = &str>| {
        let output = sandbox.program("clang").args(arguments).output();
        Finished::from(output.expect("clang, which scripts/test-with-peers installs")).exits(0);
    };
    clang(&mut FLAGS.split(' ').chain(["kernel.cl"]));
    clang(&mut ["-w", "-o", "host", "kernel.o", fixture("sanitizer/launch.c").to_str().unwrap()].into_iter());

    let mut host = sandbox.program(sandbox.path("host"));
    host.args([fuzz_kernel.size.items, fuzz_kernel.size.group].map(|size| size.to_string()));
    for (number, (direction, column)) in fuzz_kernel.buffers().enumerate() {
        let contents = column.bytes.iter().map(|byte| if direction == Direction::Out { !byte } else { *byte });
        host.arg(sandbox.write(&number.to_string(), Vec::from_iter(contents)));
    }
    host.output().unwrap()
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn ten_thousand_programs_are_defined_and_give_what_we_expect() {
    let supported_features = SupportedFeatures::new(&Type::INTEGERS, 64, clarith_arith::ops::all()).unwrap();
    let try_kernel = |seed: u64| {
        let mut random = Random::new(seed, "sanitizer");
        let fuzz_kernel =
            FuzzKernel::new(&supported_features.fuzz_cases(PROGRAMS_IN_KERNEL, &[], &mut random), Language::OpenCl);
        let output = run_on_host(&fuzz_kernel);
        assert!(output.status.success(), "{} in kernel {seed}:\n{}", output.status, fuzz_kernel.source);
        let expected = Vec::from_iter(fuzz_kernel.buffers().flat_map(|(_, column)| column.bytes));
        let difference = expected.iter().zip(&output.stdout).position(|(ours, theirs)| ours != theirs);
        assert_eq!(
            (difference, output.stdout.len()),
            (None, expected.len()),
            "in kernel {seed}:\n{}",
            fuzz_kernel.source
        );
    };
    std::thread::scope(|scope| {
        for first in 0..2 {
            scope.spawn(move || (first..KERNELS).step_by(2).for_each(try_kernel));
        }
    });
}

#[test]
#[ignore = "scripts/test-with-peers"]
fn the_sanitizer_stops_what_is_undefined() {
    let (int, int2) = (ValueType::scalar(Type::Int), ValueType { ty: Type::Int, width: 2 });
    let rows = [("add", int, [0x7fff_ffff, 1]), ("div", int2, [1, 0]), ("mul24", int, [1 << 23, 1])];
    for (name, value_type, numbers) in rows {
        let inputs = Vec::from([0, 1].map(|number| Expr::leaf(value_type, ExprKind::Input(number))));
        let (program, _) = Program::new(&Expr::apply(ops::find(name, value_type.ty).unwrap(), inputs));
        let operands = numbers.map(|number| vec![number; value_type.width]).into();
        let fuzz_case = FuzzCase { program, size: WorkSize::SINGLE, operands, expected: vec![0; value_type.width] };
        assert_eq!(
            run_on_host(&FuzzKernel::new(&[fuzz_case], Language::OpenCl)).status.code(),
            None,
            "{name} was not stopped"
        );
    }
}
