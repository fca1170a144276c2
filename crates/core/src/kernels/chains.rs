//! Generates the PTX carry chains of one width: its sums, products and Montgomery reductions.
//!
//! The rest of the library is one body of OpenCL C that loops over the limbs. An `asm` statement cannot loop, so
//! these functions are written out for each width. `kernels/clarith/uint.inc` says what each of them computes.

use super::asm::{AsmStatement, Operand, limbs_of, registers};
use super::matrix;

/// From this many limbs up, Karatsuba's three half products and their sums cost less than four half products.
const KARATSUBA_LIMBS: usize = 8;

pub(super) fn text(bits: usize) -> String {
    let chains = Chains { limbs: bits / 32 };
    let (low, wide) = (chains.limbs_of("r"), [chains.limbs_of("r.lo"), chains.limbs_of("r.hi")].concat());
    let mut functions = vec![
        chains.sum(SumKind::Add, false),
        chains.sum(SumKind::Add, true),
        chains.sum(SumKind::Sub, false),
        chains.sum(SumKind::Sub, true),
        chains.mad_word(),
        chains.mul("mul", &low, schoolbook),
        chains.mul("mul_wide", &wide, schoolbook),
        chains.mul("mul_by_halves", &wide, if chains.limbs >= KARATSUBA_LIMBS { karatsuba } else { schoolbook }),
        chains.sqr("sqr", &low),
        chains.sqr("sqr_wide", &wide),
        chains.redc(),
        chains.mont_products("mont_product", &[["a", "b"]]),
        chains.mont_products("mont_products", &[["a", "b"], ["c", "d"]]),
        chains.mad_word_shifted(),
        chains.sub_signed(),
    ];
    if matrix::WIDTHS.contains(&bits) {
        functions.extend([chains.products_wide(&wide), chains.add_carrying_into(), chains.redc_step()]);
    }
    format!(
        "// Internal: the carry chains of ../uint.inc for {bits} bits. Written by clarith.\n\n{}",
        functions.join("\n")
    )
}

#[derive(Clone, Copy, PartialEq)]
enum SumKind {
    Add,
    Sub,
}

/// Writes the functions of one width.
struct Chains {
    limbs: usize,
}

/// Writes the instructions that set the first list of limbs to the product of the other two.
type MulAlgorithm = fn(&mut AsmStatement, &[Operand], &[Operand], &[Operand]);

const ZERO: Operand = Operand::Immediate(0);

/// The operands of each instruction of a chain: a result, and the limbs of `xs` and `ys` at its place, or zero.
fn steps(results: &[Operand], xs: &[Operand], ys: &[Operand]) -> Vec<[Operand; 3]> {
    let at = |list: &[Operand], place: usize| list.get(place).cloned().unwrap_or(ZERO);
    results.iter().enumerate().map(|(place, result)| [result.clone(), at(xs, place), at(ys, place)]).collect()
}

fn definition(specifier: &str, result: &str, name: &str, parameters: &str, body: &str) -> String {
    format!(
        "{specifier} {result} clarith_impl_{name}(\n    {parameters}) {{\n    {result} r;\n{body}    return r;\n}}\n"
    )
}

impl Chains {
    fn limbs_of(&self, number: &str) -> Vec<Operand> {
        match self.limbs {
            // A `clarith_u512` is two halves.
            16 => ["lo", "hi"].map(|half| limbs_of(&format!("{number}.{half}"), 8)).concat(),
            limbs => limbs_of(number, limbs),
        }
    }

    fn function(&self, name: &str, parameters: &str, asm: &AsmStatement, outputs: &[Operand]) -> String {
        definition("CLARITH_IMPL_OVERLOADED", "CLARITH_UINT", name, parameters, &asm.render(outputs))
    }

    fn product(&self, name: &str, parameters: &str, asm: &AsmStatement, outputs: &[Operand]) -> String {
        let result = if outputs.len() == 2 * self.limbs { "CLARITH_WIDE" } else { "CLARITH_UINT" };
        definition("CLARITH_IMPL_PRODUCT", result, name, parameters, &asm.render(outputs))
    }

    fn sum(&self, sum: SumKind, takes_flag: bool) -> String {
        let (name, flag, setter) = match sum {
            SumKind::Add => ("add", "carry", Operand::Immediate(u32::MAX)),
            SumKind::Sub => ("sub", "borrow", ZERO),
        };
        let (mut asm, out) = (AsmStatement::default(), Operand::Variable(format!("*{flag}")));
        let outputs = [self.limbs_of("r"), vec![out.clone()]].concat();
        let mut chain = steps(&outputs, &self.limbs_of("a"), &self.limbs_of("b"));
        if takes_flag {
            asm.comment(format!("Sets the flag unless the {flag} coming in is zero."));
            chain.insert(0, [Operand::Register('t', 0), setter, Operand::Variable("in".into())]);
        }
        asm.chain(name, &chain);
        if sum == SumKind::Sub {
            asm.instruction("and.b32", &[&out, &out, &Operand::Immediate(1)]);
        }
        let (name, taken) = if takes_flag { (format!("{name}_{flag}"), "uint in, ") } else { (name.into(), "") };
        self.function(&name, &format!("CLARITH_UINT a, CLARITH_UINT b, {taken}uint *{flag}"), &asm, &outputs)
    }

    fn mad_word(&self) -> String {
        let (mut asm, outputs) =
            (AsmStatement::default(), [self.limbs_of("r"), vec![Operand::Variable("*high".into())]].concat());
        asm.start_from(&self.limbs_of("c"));
        asm.row(0, &self.limbs_of("a"), &Operand::Variable("w".into()), outputs.len());
        asm.merge(&outputs, 0);
        self.function("mad_word", "CLARITH_UINT a, uint w, CLARITH_UINT c, uint *high", &asm, &outputs)
    }

    /// Each accumulator starts from one of the two addends, so the second addend costs no extra sums.
    fn mad_word_shifted(&self) -> String {
        let (mut asm, a, w) = (AsmStatement::default(), self.limbs_of("a"), Operand::Variable("w".into()));
        let every_second = |first: usize| Vec::from_iter(a[first..].iter().step_by(2).map(|limb| [limb, &w]));
        let (even, odd) = (registers('e', self.limbs + 1), registers('o', self.limbs + 2));
        asm.add_products(&odd[1..], &every_second(1), &self.limbs_of("d"));
        asm.add_products(&even, &every_second(0), &self.limbs_of("c"));

        asm.comment("e + o");
        let above = ["above", "top"].map(|name| Operand::Variable(name.into()));
        let outputs = [self.limbs_of("r"), above.into()].concat();
        asm.instruction("mov.u32", &[&outputs[0], &even[0]]);
        asm.chain("add", &steps(&outputs[1..], &even[1..], &odd[1..]));
        let body =
            format!("    uint above, top;\n{}    *high = clarith_impl_upsample(top, above);\n", asm.render(&outputs));
        let parameters = "CLARITH_UINT a, uint w, CLARITH_UINT c, CLARITH_UINT d, ulong *high";
        definition("CLARITH_IMPL_OVERLOADED", "CLARITH_UINT", "mad_word_shifted", parameters, &body)
    }

    fn sub_signed(&self) -> String {
        let (mut asm, r) = (AsmStatement::default(), self.limbs_of("r"));
        asm.chain("sub", &steps(&r, &self.limbs_of("a"), &self.limbs_of("b")));
        asm.add_if(&r[self.limbs - 1], "lt.s32", &steps(&r, &r, &self.limbs_of("m")));
        self.function("sub_signed", "CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT m", &asm, &r)
    }

    fn mul(&self, name: &str, outputs: &[Operand], algorithm: MulAlgorithm) -> String {
        let mut asm = AsmStatement::default();
        algorithm(&mut asm, outputs, &self.limbs_of("a"), &self.limbs_of("b"));
        self.product(name, "CLARITH_UINT a, CLARITH_UINT b", &asm, outputs)
    }

    fn sqr(&self, name: &str, outputs: &[Operand]) -> String {
        let (mut asm, a, width) = (AsmStatement::default(), self.limbs_of("a"), outputs.len());
        for i in 0..(width / 2).min(self.limbs - 1) {
            asm.comment(format!("a[{i}] times the limbs above it"));
            asm.row(2 * i + 1, &a[i + 1..], &a[i], width);
        }
        let total = &registers('e', width)[1..];
        asm.merge(total, 1);
        asm.comment("Each of those products occurs twice.");
        asm.chain("add", &steps(total, total, total));
        asm.comment("The squares of the limbs");
        asm.add_products(outputs, &Vec::from_iter(a.iter().map(|limb| [limb, limb])), &[&[ZERO], total].concat());
        self.product(name, "CLARITH_UINT a", &asm, outputs)
    }

    fn clear_limb(&self, asm: &mut AsmStatement, place: usize, width: usize) {
        asm.comment(format!("Add the q m that clears limb {place}."));
        asm.clear_limb(place, &self.limbs_of("m"), &Operand::Variable("neg_inv".into()), width);
    }

    fn redc(&self) -> String {
        let mut asm = AsmStatement::default();
        asm.start_from(&self.limbs_of("a"));
        (0..self.limbs).for_each(|place| self.clear_limb(&mut asm, place, 2 * self.limbs));
        asm.merge(&self.limbs_of("r"), self.limbs);
        self.product("redc", "CLARITH_UINT a, CLARITH_UINT m, uint neg_inv", &asm, &self.limbs_of("r"))
    }

    fn redc_step(&self) -> String {
        let mut asm = AsmStatement::default();
        asm.start_from_both(&self.limbs_of("a"), &self.limbs_of("c"));
        self.clear_limb(&mut asm, 0, self.limbs + 1);
        asm.merge(&self.limbs_of("r"), 1);
        let parameters = "CLARITH_UINT a, CLARITH_UINT c, CLARITH_UINT m, uint neg_inv";
        self.function("redc_step", parameters, &asm, &self.limbs_of("r"))
    }

    fn add_carrying_into(&self) -> String {
        let (mut asm, top) = (AsmStatement::default(), Operand::Variable("*top".into()));
        let outputs = [self.limbs_of("r"), vec![top]].concat();
        let addends = [self.limbs_of("a"), vec![Operand::Variable("before".into())]].concat();
        asm.chain("add", &steps(&outputs, &addends, &self.limbs_of("b")));
        let body = format!("    uint before = *top;\n{}", asm.render(&outputs));
        let parameters = "CLARITH_UINT a, CLARITH_UINT b, uint *top";
        definition("CLARITH_IMPL_OVERLOADED", "CLARITH_UINT", "add_carrying_into", parameters, &body)
    }

    fn row_of_each(&self, asm: &mut AsmStatement, products: &[[&str; 2]], place: usize) {
        for [x, y] in products {
            asm.comment(format!("{x} {y}[{place}]"));
            asm.row(place, &self.limbs_of(x), &self.limbs_of(y)[place], place + self.limbs + 1);
        }
    }

    fn products_wide(&self, outputs: &[Operand]) -> String {
        let mut asm = AsmStatement::default();
        (0..self.limbs).for_each(|place| self.row_of_each(&mut asm, &[["a", "b"], ["c", "d"]], place));
        asm.merge(outputs, 0);
        self.product("products_wide", "CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT c, CLARITH_UINT d", &asm, outputs)
    }

    /// Alternates a row of each product with a step of the reduction, so that the accumulators are added only once.
    fn mont_products(&self, name: &str, products: &[[&str; 2]]) -> String {
        let mut asm = AsmStatement::default();
        for place in 0..self.limbs {
            self.row_of_each(&mut asm, products, place);
            self.clear_limb(&mut asm, place, place + self.limbs + 1);
        }
        asm.merge(&self.limbs_of("r"), self.limbs);
        let factors =
            String::from_iter(products.as_flattened().iter().map(|factor| format!("CLARITH_UINT {factor}, ")));
        self.product(name, &format!("{factors}CLARITH_UINT m, uint neg_inv"), &asm, &self.limbs_of("r"))
    }
}

fn schoolbook(asm: &mut AsmStatement, product: &[Operand], xs: &[Operand], ys: &[Operand]) {
    asm.start_from(&[]);
    for (place, y) in ys.iter().enumerate() {
        asm.comment(format!("Row {place}"));
        asm.row(place, xs, y, product.len());
    }
    asm.merge(product, 0);
}

/// Karatsuba and Ofman, 1962. It pays because the multiplier is the busiest unit, and the extra sums run beside it.
fn karatsuba(asm: &mut AsmStatement, product: &[Operand], a: &[Operand], b: &[Operand]) {
    let (limbs, half) = (a.len(), a.len() / 2);
    let (low, high) = product.split_at(limbs);
    asm.comment("The product of the low halves");
    schoolbook(asm, low, &a[..half], &b[..half]);
    asm.comment("The product of the high halves");
    schoolbook(asm, high, &a[half..], &b[half..]);

    asm.comment("z = s t, where s and t are the sums of the halves. Their top limbs are 0 or 1.");
    let (s, t, z) = (registers('s', half + 1), registers('t', half + 1), registers('z', limbs + 1));
    asm.chain("add", &steps(&s, &a[..half], &a[half..]));
    asm.chain("add", &steps(&t, &b[..half], &b[half..]));
    schoolbook(asm, &z[..limbs], &s[..half], &t[..half]);
    asm.instruction("and.b32", &[&z[limbs], &s[half], &t[half]]);
    asm.add_if(&s[half], "ne.u32", &steps(&z[half..], &z[half..], &t[..half]));
    asm.add_if(&t[half], "ne.u32", &steps(&z[half..], &z[half..], &s[..half]));

    asm.comment("Less the first two products, that is the middle term.");
    asm.chain("sub", &steps(&z, &z, low));
    asm.chain("sub", &steps(&z, &z, high));
    asm.chain("add", &steps(&product[half..], &product[half..], &z));
}
