//! The operations named `ptx_…`, as inline `asm`.

use clarith_arith::Type;
use clarith_arith::ops::Operation;

/// In a template, `T` is the operation's type as PTX names it, and `B` its untyped bits.
fn template(name: &str, operands: usize) -> String {
    let registers = ["%0", "%1", "%2", "%3"][..=operands].join(", ");
    let instruction = |opcode: &str| format!("{opcode} {registers};");
    let with_carry = |chain: &str| format!("{{ .reg .T t, u; {chain} }}");
    let under = |relation: &str, guarded: &str| {
        format!("{{ .reg .pred p; .reg .T t; setp.{relation}.T p, %1, %2; mov.B t, %3; {guarded}; mov.B %0, t; }}")
    };
    let dotted = name.replace('_', ".");
    match name {
        "add_cc" => with_carry("add.cc.T t, %1, %2; addc.T %0, %3, 0;"),
        "sub_cc" => with_carry("sub.cc.T t, %1, %2; subc.T %0, %3, 0;"),
        "addc_cc" => with_carry("add.cc.T t, %1, %2; addc.cc.T u, %2, %3; addc.T %0, t, 0;"),
        "subc_cc" => with_carry("sub.cc.T t, %1, %2; subc.cc.T u, %2, %3; subc.T %0, t, 0;"),
        "mad_lo_cc" => with_carry("mad.lo.cc.T t, %1, %2, %3; madc.hi.T %0, %1, %2, 0;"),
        "mad_hi_cc" => with_carry("mad.hi.cc.T t, %1, %2, %3; addc.T %0, t, 0;"),
        "madc_lo" => with_carry("add.cc.T t, %1, %3; madc.lo.T %0, %1, %2, %3;"),
        "add_if_lt" => under("lt", "@p add.T t, t, %1"),
        "sub_unless_eq" => under("eq", "@!p sub.T t, %2, t"),
        "max_if_ge" => under("ge", "@p max.T t, t, %2"),
        "shl" | "cnot" => instruction(&format!("{name}.B")),
        "bfi" => "bfi.B %0, %1, %2, %3, %4;".into(),
        "slct" => instruction("slct.T.s32"),
        "set_lt" | "set_eq" => instruction(&format!("{dotted}.u32.T")),
        "set_lt_f32" => instruction("set.lt.u32.f32"),
        "neg_f16x2" => instruction(&dotted),
        _ if name.ends_with("f16x2") => instruction(&dotted.replace('.', ".rn.")),
        _ if name.ends_with("f32") => instruction(&dotted),
        _ if name.starts_with("prmt") => instruction(&dotted.replace("prmt", "prmt.b32")),
        _ if name.starts_with("bmsk") => instruction(&format!("{dotted}.B")),
        _ => match name.strip_prefix("lop3_") {
            Some(table) => format!("lop3.b32 {registers}, 0x{table};"),
            None => instruction(&format!("{dotted}.T")),
        },
    }
}

fn constraint(ty: Type) -> char {
    match ty.bits() {
        16 => 'h',
        32 => 'r',
        _ => 'l',
    }
}

/// `None` for any other operation.
pub(crate) fn statement(operation: Operation) -> Option<String> {
    let (name, ty) = (operation.name.strip_prefix("ptx_")?, operation.ty);
    let own = |operand: &_| format!(r#""{}"({operand})"#, constraint(ty));
    let mut inputs = Vec::from_iter(operation.operands.iter().map(own));
    // Counts, places and lengths have 32 bits at any type.
    let counts: &[&str] = match name {
        "shl" | "shr" => &["b"],
        "bfe" => &["b & 63", "c & 63"],
        "bfi" => &["c & 63", "c >> 6 & 63"],
        _ => &[],
    };
    inputs.truncate(if name == "bfi" { 2 } else { inputs.len() - counts.len() });
    inputs.extend(counts.iter().map(|count| format!(r#""r"((unsigned)({count}))"#)));

    let typed = format!(".{}{}", if ty.is_signed() { 's' } else { 'u' }, ty.bits());
    let text =
        template(name, operation.operands.len()).replace(".T", &typed).replace(".B", &format!(".b{}", ty.bits()));
    Some(format!(r#"asm("{text}" : "={}"(r) : {})"#, constraint(operation.result_type()), inputs.join(", ")))
}
