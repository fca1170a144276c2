//! The built-in fences and atomics: those of OpenCL C 1.2, which order nothing, and those of 2.0, which take a memory order.
//!
//! Every scope is taken to be the device's.

use clarith_arith::Type;

use super::symbol::{Parameter, Signature};
use super::{Definition, NAMES, doing, returning};

/// The values of `memory_order_relaxed` and `memory_order_acquire`, which release nothing.
const RELAXED: u8 = 0;
const ACQUIRE: u8 = 2;

pub(super) fn define(Signature { name, parameters }: &Signature) -> Option<Definition> {
    if ["mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"].contains(name) {
        return Some(doing("if (a & CLK_GLOBAL_MEM_FENCE) __nvvm_membar_gl(); else __nvvm_membar_cta();"));
    }
    let (operation, pointer) = (name.strip_prefix("atomic_").or(name.strip_prefix("atom_"))?, *parameters.first()?);
    match operation {
        "init" => Some(doing("*a = b;")),
        _ => change(operation, pointer).map(|call| returning(pointer.ty, call)).or_else(|| ordered(operation, pointer)),
    }
}

/// The pointer `a`, as one to the unsigned integer of its size.
fn to_word(pointer: Parameter) -> Option<(String, Type)> {
    let word = Type::integer(pointer.ty.bits(), false)?;
    Some((format!("({} {word} *)a", pointer.points_to?), word))
}

/// The state space that the pointer is to, and the constraint for what it points to.
fn in_ptx(pointer: Parameter) -> (&'static str, char) {
    let space = match pointer.points_to {
        Some("global") => ".global",
        Some("local") => ".shared",
        _ => "",
    };
    (space, if pointer.ty.bits() == 64 { 'l' } else { 'r' })
}

/// An expression for one of the atomics of 1.2.
fn change(operation: &str, pointer: Parameter) -> Option<String> {
    let (ty, (address, word)) = (pointer.ty, to_word(pointer)?);
    Some(match operation {
        "xchg" => format!("as_{ty}(__sync_lock_test_and_set({address}, as_{word}(b)))"),
        _ if ty.is_float() => return None,
        "add" | "sub" | "and" | "or" | "xor" => format!("__sync_fetch_and_{operation}(a, b)"),
        "min" | "max" => {
            let ((space, register), sign) = (in_ptx(pointer), if ty.is_signed() { 's' } else { 'u' });
            let instruction = format!("atom{space}.{operation}.{sign}{} %0, [%1], %2;", ty.bits());
            format!(
                r#"({{ {ty} r; __asm__ volatile("{instruction}" : "={register}"(r) : "l"(a), "{register}"(b) : "memory"); r; }})"#
            )
        }
        "inc" => "__sync_fetch_and_add(a, 1)".into(),
        "dec" => "__sync_fetch_and_sub(a, 1)".into(),
        "cmpxchg" => "__sync_val_compare_and_swap(a, b, c)".into(),
        _ => return None,
    })
}

/// One of the atomics of 2.0. If its order releases, a fence comes first.
fn ordered(operation: &str, pointer: Parameter) -> Option<Definition> {
    let (ty, (address, word), bits) = (pointer.ty, to_word(pointer)?, pointer.ty.bits());
    let (space, register) = in_ptx(pointer);
    let store = |value: &str| {
        doing(format!(
            r#"__asm__ volatile("st.relaxed.gpu{space}.b{bits} [%0], %1;" :: "l"(a), "{register}"({value}) : "memory");"#
        ))
    };
    let plain = operation.trim_end_matches("_explicit");
    let (operands, definition) = match plain {
        "load" => {
            let load = format!(r#""ld.relaxed.gpu{space}.b{bits} %0, [%1];" : "={register}"(r) : "l"(a) : "memory""#);
            let body = format!("{word} r; __asm__ volatile({load}); return as_{ty}(r);");
            return Some(Definition { result: ty.to_string(), body });
        }
        "store" => (2, store(&format!("as_{word}(b)"))),
        "flag_clear" => (1, store("0")),
        "flag_test_and_set" => (1, returning("bool", "__sync_lock_test_and_set(a, 1)")),
        "exchange" => (2, returning(ty, change("xchg", pointer)?)),
        "compare_exchange_strong" | "compare_exchange_weak" => {
            let body = format!(
                "{word} wanted = as_{word}(*b), old = __sync_val_compare_and_swap({address}, wanted, as_{word}(c)); \
                 if (old != wanted) *b = as_{ty}(old); return old == wanted;"
            );
            (3, Definition { result: "bool".into(), body })
        }
        _ => (2, returning(ty, change(plain.strip_prefix("fetch_")?, pointer)?)),
    };
    let order = NAMES[operands];
    let condition =
        if plain == operation { String::new() } else { format!("if ({order} != {RELAXED} && {order} != {ACQUIRE})") };
    Some(Definition { body: format!("{condition} __nvvm_membar_gl(); {}", definition.body), ..definition })
}
