//! An expression means the same in `--as` and in OpenCL C: it passes against itself, and fails with one operator changed.

use std::collections::BTreeSet;

use clarith_arith::expr::{Formula, Scope};
use clarith_arith::operands::{Generator, Random};
use clarith_arith::{Contract, Name, Oracle, Spec, Type};
use clarith_lang::opencl;

use crate::common::{Sandbox, cases};

/// Set `CLARITH_TEST_SEED` to draw other expressions.
const SEED: u64 = 1;

/// One check holds four expressions, as `r`, `s`, `t` and `u`, since compiling is the cost.
const CHECKS_OF_EACH_TYPE: usize = 2;

const ON_INTEGERS: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "<<", ">>", "<", "<=", "==", "!=", "&&", "||"];
const ON_FLOATS: &[&str] = &["+", "-", "*"];

struct ExpressionGenerator {
    ty: Type,
    random: Random,
}

impl ExpressionGenerator {
    fn operand(&mut self) -> String {
        self.random.pick(&["a", "b", "c"]).into()
    }

    fn integer(&mut self, depth: usize) -> String {
        let ty = self.random.pick(&Type::INTEGERS);
        if depth == 0 {
            return match self.random.below(4) {
                0 => self
                    .random
                    .pick(&["1", "3", "15", "-8", "300", "0xff", "0x80000000", "7u", "5l", "3000000000"])
                    .into(),
                _ if self.ty.is_float() => format!("convert_{ty}_sat({})", self.operand()),
                _ => self.operand(),
            };
        }
        let (left, right) = (self.integer(depth - 1), self.integer(depth.saturating_sub(2)));
        match self.random.below(12) {
            0 => format!("({}({left}))", self.random.pick(&["-", "~", "!"])),
            1 => format!("(({ty})({left}))"),
            2 => format!("convert_{ty}_sat({left})"),
            3 => format!("({} ? {left} : {right})", self.integer(depth - 1)),
            4 => format!("{}({left})", self.random.pick(&["clz", "popcount"])),
            5 => {
                format!("{}(({ty})({left}), ({ty})({right}))", self.random.pick(&["min", "hadd", "add_sat", "rotate"]))
            }
            _ => format!("({left} {} {right})", self.random.pick(ON_INTEGERS)),
        }
    }

    fn float(&mut self, depth: usize) -> String {
        if depth == 0 {
            return self.operand();
        }
        let left = self.float(depth - 1);
        let right = match self.random.below(4) {
            0 => self.random.pick(&["2", "0.1f", "-3"]).into(),
            1 => self.integer(depth - 1),
            _ => self.float(depth - 1),
        };
        match self.random.below(6) {
            0 => format!("{}({left})", self.random.pick(&["-", "fabs", "floor", "trunc"])),
            1 => format!("({left} < {} ? {left} : {right})", self.operand()),
            _ => format!("({left} {} {right})", self.random.pick(ON_FLOATS)),
        }
    }

    fn expression(&mut self) -> String {
        if self.ty.is_float() { self.float(3) } else { self.integer(3) }
    }

    fn with_one_operator_changed(&mut self, text: &str) -> Option<String> {
        let mut words = Vec::from_iter(text.split(' '));
        let operators = if self.ty.is_float() { ON_FLOATS } else { ON_INTEGERS };
        let places = Vec::from_iter((0..words.len()).filter(|&at| operators.contains(&words[at])));
        words[*places.get(self.random.below(places.len()))?] = self.random.pick(operators);
        Some(words.join(" "))
    }
}

fn oracle(text: &str, ty: Type) -> Option<Oracle> {
    let formula = Formula::parse(text, &Scope::with_operands(ty)).ok()?;
    Some(Oracle::new(Spec::new(formula, Contract::default(), opencl::error_bound).ok()?))
}

/// The share of some operands on which both have a value, and the share on which those values differ.
fn compare(formula: &str, call: &str, ty: Type) -> Option<[f64; 2]> {
    const ROWS: usize = 1000;
    let (ours, theirs) = (oracle(formula, ty)?, oracle(call, ty)?);
    (ours.spec.signature == theirs.spec.signature).then_some(())?;
    let inputs = Generator::new(&ours.spec, ours.spec.signature.clone()).hard(ROWS, &mut Random::new(0, formula));
    let (wanted, got) = (ours.expect(&inputs), theirs.expect(&inputs));
    let defined = BTreeSet::from_iter((0..ROWS).filter(|&row| wanted.admitted[row] && got.admitted[row]));
    let differing =
        ours.wrong_rows(&inputs, &wanted.outputs, &got.outputs).into_iter().filter(|row| defined.contains(row));
    Some([defined.len(), differing.count()].map(|count| count as f64 / ROWS as f64))
}

fn check_table(ty: Type, name: &str, formula: &str, call: &str) -> String {
    format!("[[check]]\nname = '{name}'\ntype = '{ty}'\nas = '{formula}'\ncall = '{call}'\n")
}

#[test]
fn an_expression_passes_against_itself_and_fails_with_an_operator_changed() {
    let seed = std::env::var("CLARITH_TEST_SEED").map_or(SEED, |seed| seed.parse().unwrap());
    let [mut same, mut changed] =
        [(); 2].map(|()| format!("files = 'f.cl'\nshape = 'scalar'\ncount = 4000\nseed = {seed}\n"));
    for ty in Type::INTEGERS.into_iter().chain([Type::Float, Type::Double]) {
        let mut generator = ExpressionGenerator { ty, random: Random::new(seed, &ty.to_string()) };
        for number in 0..CHECKS_OF_EACH_TYPE {
            let mut draw =
                || Vec::from_iter(Name::RESULTS.map(|name| format!("{name} = {}", generator.expression()))).join("; ");
            let is_often_defined = |text: &String| compare(text, text, ty).is_some_and(|[defined, _]| defined > 0.1);
            let text = std::iter::repeat_with(&mut draw).find(is_often_defined).unwrap();
            same += &check_table(ty, &number.to_string(), &text, &text);

            let differs = |call: &String| compare(&text, call, ty).is_some_and(|[_, differing]| differing > 0.01);
            let call = (0..100).filter_map(|_| generator.with_one_operator_changed(&text)).find(differs);
            changed.extend(call.filter(|_| number == 0).map(|call| check_table(ty, "changed", &text, &call)));
        }
    }

    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "#pragma OPENCL FP_CONTRACT OFF\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    sandbox.write("same.toml", same);
    sandbox.write("changed.toml", changed);
    sandbox.run("check same.toml").exits(0).says(&format!("{} passed in", 10 * CHECKS_OF_EACH_TYPE));
    let report = sandbox.json("check changed.toml", 1);
    assert!(cases(&report).len() == 10 && cases(&report).iter().all(|case| case["status"] == "fail"), "{report:#}");
}

#[test]
fn a_formula_that_loses_bits_before_a_wider_result_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("f.cl", "");
    let table = [
        ("uint,r=ulong", "a * b", "a * b", 2),
        ("int,r=long", "a * b", "a * b", 2),
        ("uint,r=ulong", "(a + b) / 2", "(a + b) / 2", 2),
        ("uint,r=ulong", "(ulong)a * b", "a * b", 1),
        ("uint,r=ulong", "(uint)(a * b)", "a * b", 0),
        ("uint,r=ulong", "(a >> 16) * (b >> 16)", "(a >> 16) * (b >> 16)", 0),
        ("uint,r=ulong --where 'a < 1000 && b < 1000'", "a * b", "a * b", 0),
        ("uchar,r=float --ulps 3", "a / 255", "a / 255.0f", 2),
        ("uchar,r=float --ulps 3", "(float)a / 255", "a / 255.0f", 0),
        ("uchar,r=float", "(int)(a / 16)", "a >> 4", 0),
    ];
    for (types, formula, call, code) in table {
        let flags =
            format!("--type {types} --as '{formula}' --call 'r = {call}' --shape scalar --count 500 --effort 0");
        sandbox.run(&format!("check f.cl {flags}")).exits(code).says(if code == 2 {
            "before it becomes `r`"
        } else {
            ""
        });
    }
}

#[test]
fn a_function_that_returns_more_bits_than_are_judged_is_no_pass() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cl",
        "ulong product(uint a, uint b) { return a * b; }\nint mean(uchar a, uchar b) { return (a + b) / 2; }",
    );
    let table = [
        ("uint --exact --as 'a * b' --call 'r = product(a, b)'", 2),
        ("uint,r=ulong --exact --as 'a * b' --call 'r = product(a, b)'", 1),
        ("uint,r=uint --exact --as 'a * b' --call 'r = product(a, b)'", 0),
        ("uint --as 'a * b' --where 'a < 1000 && b < 1000' --call 'r = product(a, b)'", 0),
        ("uchar --as '(a + b) / 2' --call 'r = mean(a, b)'", 0),
    ];
    for (flags, code) in table {
        let run = sandbox.run(&format!("check f.cl --type {flags} --shape scalar --count 500 --effort 0"));
        run.exits(code).says(if code == 2 { "add r=ulong to --type" } else { "" });
    }
}
