//! Every integer instruction at every type, with the meaning that the PTX manual gives it.

use super::probe::Kind::{self, Count, Flag, Signed, Unsigned};
use super::probe::Probes;

const WORD: Kind = Unsigned(32);

fn types(names: &str) -> impl Iterator<Item = (&str, Kind)> {
    names.split(' ').map(|name| (name, Kind::of(name)))
}

fn bit(number: i128, place: i128) -> i128 {
    number >> place.min(127) & 1
}

/// The number whose bits are given one by one.
fn from_bits(kind: Kind, bit_at: impl Fn(i128) -> i128) -> i128 {
    (0..kind.bits().into()).map(|place| bit_at(place) << place).sum()
}

pub fn arithmetic(probes: &mut Probes) {
    for (ty, k) in types("u16 s16 u32 s32 u64 s64") {
        let high = move |a: i128, b| a.wrapping_mul(b) >> k.bits();
        probes.plain(&format!("add.{ty}"), k, &[k; 2], |[a, b, ..]| a + b);
        probes.plain(&format!("sub.{ty}"), k, &[k; 2], |[a, b, ..]| a - b);
        probes.plain(&format!("min.{ty}"), k, &[k; 2], |[a, b, ..]| a.min(b));
        probes.plain(&format!("max.{ty}"), k, &[k; 2], |[a, b, ..]| a.max(b));
        probes.plain(&format!("mul.lo.{ty}"), k, &[k; 2], |[a, b, ..]| a.wrapping_mul(b));
        probes.plain(&format!("mul.hi.{ty}"), k, &[k; 2], move |[a, b, ..]| high(a, b));
        probes.plain(&format!("mad.lo.{ty}"), k, &[k; 3], |[a, b, c, _]| a.wrapping_mul(b).wrapping_add(c));
        probes.plain(&format!("mad.hi.{ty}"), k, &[k; 3], move |[a, b, c, _]| high(a, b) + c);
    }
    for (ty, k) in types("u16 s16 u32 s32") {
        let wide = Unsigned(2 * k.bits());
        probes.plain(&format!("mul.wide.{ty}"), wide, &[k; 2], |[a, b, ..]| a * b);
        probes.plain(&format!("mad.wide.{ty}"), wide, &[k, k, wide], |[a, b, c, _]| a * b + c);
    }
    for (ty, k) in types("s16 s32 s64") {
        probes.plain(&format!("neg.{ty}"), k, &[k], |[a, ..]| -a);
        probes.plain(&format!("abs.{ty}"), k, &[k], |[a, ..]| a.abs());
    }
    let saturated = |number: i128| number.clamp(i32::MIN.into(), i32::MAX.into());
    probes.plain("add.sat.s32", WORD, &[Signed(32); 2], move |[a, b, ..]| saturated(a + b));
    probes.plain("sub.sat.s32", WORD, &[Signed(32); 2], move |[a, b, ..]| saturated(a - b));
}

/// Each instruction runs between one that sets the flag and one that reads it.
pub fn carries(probes: &mut Probes) {
    for (ty, k) in types("u32 s32 u64 s64") {
        for (c, cc) in [("", ""), ("", ".cc"), ("c", ""), ("c", ".cc")] {
            let sum = move |x, y, sign: i128, flag: i128| {
                let exact = k.unsigned(x) + sign * (k.unsigned(y) + if c.is_empty() { 0 } else { flag });
                (exact, if cc.is_empty() { sign * flag } else { exact >> k.bits() })
            };
            let add = format!("add.cc.u32 t, %4, -1; add{c}{cc}.{ty} %0, %2, %3; addc.u32 %1, 0, 0;");
            probes.add(&add, k, &[k, k, Flag], move |[a, b, flag, _]| sum(a, b, 1, flag));
            let sub = format!("sub.cc.u32 t, 0, %4; sub{c}{cc}.{ty} %0, %2, %3; subc.u32 %1, 0, 0;");
            probes.add(&sub, k, &[k, k, Flag], move |[a, b, flag, _]| sum(a, b, -1, flag));
            for (part, shift) in [("lo", 0), ("hi", k.bits())] {
                let mad = format!("add.cc.u32 t, %5, -1; mad{c}.{part}{cc}.{ty} %0, %2, %3, %4; addc.u32 %1, 0, 0;");
                probes
                    .add(&mad, k, &[k, k, k, Flag], move |[a, b, c, flag]| sum(a.wrapping_mul(b) >> shift, c, 1, flag));
            }
        }
    }
}

/// Here the hardware departs from the manual: its flag after a subtraction means "no borrow".
pub fn mixed_carries(probes: &mut Probes) {
    probes.add("sub.cc.u32 %0, %2, %3; addc.u32 %1, 0, 0;", WORD, &[WORD; 2], |[a, b, ..]| (a - b, (a >= b).into()));
    probes
        .add("add.cc.u32 %0, %2, %3; subc.u32 %1, 0, 0;", WORD, &[WORD; 2], |[a, b, ..]| (a + b, ((a + b) >> 32) - 1));
}

pub fn logic_and_shifts(probes: &mut Probes) {
    for (ty, k) in types("b16 b32 b64") {
        probes.plain(&format!("and.{ty}"), k, &[k; 2], |[a, b, ..]| a & b);
        probes.plain(&format!("or.{ty}"), k, &[k; 2], |[a, b, ..]| a | b);
        probes.plain(&format!("xor.{ty}"), k, &[k; 2], |[a, b, ..]| a ^ b);
        probes.plain(&format!("not.{ty}"), k, &[k], |[a, ..]| !a);
        probes.plain(&format!("cnot.{ty}"), k, &[k], |[a, ..]| (a == 0).into());
        probes.plain(&format!("shl.{ty}"), k, &[k, Count], |[a, count, ..]| a << count.min(64));
    }
    for (ty, k) in types("b16 u16 s16 b32 u32 s32 b64 u64 s64") {
        probes.plain(&format!("shr.{ty}"), k, &[k, Count], |[a, count, ..]| a >> count.min(64));
    }
    for mode in ["wrap", "clamp"] {
        let count = move |count: i128| if mode == "wrap" { count % 32 } else { count.min(32) };
        let sources = [WORD, WORD, Count];
        probes.plain(&format!("shf.l.{mode}.b32"), WORD, &sources, move |[a, b, c, _]| {
            b << count(c) | a >> (32 - count(c))
        });
        probes.plain(&format!("shf.r.{mode}.b32"), WORD, &sources, move |[a, b, c, _]| {
            b << (32 - count(c)) | a >> count(c)
        });
    }
    probes.add("lop3.b32 %0, %2, %3, %4, 0xca;", WORD, &[WORD; 3], |[a, b, c, _]| (a & b | !a & c, 0));
    probes.add("lop3.b32 %0, %2, %3, %4, 0x35;", WORD, &[WORD; 3], |[a, b, c, _]| (!(a & b | !a & c), 0));
}

pub fn bit_fields(probes: &mut Probes) {
    for (ty, k) in types("b32 b64") {
        let top = i128::from(k.bits()) - 1;
        probes.plain(&format!("popc.{ty}"), WORD, &[k], |[a, ..]| a.count_ones().into());
        probes.plain(&format!("clz.{ty}"), WORD, &[k], move |[a, ..]| (a.leading_zeros() + k.bits() - 128).into());
        probes.plain(&format!("brev.{ty}"), k, &[k], move |[a, ..]| from_bits(k, |place| bit(a, top - place)));
        probes.plain(&format!("bfi.{ty}"), k, &[k, k, Count, Count], move |[a, b, start, length]| {
            let is_inside = |place| (start..start + length).contains(&place);
            from_bits(k, |place| if is_inside(place) { bit(a, place - start) } else { bit(b, place) })
        });
    }
    for (ty, k) in types("u32 s32 u64 s64") {
        probes.plain(&format!("bfe.{ty}"), k, &[k, Count, Count], move |[a, start, length, _]| {
            let sign = if matches!(k, Signed(_)) && length > 0 { bit(a, start + length - 1) } else { 0 };
            from_bits(k, |place| if place < length { bit(a, start + place) } else { sign })
        });
    }
    probes.plain("prmt.b32", WORD, &[WORD; 3], |[a, b, selectors, _]| {
        from_bits(WORD, |place| {
            let selector = selectors >> (place / 8 * 4) & 15;
            bit(b << 32 | a, selector % 8 * 8 + if selector < 8 { place % 8 } else { 7 })
        })
    });
}

pub fn comparisons(probes: &mut Probes) {
    type Relation = fn(&i128, &i128) -> bool;
    let (any, ordered, unsigned) = ("b16 u16 s16 b32 u32 s32 b64 u64 s64", "u16 s16 u32 s32 u64 s64", "u16 u32 u64");
    let relations: [(&str, &str, Relation); 10] = [
        ("eq", any, i128::eq),
        ("ne", any, i128::ne),
        ("lt", ordered, i128::lt),
        ("le", ordered, i128::le),
        ("gt", ordered, i128::gt),
        ("ge", ordered, i128::ge),
        ("lo", unsigned, i128::lt),
        ("ls", unsigned, i128::le),
        ("hi", unsigned, i128::gt),
        ("hs", unsigned, i128::ge),
    ];
    for (name, allowed, holds) in relations {
        for (ty, k) in types(allowed) {
            let ptx = format!("setp.{name}.{ty} p, %2, %3; selp.u32 %0, 1, 0, p; set.{name}.u32.{ty} %1, %2, %3;");
            probes.add(&ptx, WORD, &[k; 2], move |[a, b, ..]| (holds(&a, &b).into(), -i128::from(holds(&a, &b))));
        }
    }
}

pub fn predicates(probes: &mut Probes) {
    type Operator = fn(bool, bool) -> bool;
    let operators: [(&str, Operator); 3] = [("and", |x, y| x & y), ("or", |x, y| x | y), ("xor", |x, y| x ^ y)];
    let mut add = |ptx: &str, meaning: Box<dyn Fn(bool, bool) -> (bool, bool)>| {
        let ptx = format!("setp.ne.u32 q, %4, 0; {ptx} selp.u32 %0, 1, 0, p; @q mov.u32 %1, 1;");
        probes.add(&ptx, WORD, &[WORD, WORD, Flag], move |[a, b, flag, _]| {
            let (p, q) = meaning(a < b, flag == 1);
            (p.into(), q.into())
        });
    };
    for (name, with) in operators {
        add(
            &format!("setp.lt.{name}.u32 p|q, %2, %3, !q;"),
            Box::new(move |less, q| (with(less, !q), with(!less, !q))),
        );
        add(&format!("setp.lt.u32 p, %2, %3; {name}.pred p, p, q;"), Box::new(move |less, q| (with(less, q), q)));
        add(
            &format!("set.lt.{name}.s32.u32 t, %2, %3, q; setp.eq.s32 p, t, -1;"),
            Box::new(move |less, q| (with(less, q), q)),
        );
    }
    add("mov.pred p, q; not.pred q, q;", Box::new(|_, q| (q, !q)));
    probes.add(
        "setp.ne.u32 p, %4, 0; @p mov.u32 %0, %2; @!p mov.u32 %0, %3;",
        WORD,
        &[WORD, WORD, Flag],
        |[a, b, flag, _]| (if flag == 1 { a } else { b }, 0),
    );
    let guarded = "setp.ne.u32 p, %4, 0; add.cc.u32 %0, %2, %2; @p add.cc.u32 %0, %2, %3; addc.u32 %1, 0, 0;";
    probes.add(guarded, WORD, &[WORD, WORD, Flag], |[a, b, flag, _]| {
        let sum = a + if flag == 1 { b } else { a };
        (sum, sum >> 32)
    });
}

pub fn moves(probes: &mut Probes) {
    for (ty, k) in types("b16 u16 s16 b32 u32 s32 b64 u64 s64") {
        probes.plain(&format!("mov.{ty}"), k, &[k], |[a, ..]| a);
        probes.plain(&format!("slct.{ty}.s32"), k, &[k, k, Signed(32)], |[a, b, c, _]| if c >= 0 { a } else { b });
        let select = format!("setp.ne.u32 p, %4, 0; selp.{ty} %0, %2, %3, p;");
        probes.add(&select, k, &[k, k, Flag], |[a, b, flag, _]| (if flag == 1 { a } else { b }, 0));
    }
    let (short, long) = (Unsigned(16), Unsigned(64));
    probes.add("mov.b32 %0, {%2, %3};", WORD, &[short; 2], |[a, b, ..]| (b << 16 | a, 0));
    probes.add("mov.b64 %0, {%2, %3};", long, &[WORD; 2], |[a, b, ..]| (b << 32 | a, 0));
    probes.add("mov.b64 %0, {%2, %3, %4, %5};", long, &[short; 4], |[a, b, c, d]| (d << 48 | c << 32 | b << 16 | a, 0));
    probes.add("mov.b64 {%0, %1}, %2;", WORD, &[long], |[a, ..]| (a, a >> 32));
    probes.add("mov.b32 {_, %0}, %2;", short, &[WORD], |[a, ..]| (a >> 16, 0));
    probes.add("add.u64 %0, %2, -0x10 + 010 * (0b11 << 2) + 7U;", long, &[long], |[a, ..]| (a + 87, 0));
}

/// A value of 8 bits travels in a wider register.
pub fn conversions(probes: &mut Probes) {
    let (all, register) =
        ("u8 s8 u16 s16 u32 s32 u64 s64", |k: Kind| Unsigned(if k.bits() == 8 { 32 } else { k.bits() }));
    for (to_name, to) in types(all) {
        for (from_name, from) in types(all) {
            let opcode = format!("cvt.{to_name}.{from_name}");
            probes.plain(&opcode, register(to), &[register(from)], move |[a, ..]| to.wrapped(from.wrapped(a)));
        }
    }
}
