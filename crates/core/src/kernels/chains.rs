//! The carry chains of one width, in PTX. `kernels/clarith/uint.inc` says what each computes.

use super::matrix;
use super::statement::{Operand, Statement, limbs_of, registers};

/// From this many limbs up, three half products and their sums take less than four.
const KARATSUBA_LIMBS: usize = 8;

pub(super) fn text(bits: usize) -> String {
    let width = Width { limbs: bits / 32 };
    let (low, wide) = (width.of("r"), [width.of("r.lo"), width.of("r.hi")].concat());
    let mut functions = vec![
        width.sum(Sum::Add, false),
        width.sum(Sum::Add, true),
        width.sum(Sum::Sub, false),
        width.sum(Sum::Sub, true),
        width.mad_word(),
        width.mul("mul", &low, schoolbook),
        width.mul("mul_wide", &wide, schoolbook),
        width.mul("mul_by_halves", &wide, if width.limbs >= KARATSUBA_LIMBS { karatsuba } else { schoolbook }),
        width.sqr("sqr", &low),
        width.sqr("sqr_wide", &wide),
        width.redc(),
        width.mont_products("mont_product", &[["a", "b"]]),
        width.mont_products("mont_products", &[["a", "b"], ["c", "d"]]),
        width.mad_word_shifted(),
        width.sub_signed(),
    ];
    if matrix::WIDTHS.contains(&bits) {
        functions.push(width.products_wide(&wide));
    }
    format!(
        "// Internal: the carry chains of ../uint.inc for {bits} bits. Written by clarith.\n\n{}",
        functions.join("\n")
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Sum {
    Add,
    Sub,
}

struct Width {
    limbs: usize,
}

/// Writes the product of two numbers.
type Method = fn(&mut Statement, &[Operand], &[Operand], &[Operand]);

const ZERO: Operand = Operand::Immediate(0);

/// The steps of a chain that sets each of `results` from the `xs` and `ys` beside it.
fn steps(results: &[Operand], xs: &[Operand], ys: &[Operand]) -> Vec<[Operand; 3]> {
    let at = |list: &[Operand], place: usize| list.get(place).cloned().unwrap_or(ZERO);
    results.iter().enumerate().map(|(place, result)| [result.clone(), at(xs, place), at(ys, place)]).collect()
}

fn definition(specifier: &str, result: &str, name: &str, parameters: &str, body: &str) -> String {
    format!(
        "{specifier} {result} clarith_impl_{name}(\n    {parameters}) {{\n    {result} r;\n{body}    return r;\n}}\n"
    )
}

impl Width {
    fn of(&self, number: &str) -> Vec<Operand> {
        match self.limbs {
            // A `clarith_u512` is two halves.
            16 => ["lo", "hi"].map(|half| limbs_of(&format!("{number}.{half}"), 8)).concat(),
            limbs => limbs_of(number, limbs),
        }
    }

    fn function(&self, name: &str, parameters: &str, asm: &Statement, outputs: &[Operand]) -> String {
        definition("CLARITH_IMPL_OVERLOADED", "CLARITH_UINT", name, parameters, &asm.render(outputs))
    }

    fn product(&self, name: &str, parameters: &str, asm: &Statement, outputs: &[Operand]) -> String {
        let result = if outputs.len() == 2 * self.limbs { "CLARITH_WIDE" } else { "CLARITH_UINT" };
        definition("CLARITH_IMPL_PRODUCT", result, name, parameters, &asm.render(outputs))
    }

    fn sum(&self, sum: Sum, takes_flag: bool) -> String {
        let (name, flag, setter) = match sum {
            Sum::Add => ("add", "carry", Operand::Immediate(u32::MAX)),
            Sum::Sub => ("sub", "borrow", ZERO),
        };
        let (mut asm, out) = (Statement::default(), Operand::Variable(format!("*{flag}")));
        let outputs = [self.of("r"), vec![out.clone()]].concat();
        let mut chain = steps(&outputs, &self.of("a"), &self.of("b"));
        if takes_flag {
            asm.note(format!("Sets the flag unless the {flag} coming in is zero."));
            chain.insert(0, [Operand::Register('t', 0), setter, Operand::Variable("in".into())]);
        }
        asm.chain(name, &chain);
        if sum == Sum::Sub {
            asm.instruction("and.b32", &[&out, &out, &Operand::Immediate(1)]);
        }
        let (name, taken) = if takes_flag { (format!("{name}_{flag}"), "uint in, ") } else { (name.into(), "") };
        self.function(&name, &format!("CLARITH_UINT a, CLARITH_UINT b, {taken}uint *{flag}"), &asm, &outputs)
    }

    fn mad_word(&self) -> String {
        let (mut asm, outputs) =
            (Statement::default(), [self.of("r"), vec![Operand::Variable("*high".into())]].concat());
        asm.start_from(&self.of("c"));
        asm.row(0, &self.of("a"), &Operand::Variable("w".into()), outputs.len());
        asm.merge(&outputs, 0);
        self.function("mad_word", "CLARITH_UINT a, uint w, CLARITH_UINT c, uint *high", &asm, &outputs)
    }

    /// Each accumulator starts from one of the addends, so the second costs no sums.
    fn mad_word_shifted(&self) -> String {
        let (mut asm, a, w) = (Statement::default(), self.of("a"), Operand::Variable("w".into()));
        let every_second = |first: usize| Vec::from_iter(a[first..].iter().step_by(2).map(|limb| [limb, &w]));
        let (even, odd) = (registers('e', self.limbs + 1), registers('o', self.limbs + 2));
        asm.add_products(&odd[1..], &every_second(1), &self.of("d"));
        asm.add_products(&even, &every_second(0), &self.of("c"));

        asm.note("e + o");
        let above = ["above", "top"].map(|name| Operand::Variable(name.into()));
        let outputs = [self.of("r"), above.into()].concat();
        asm.instruction("mov.u32", &[&outputs[0], &even[0]]);
        asm.chain("add", &steps(&outputs[1..], &even[1..], &odd[1..]));
        let body = format!("    uint above, top;\n{}    *high = upsample(top, above);\n", asm.render(&outputs));
        let parameters = "CLARITH_UINT a, uint w, CLARITH_UINT c, CLARITH_UINT d, ulong *high";
        definition("CLARITH_IMPL_OVERLOADED", "CLARITH_UINT", "mad_word_shifted", parameters, &body)
    }

    fn sub_signed(&self) -> String {
        let (mut asm, r) = (Statement::default(), self.of("r"));
        asm.chain("sub", &steps(&r, &self.of("a"), &self.of("b")));
        asm.add_if(&r[self.limbs - 1], "lt.s32", &steps(&r, &r, &self.of("m")));
        self.function("sub_signed", "CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT m", &asm, &r)
    }

    fn mul(&self, name: &str, outputs: &[Operand], method: Method) -> String {
        let mut asm = Statement::default();
        method(&mut asm, outputs, &self.of("a"), &self.of("b"));
        self.product(name, "CLARITH_UINT a, CLARITH_UINT b", &asm, outputs)
    }

    fn sqr(&self, name: &str, outputs: &[Operand]) -> String {
        let (mut asm, a, width) = (Statement::default(), self.of("a"), outputs.len());
        for i in 0..(width / 2).min(self.limbs - 1) {
            asm.note(format!("a[{i}] times the limbs above it"));
            asm.row(2 * i + 1, &a[i + 1..], &a[i], width);
        }
        let total = &registers('e', width)[1..];
        asm.merge(total, 1);
        asm.note("Each of those products occurs twice.");
        asm.chain("add", &steps(total, total, total));
        asm.note("The squares of the limbs");
        asm.add_products(outputs, &Vec::from_iter(a.iter().map(|limb| [limb, limb])), &[&[ZERO], total].concat());
        self.product(name, "CLARITH_UINT a", &asm, outputs)
    }

    fn clear_limb(&self, asm: &mut Statement, place: usize, width: usize) {
        asm.note(format!("Add the q m that clears limb {place}."));
        asm.clear_limb(place, &self.of("m"), &Operand::Variable("neg_inv".into()), width);
    }

    fn redc(&self) -> String {
        let mut asm = Statement::default();
        asm.start_from(&self.of("a"));
        (0..self.limbs).for_each(|place| self.clear_limb(&mut asm, place, 2 * self.limbs));
        asm.merge(&self.of("r"), self.limbs);
        self.product("redc", "CLARITH_UINT a, CLARITH_UINT m, uint neg_inv", &asm, &self.of("r"))
    }

    fn row_of_each(&self, asm: &mut Statement, products: &[[&str; 2]], place: usize) {
        for [x, y] in products {
            asm.note(format!("{x} {y}[{place}]"));
            asm.row(place, &self.of(x), &self.of(y)[place], place + self.limbs + 1);
        }
    }

    fn products_wide(&self, outputs: &[Operand]) -> String {
        let mut asm = Statement::default();
        (0..self.limbs).for_each(|place| self.row_of_each(&mut asm, &[["a", "b"], ["c", "d"]], place));
        asm.merge(outputs, 0);
        self.product("products_wide", "CLARITH_UINT a, CLARITH_UINT b, CLARITH_UINT c, CLARITH_UINT d", &asm, outputs)
    }

    /// A row of each product, then one of the reduction, so that `e` and `o` are added only once.
    fn mont_products(&self, name: &str, products: &[[&str; 2]]) -> String {
        let mut asm = Statement::default();
        for place in 0..self.limbs {
            self.row_of_each(&mut asm, products, place);
            self.clear_limb(&mut asm, place, place + self.limbs + 1);
        }
        asm.merge(&self.of("r"), self.limbs);
        let factors =
            String::from_iter(products.as_flattened().iter().map(|factor| format!("CLARITH_UINT {factor}, ")));
        self.product(name, &format!("{factors}CLARITH_UINT m, uint neg_inv"), &asm, &self.of("r"))
    }
}

fn schoolbook(asm: &mut Statement, product: &[Operand], xs: &[Operand], ys: &[Operand]) {
    asm.start_from(&[]);
    for (place, y) in ys.iter().enumerate() {
        asm.note(format!("Row {place}"));
        asm.row(place, xs, y, product.len());
    }
    asm.merge(product, 0);
}

/// Karatsuba and Ofman, 1962. The multiplier is the busiest unit, and the sums run beside it.
fn karatsuba(asm: &mut Statement, product: &[Operand], a: &[Operand], b: &[Operand]) {
    let (limbs, half) = (a.len(), a.len() / 2);
    let (low, high) = product.split_at(limbs);
    asm.note("The product of the low halves");
    schoolbook(asm, low, &a[..half], &b[..half]);
    asm.note("The product of the high halves");
    schoolbook(asm, high, &a[half..], &b[half..]);

    asm.note("z = s t, where s and t are the sums of the halves. Their top limbs are 0 or 1.");
    let (s, t, z) = (registers('s', half + 1), registers('t', half + 1), registers('z', limbs + 1));
    asm.chain("add", &steps(&s, &a[..half], &a[half..]));
    asm.chain("add", &steps(&t, &b[..half], &b[half..]));
    schoolbook(asm, &z[..limbs], &s[..half], &t[..half]);
    asm.instruction("and.b32", &[&z[limbs], &s[half], &t[half]]);
    asm.add_if(&s[half], "ne.u32", &steps(&z[half..], &z[half..], &t[..half]));
    asm.add_if(&t[half], "ne.u32", &steps(&z[half..], &z[half..], &s[..half]));

    asm.note("Less the first two products, that is the middle term.");
    asm.chain("sub", &steps(&z, &z, low));
    asm.chain("sub", &steps(&z, &z, high));
    asm.chain("add", &steps(&product[half..], &product[half..], &z));
}
