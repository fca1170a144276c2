//! Builds one `asm` statement of PTX. A whole carry chain must be in one statement, since the compiler need not keep
//! the carry flag between two statements.
//!
//! The assembler fuses a `mad.lo.cc` and the `madc.hi.cc` after it into one wide multiply-add, but
//! only when the two limbs are an aligned pair of registers. So products go into two accumulators:
//! `e` for those that start at an even limb, and `o` for those that start at an odd one. The two are
//! added once, at the end.

use std::collections::{BTreeMap, BTreeSet};

/// How many operands or registers are listed on a line.
const OPERANDS_PER_LINE: usize = 4;
const REGISTERS_PER_LINE: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operand {
    Immediate(u32),
    /// A register that the statement declares for itself, such as `e3`.
    Register(char, usize),
    /// An expression of OpenCL C.
    Variable(String),
    Limb(String, usize),
}

pub(super) fn limbs_of(number: &str, count: usize) -> Vec<Operand> {
    (0..count).map(|place| Operand::Limb(number.into(), place)).collect()
}

pub(super) fn registers(letter: char, count: usize) -> Vec<Operand> {
    (0..count).map(|place| Operand::Register(letter, place)).collect()
}

/// Each `#` of the text stands for the next operand.
struct Instruction {
    text: String,
    operands: Vec<Operand>,
}

enum Line {
    Comment(String),
    Code(Vec<Instruction>),
}

#[derive(Default)]
pub(super) struct AsmStatement {
    lines: Vec<Line>,
    /// Where each limb of the accumulators `e` and `o` is now. A limb that is absent is zero.
    accumulators: [BTreeMap<usize, Operand>; 2],
    /// The declarations of registers that are not of 32 bits.
    declarations: BTreeSet<&'static str>,
}

/// `mad.lo` becomes `madc.lo.cc.u32` in the middle of a chain.
fn opcode(name: &str, carry_in: bool, carry_out: bool) -> String {
    let (stem, half) = name.split_at(name.find('.').unwrap_or(name.len()));
    format!("{stem}{}{half}{}.u32", if carry_in { "c" } else { "" }, if carry_out { ".cc" } else { "" })
}

fn instruction(code: &str, operands: &[&Operand]) -> Instruction {
    let text = format!("{code} {};", vec!["#"; operands.len()].join(", "));
    Instruction { text, operands: operands.iter().copied().cloned().collect() }
}

impl AsmStatement {
    pub fn comment(&mut self, text: impl Into<String>) {
        self.lines.push(Line::Comment(text.into()));
    }

    pub fn instruction(&mut self, code: &str, operands: &[&Operand]) {
        self.lines.push(Line::Code(vec![instruction(code, operands)]));
    }

    /// One `add` or `sub` for each result and its two operands, with the carry passed along.
    pub fn chain(&mut self, name: &str, steps: &[[Operand; 3]]) {
        for (place, operands) in steps.iter().enumerate() {
            self.instruction(&opcode(name, place > 0, place + 1 < steps.len()), &operands.each_ref());
        }
    }

    /// A chain of sums that runs only if `value` passes a `test` against zero, such as `ne.u32`.
    pub fn add_if(&mut self, value: &Operand, test: &str, steps: &[[Operand; 3]]) {
        self.declarations.insert(".reg .pred p;");
        self.instruction(&format!("setp.{test} p,"), &[value, &Operand::Immediate(0)]);
        self.chain("@p add", steps);
    }

    /// Sets the accumulators to a number.
    pub fn start_from(&mut self, limbs: &[Operand]) {
        self.accumulators = [limbs.iter().cloned().enumerate().collect(), BTreeMap::new()];
    }

    /// Sets the accumulators to the sum of `low` and 2^32 times `shifted`, which takes no instruction.
    pub fn start_from_both(&mut self, low: &[Operand], shifted: &[Operand]) {
        self.start_from(low);
        self.accumulators[1].extend((1..).zip(shifted.iter().cloned()));
    }

    /// Moves a limb of an accumulator to its own register. Returns that register, and where the limb was until now.
    fn update(&mut self, parity: usize, place: usize) -> (Operand, Operand) {
        let after = Operand::Register(if parity == 0 { 'e' } else { 'o' }, place);
        let before = self.accumulators[parity].insert(place, after.clone());
        (after, before.unwrap_or(Operand::Immediate(0)))
    }

    /// Accumulates `y` times every second limb of `xs`, starting at the limb `start`. Limbs from `width` up are
    /// dropped.
    fn products(&mut self, start: usize, xs: &[Operand], y: &Operand, width: usize, carry_in: bool) {
        let factors = Vec::from_iter((start..width).zip(xs).step_by(2));
        let Some(&(last, _)) = factors.last() else {
            return;
        };
        let (parity, end) = (start % 2, last + 2);
        let written = &self.accumulators[parity];
        let needs_no_sum = !carry_in && factors.iter().all(|(place, _)| !written.contains_key(place));
        let carries_out = end < width && written.contains_key(&last);
        for (place, x) in factors {
            if needs_no_sum && place + 1 < width {
                self.wide_product(place, x, y);
                continue;
            }
            let half = |(limb, name): (usize, &str)| {
                let (after, before) = self.update(parity, limb);
                let code =
                    opcode(name, carry_in || (limb > start && !needs_no_sum), carries_out || limb + 1 < end.min(width));
                instruction(&code, &[&after, x, y, &before])
            };
            let halves = (place..width).zip(["mad.lo", "mad.hi"]).map(half).collect();
            self.lines.push(Line::Code(halves));
        }
        if carries_out {
            // This is the top limb of the whole sum so far, so it cannot overflow in turn.
            let (after, before) = self.update(1 - parity, end);
            self.instruction("addc.u32", &[&after, &before, &Operand::Immediate(0)]);
        }
    }

    /// Uses `mul.wide`, because the assembler does not always fuse a separate `mul.lo` and `mul.hi`.
    fn wide_product(&mut self, place: usize, x: &Operand, y: &Operand) {
        self.declarations.insert(".reg .u64 w;");
        let halves = [place, place + 1].map(|limb| self.update(place % 2, limb).0);
        let split = Instruction { text: "mov.b64 {#, #}, w;".into(), operands: halves.into() };
        self.lines.push(Line::Code(vec![instruction("mul.wide.u32 w,", &[x, y]), split]));
    }

    /// Accumulates the number `xs` times the limb `y`, starting at the limb `place`. That takes one chain for each
    /// accumulator. The chain with the top limb goes first, so that the other chain's carry can be added to that
    /// limb.
    pub fn row(&mut self, place: usize, xs: &[Operand], y: &Operand, width: usize) {
        for first in [(xs.len() - 1) % 2, xs.len() % 2] {
            self.products(place + first, &xs[first..], y, width, false);
        }
    }

    /// One step of Montgomery's reduction.
    pub fn clear_limb(&mut self, place: usize, modulus: &[Operand], negated_inverse: &Operand, width: usize) {
        let (low, q) = (self.accumulators[place % 2][&place].clone(), Operand::Register('q', 0));
        if place > 0 {
            // The carry out of this limb enters the chain that starts at the next.
            self.instruction("add.cc.u32", &[&low, &Operand::Register('e', place), &Operand::Register('o', place)]);
        }
        self.instruction("mul.lo.u32", &[&q, &low, negated_inverse]);
        self.products(place + 1, &modulus[1..], &q, width, place > 0);
        self.products(place, modulus, &q, width, false);
    }

    /// Sets `results` to `addends` plus the products of the `factors`, each of which fills two limbs. A result above
    /// the last product receives the carry.
    pub fn add_products(&mut self, results: &[Operand], factors: &[[&Operand; 2]], addends: &[Operand]) {
        let zero = Operand::Immediate(0);
        for (place, result) in results.iter().enumerate() {
            let code = |name| opcode(name, place > 0, place + 1 < results.len());
            let half = if place % 2 == 0 { "mad.lo" } else { "mad.hi" };
            match factors.get(place / 2) {
                Some([x, y]) => self.instruction(&code(half), &[result, x, y, &addends[place]]),
                None => self.instruction(&code("add"), &[result, &zero, &zero]),
            }
        }
    }

    /// Sets `results` to the sum of the two accumulators, from the limb `start` up.
    pub fn merge(&mut self, results: &[Operand], start: usize) {
        self.comment("e + o");
        let mut steps = Vec::new();
        for (place, result) in (start..).zip(results) {
            match self.accumulators.each_ref().map(|limbs| limbs.get(&place).cloned()) {
                [Some(only), None] | [None, Some(only)] if steps.is_empty() => {
                    self.instruction("mov.u32", &[result, &only])
                }
                both => {
                    let [even, odd] = both.map(|limb| limb.unwrap_or(Operand::Immediate(0)));
                    steps.push([result.clone(), even, odd]);
                }
            }
        }
        self.chain("add", &steps);
    }

    fn operands(&self) -> BTreeSet<&Operand> {
        let instructions = self.lines.iter().flat_map(|line| match line {
            Line::Code(instructions) => instructions.as_slice(),
            Line::Comment(_) => &[],
        });
        instructions.flat_map(|instruction| &instruction.operands).collect()
    }

    pub fn render(&self, outputs: &[Operand]) -> String {
        let operands =
            self.operands().into_iter().filter(|it| !matches!(it, Operand::Immediate(_)) && !outputs.contains(it));
        let (local_registers, inputs): (Vec<_>, Vec<_>) = operands.partition(|it| matches!(it, Operand::Register(..)));
        let numbers = BTreeMap::from_iter(outputs.iter().chain(inputs.iter().copied()).zip(0..));
        let written =
            |operand: &Operand| numbers.get(operand).map_or_else(|| operand.to_string(), |number| format!("%{number}"));
        let filled = |instruction: &Instruction| {
            let operands = instruction.operands.iter().map(written).chain([String::new()]);
            String::from_iter(
                instruction.text.split('#').zip(operands).map(|(text, operand)| format!("{text}{operand}")),
            )
        };
        let quoted = |code: &str| format!("\"{code}\\n\"");

        let words = local_registers
            .chunks(REGISTERS_PER_LINE)
            .map(|some| format!(".reg .u32 {};", comma_separated(some, Operand::to_string)));
        let mut lines = vec![quoted("{")];
        lines.extend(words.chain(self.declarations.iter().map(|it| it.to_string())).map(|it| quoted(&it)));
        lines.extend(self.lines.iter().map(|line| match line {
            Line::Comment(text) => format!("// {text}"),
            Line::Code(instructions) => quoted(&Vec::from_iter(instructions.iter().map(filled)).join(" ")),
        }));
        lines.push(quoted("}"));
        for (constraint, operands) in [("=&r", Vec::from_iter(outputs)), ("r", inputs)] {
            let rows = operands
                .chunks(OPERANDS_PER_LINE)
                .map(|some| comma_separated(some, |it| format!("\"{constraint}\"({it})")));
            lines.push(format!(": {}", Vec::from_iter(rows).join(",\n          ")));
        }
        format!("    CLARITH_IMPL_ASM(\n        {});\n", lines.join("\n        "))
    }
}

fn comma_separated(operands: &[&Operand], write: impl Fn(&Operand) -> String) -> String {
    Vec::from_iter(operands.iter().copied().map(write)).join(", ")
}

impl std::fmt::Display for Operand {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Immediate(number @ 0..=9) => number.fmt(formatter),
            Self::Immediate(number) => write!(formatter, "{number:#x}"),
            Self::Register(letter, place) => write!(formatter, "{letter}{place}"),
            Self::Variable(expression) => expression.fmt(formatter),
            Self::Limb(number, place) => write!(formatter, "{number}.limb[{place}]"),
        }
    }
}
