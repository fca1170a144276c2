//! The OpenCL C around a call. Every name but `a`, `b`, `c`, `m`, `r` and `carry` is prefixed,
//! so that none clashes with the user's.

use super::{Author, Form, Probe};
use crate::includes::line_marker;
use crate::operands::Narrowing;
use crate::ops::{Operands, Slot};
use crate::value::{Type, Value};

pub const KERNEL: &str = "clarith_harness";

/// `may_alias` and the alignment let a call cast an operand to a struct of its own.
const LIMB_TYPES: &str = "\
typedef uint __attribute__((__may_alias__)) clarith_limb32;
typedef ulong __attribute__((__may_alias__)) clarith_limb64;
";

/// Restoring division, one bit at a time. A loop must not feed back a result that is unreduced.
const REDUCE: &str = "\
void clarith_reduce(uint *clarith_x, global const uint *clarith_m) {
    uint clarith_rest[2][9] = {{0}};
    int clarith_kept = 0;
    for (int clarith_bit = 255; clarith_bit >= 0; clarith_bit--) {
        ulong clarith_up = clarith_x[clarith_bit / 32] >> clarith_bit % 32 & 1;
        long clarith_down = 0;
        for (int clarith_k = 0; clarith_k < 9; clarith_k++) {
            clarith_up += 2 * (ulong)clarith_rest[clarith_kept][clarith_k];
            clarith_down += (long)(uint)clarith_up - (clarith_k < 8 ? clarith_m[clarith_k] : 0);
            clarith_rest[0][clarith_k] = (uint)clarith_up;
            clarith_rest[1][clarith_k] = (uint)clarith_down;
            clarith_up >>= 32;
            clarith_down >>= 32;
        }
        clarith_kept = clarith_down == 0;
    }
    for (int clarith_k = 0; clarith_k < 8; clarith_k++) {
        clarith_x[clarith_k] = clarith_rest[clarith_kept][clarith_k];
    }
}
";

/// One kernel that runs whichever probe it is told to: some drivers compile each kernel apart,
/// and compiling is the cost.
pub(super) fn switching_kernel(probes: &[Probe]) -> String {
    let mut text = preamble(probes);
    text += &format!(
        "kernel void {KERNEL}(global uchar *clarith_in_a, global uchar *clarith_in_b,
        global uchar *clarith_in_c, global uchar *clarith_in_m, global uchar *clarith_in_r,
        global uint *clarith_carry, uint clarith_probe, uint clarith_items, uint clarith_rounds,
        uint clarith_first, uint clarith_spare) {{
    size_t clarith_i = get_global_id(0);
    if (clarith_i >= clarith_items) return;
    switch (clarith_probe) {{\n"
    );
    for (index, probe) in probes.iter().enumerate() {
        text += &format!("    case {index}: {{\n");
        let buffers = probe.inputs().into_iter().filter(|_| !probe.variant.counted);
        for (name, ty) in buffers.map(|(slot, ty)| (slot.name(), ty)).chain([("r", probe.subject.result_type())]) {
            let element = probe.element(ty);
            text += &format!("    global {element} *clarith_{name} = (global {element} *)clarith_in_{name};\n");
        }
        text += &probe.body(true);
        text += "    } break;\n";
    }
    text + "    }\n}\n"
}

fn preamble(probes: &[Probe]) -> String {
    let mut text = String::new();
    if probes.iter().any(|probe| probe.subject.author == Author::User) {
        text.extend(["a", "b", "c", "m", "r", "carry"].map(|name| format!("#undef {name}\n")));
    }
    if probes.iter().any(|probe| matches!(probe.subject.form, Form::Limbs { .. })) {
        text += LIMB_TYPES;
    }
    if probes.iter().any(|probe| probe.subject.unreduced && probe.subject.ty.is_big()) {
        text += REDUCE;
    }
    text
}

impl Probe {
    /// The operands that come from buffers.
    pub fn inputs(&self) -> Vec<(Slot, Type)> {
        let mut inputs = self.subject.operands();
        let needed_to_reduce = |slot| slot == Slot::M && self.subject.unreduced;
        inputs.retain(|&(slot, _)| {
            needed_to_reduce(slot) || self.variant.literal.is_none_or(|(literal, _)| literal != slot)
        });
        inputs
    }

    /// A kernel for this probe alone, to follow the prelude. It takes the [`Self::inputs`], the
    /// result, the carries if they are checked, and the number of rounds if it loops.
    /// Where several results are right, it stores the one that [`Self::canonical`] gives.
    pub fn standalone_kernel(&self, name: &str) -> String {
        let input = |(slot, ty): (Slot, Type)| format!("global const {} *clarith_{}", self.element(ty), slot.name());
        let mut parameters: Vec<_> = self.inputs().into_iter().map(input).collect();
        parameters.push(format!("global {} *clarith_r", self.element(self.subject.result_type())));
        parameters.extend(self.subject.checks_carry().then(|| "global uint *clarith_carry".into()));
        parameters.extend((self.variant.rounds > 1).then(|| "uint clarith_rounds".into()));
        let (preamble, mut body) = (preamble(std::slice::from_ref(self)), self.body(false));
        body += &match (self.subject.result_type(), self.subject.unreduced) {
            (Type::U256, true) => "    uint8 clarith_x = vload8(0, (global uint *)clarith_r);
    clarith_reduce((uint *)&clarith_x, (global const uint *)clarith_m);
    vstore8(clarith_x, 0, (global uint *)clarith_r);\n"
                .into(),
            (Type::Float, _) if self.subject.ty.is_float() => format!(
                "    for (int clarith_k = 0; clarith_k < {}; clarith_k++)
        if (isnan(clarith_r[clarith_k])) clarith_r[clarith_k] = as_float(0x7fc00000u);\n",
                self.variant.width
            ),
            (ty, true) if !ty.is_big() => "    *clarith_r %= *clarith_m;\n".into(),
            _ => String::new(),
        };
        let parameters = parameters.join(",\n        ");
        format!("{preamble}kernel void {name}({parameters}) {{\n    size_t clarith_i = get_global_id(0);\n{body}}}\n")
    }

    /// An unreduced result's residue. The reference has only one NaN.
    pub fn canonical(&self, operands: &Operands, result: Value) -> Value {
        match self.subject.unreduced && result.ty != Type::U512 {
            true => Value::of(result.ty, result.low().reduce_mod(operands[Slot::M])),
            false => result,
        }
    }

    fn reduces_feedback(&self) -> bool {
        self.subject.unreduced && self.variant.rounds > 1
    }

    /// What a buffer of `ty` is an array of.
    fn element(&self, ty: Type) -> String {
        match self.subject.form {
            _ if !ty.is_big() => ty.name().into(),
            Form::Limbs { wide, .. } => if wide { "ulong" } else { "uint" }.into(),
            _ => format!("clarith_{ty}"),
        }
    }

    fn body(&self, marks_lines: bool) -> String {
        let (subject, variant) = (&self.subject, &self.variant);
        let mut lines = Vec::new();
        if variant.counted {
            lines.extend(self.counted_operands());
        }
        for (slot, ty) in subject.operands() {
            lines.extend(self.load(slot, ty));
        }
        lines.push(match variant.overwritten {
            Some(slot) => format!("#define r {}", slot.name()),
            None => self.declare("r", subject.result_type(), None),
        });
        if subject.checks_carry() {
            lines.push("uint carry = 0;".into());
        }
        match variant.rounds {
            1 => lines.extend(self.call(marks_lines)),
            _ => lines.extend(self.looped_call(marks_lines)),
        }
        lines.extend(self.store());
        lines.extend(variant.overwritten.map(|_| "#undef r".into()));
        lines.iter().map(|line| indented(line) + "\n").collect()
    }

    /// `clarith_in_a` has a bit set for each pair that is undefined. The spare pair stands in.
    fn counted_operands(&self) -> Vec<String> {
        let (width, inputs) = (self.variant.width, self.inputs());
        let arrays = inputs.iter().map(|(slot, ty)| format!("{ty} clarith_{}[{width}];", slot.name()));
        let halves = (0..).zip(&inputs).map(|(at, (slot, ty))| {
            format!("    clarith_{}[clarith_k] = ({ty})(clarith_pair >> {});", slot.name(), 16 * at)
        });
        let opening = [
            format!("for (uint clarith_k = 0; clarith_k < {width}; clarith_k++) {{"),
            format!("    uint clarith_at = clarith_i * {width} + clarith_k;"),
            "    uint clarith_pair = clarith_in_a[clarith_at / 8] >> clarith_at % 8 & 1 ? clarith_spare : clarith_first + clarith_at;".into(),
        ];
        arrays.chain(opening).chain(halves).chain(["}".into()]).collect()
    }

    fn width_suffix(&self) -> String {
        if self.variant.width == 1 { String::new() } else { self.variant.width.to_string() }
    }

    /// The limbs of a `ty` in the call's order, each as its index in a buffer's number.
    fn limb_order(&self, ty: Type) -> Option<Vec<usize>> {
        let Form::Limbs { wide, big_endian } = self.subject.form else {
            return None;
        };
        let count = ty.bits() / if wide { 64 } else { 32 };
        ty.is_big().then(|| (0..count).map(|at| if big_endian { count - 1 - at } else { at }).collect())
    }

    /// Zero unless a `value` is given.
    fn declare(&self, name: &str, ty: Type, value: Option<String>) -> String {
        let (kind, zero) = match (self.limb_order(ty), self.subject.form) {
            (Some(order), _) => {
                let (count, value) = (order.len(), value.unwrap_or("{0}".into()));
                return format!(
                    "clarith_limb{} {name}[{count}] __attribute__((__aligned__(64))) = {value};",
                    ty.bits() / count
                );
            }
            (_, Form::Lanes) => ("clarith_lanes".into(), "clarith_lanes_splat(clarith_u256_from_uint(0))"),
            _ if ty == Type::U512 => (self.element(ty), "{{{0}}, {{0}}}"),
            _ if ty == Type::U256 => (self.element(ty), "{{0}}"),
            _ if self.variant.scalars.iter().any(|slot| slot.name() == name) => (ty.to_string(), "0"),
            _ => (format!("{ty}{}", self.width_suffix()), "0"),
        };
        format!("{kind} {name} = {};", value.as_deref().unwrap_or(zero))
    }

    fn load(&self, slot: Slot, ty: Type) -> Vec<String> {
        let (name, width) = (slot.name(), self.variant.width);
        let literal = self.variant.literal.filter(|(literal, _)| *literal == slot).map(|(_, value)| value);
        let is_fixed = slot == Slot::M && self.subject.modulus.is_some();
        let narrowing = self.variant.narrowing.filter(|_| !is_fixed);
        let index = if self.variant.counted { "0" } else { "clarith_i" };
        let value = match (self.subject.form, literal) {
            (Form::Lanes, _) => {
                return vec![
                    format!("clarith_u256 clarith_eight_{name}[8];"),
                    format!(
                        "for (int clarith_k = 0; clarith_k < 8; clarith_k++) clarith_eight_{name}[clarith_k] = clarith_{name}[8 * clarith_i + clarith_k];"
                    ),
                    self.declare(name, ty, Some(format!("clarith_lanes_load(clarith_eight_{name})"))),
                ];
            }
            (Form::Struct, None) if narrowing.is_none() => format!("clarith_{name}[clarith_i]"),
            (Form::Struct | Form::Limbs { .. }, _) => self.limb_list(name, ty, literal, narrowing),
            (Form::Native, Some(value)) => native_literal(value),
            (Form::Native, None) if self.variant.scalars.contains(&slot) => {
                format!("clarith_{name}[{width} * clarith_i]")
            }
            (Form::Native, None) if width > 1 => format!("vload{width}({index}, clarith_{name})"),
            (Form::Native, None) => match narrowing {
                None => format!("clarith_{name}[{index}]"),
                Some(Narrowing { width, signed: false }) => {
                    format!("clarith_{name}[{index}] & {:#x}", (1_u64 << width) - 1)
                }
                Some(Narrowing { width, signed: true }) => {
                    format!("({})clarith_{name}[{index}]", Type::integer(width, true).unwrap_or(ty))
                }
            },
        };
        vec![self.declare(name, ty, Some(value))]
    }

    fn limb_list(&self, name: &str, ty: Type, literal: Option<Value>, narrowing: Option<Narrowing>) -> String {
        let order = self.limb_order(ty).unwrap_or((0..8).collect());
        let (count, size) = (order.len(), ty.bits() / order.len());
        let limb = |at: usize| match literal {
            Some(value) => format!("{:#x}u", value.low() >> (at * size) & crate::operands::ones(size)),
            None if narrowing.is_some_and(|it| at * size >= it.width) => "0".into(),
            None if self.subject.form == Form::Struct => format!("clarith_{name}[clarith_i].limb[{at}]"),
            None => format!("clarith_{name}[{count} * clarith_i + {at}]"),
        };
        let limbs = Vec::from_iter(order.into_iter().map(limb));
        let rows = Vec::from_iter(limbs.chunks(if literal.is_some() { 4 } else { 2 }).map(|row| row.join(", ")))
            .join(",\n        ");
        if self.subject.form == Form::Struct {
            format!("{{{{\n        {rows}}}}}")
        } else {
            format!("{{\n        {rows}}}")
        }
    }

    fn call(&self, marks_lines: bool) -> Vec<String> {
        let call = self.subject.call.trim().trim_end_matches(';');
        let mut lines = match self.subject.author {
            // It may end in a comment.
            Author::User if marks_lines => {
                vec![format!("{}{call}", line_marker(1, "--call")), ";".into(), line_marker(1, "harness")]
            }
            Author::User if call.contains("//") => vec![call.into(), ";".into()],
            Author::User => vec![format!("{call};")],
            _ => vec![format!("{};", call.replace('#', &self.width_suffix()))],
        };
        // Inside the block, since the call may declare a `carry` of its own.
        lines.extend(self.subject.checks_carry().then(|| "clarith_carry[clarith_i] = carry != 0;".into()));
        block("{", lines)
    }

    /// A call may overwrite its operands, so each round gets new copies of all but the first.
    fn looped_call(&self, marks_lines: bool) -> Vec<String> {
        let (subject, first) = (&self.subject, self.first_slot());
        let (fed, result) = (first.name(), subject.result_type());
        let mut round = Vec::new();
        if subject.author == Author::User {
            round.extend(
                subject
                    .operands()
                    .into_iter()
                    .filter(|(slot, _)| *slot != first)
                    .flat_map(|(slot, ty)| self.load(slot, ty)),
            );
        }
        round.extend(subject.checks_carry().then(|| "carry = 0;".into()));
        round.extend(self.call(marks_lines));
        round.push("if (clarith_round == clarith_rounds) break;".into());
        match self.limb_order(subject.ty).zip(self.limb_order(result)) {
            Some((order, result_order)) => {
                let low = |at: usize| format!("r[{}]", result_order[at]);
                if self.reduces_feedback() {
                    let (element, count) = (self.element(subject.ty), order.len());
                    let limbs = Vec::from_iter((0..count).map(low)).join(", ");
                    round.push(format!("union {{ {element} clarith_limb[{count}]; uint clarith_word[8]; }} clarith_fed = {{{{{limbs}}}}};"));
                    round.push(format!("clarith_reduce(clarith_fed.clarith_word, (global const uint *)(clarith_m + {count} * clarith_i));"));
                }
                let source = |at: usize| {
                    if self.reduces_feedback() { format!("clarith_fed.clarith_limb[{at}]") } else { low(at) }
                };
                round.push(
                    Vec::from_iter((0..order.len()).map(|at| format!("{fed}[{}] = {};", order[at], source(at))))
                        .join(" "),
                );
                round.push(format!(
                    "for (int clarith_k = 0; clarith_k < {}; clarith_k++) r[clarith_k] = 0;",
                    result_order.len()
                ));
            }
            None if self.reduces_feedback() => round.push(format!("{fed} = r % clarith_m[clarith_i];")),
            None => round.push(format!("{fed} = r{};", if result == Type::U512 { ".lo" } else { "" })),
        }
        block("for (uint clarith_round = 1;; clarith_round++) {", round)
    }

    fn store(&self) -> Vec<String> {
        let width = self.variant.width;
        match (self.limb_order(self.subject.result_type()), self.subject.form) {
            (Some(order), _) => {
                let (count, limb) = (order.len(), if order[0] == 0 { "clarith_k".into() } else { format!("{} - clarith_k", order[0]) });
                vec![format!("for (int clarith_k = 0; clarith_k < {count}; clarith_k++) clarith_r[{count} * clarith_i + clarith_k] = r[{limb}];")]
            }
            (_, Form::Lanes) => vec![
                "clarith_u256 clarith_eight_r[8];".into(),
                "clarith_lanes_store(clarith_eight_r, r);".into(),
                "for (int clarith_k = 0; clarith_k < 8; clarith_k++) clarith_r[8 * clarith_i + clarith_k] = clarith_eight_r[clarith_k];".into(),
            ],
            _ if width > 1 => vec![format!("vstore{width}(r, clarith_i, clarith_r);")],
            _ => vec!["clarith_r[clarith_i] = r;".into()],
        }
    }
}

fn indented(line: &str) -> String {
    format!("{}{}", if line.starts_with('#') { "" } else { "    " }, line.trim_end())
}

fn block(opening: &str, lines: Vec<String>) -> Vec<String> {
    [opening.into()].into_iter().chain(lines.iter().map(|line| indented(line))).chain(["}".into()]).collect()
}

fn native_literal(value: Value) -> String {
    match value.ty {
        Type::Float => format!("as_float({}u)", value.hex()),
        // The least `long` has no decimal literal.
        Type::Long | Type::Ulong => format!("({}){}ul", value.ty, value.hex()),
        _ => value.decimal(),
    }
}
