//! The built-ins that are not a function of each lane: work-items' numbers, barriers, atomics, loads and stores of vectors,
//! and those that mix lanes.

use clarith_arith::Type;

use super::Definition;
use super::lanewise::converted;
use super::symbol::{Parameter, Signature, vector_name};

fn returning(result: impl ToString, expression: impl std::fmt::Display) -> Definition {
    Definition { result: result.to_string(), body: format!("return {expression};") }
}

pub(super) fn define(Signature { name, parameters }: &Signature) -> Option<Definition> {
    work_item(name)
        .or_else(|| transfer(name, parameters))
        .or_else(|| atomic(name, *parameters.first()?))
        .or_else(|| across_lanes(name, parameters))
}

fn work_item(name: &str) -> Option<Definition> {
    let read = |register: &str, otherwise: u8| {
        let [x, y, z] = ["x", "y", "z"].map(|axis| format!("(uint)__nvvm_read_ptx_sreg_{register}_{axis}()"));
        format!("(ulong)(a == 0 ? {x} : a == 1 ? {y} : a == 2 ? {z} : {otherwise})")
    };
    let (thread, block, size, count) = (read("tid", 0), read("ctaid", 0), read("ntid", 1), read("nctaid", 1));
    let expression = match name {
        "barrier" | "work_group_barrier" => {
            // The sanitizer reads the flags that are missing from the barrier's number.
            // clang's built-in takes only a constant, which `a` is not without optimisation.
            let body = r#"__asm__ volatile("bar.sync %0;" :: "r"(~a & 3) : "memory");"#;
            return Some(Definition { result: "void".into(), body: body.into() });
        }
        "mem_fence" | "read_mem_fence" | "write_mem_fence" => {
            return Some(Definition {
                result: "void".into(),
                body: "if (a & CLK_GLOBAL_MEM_FENCE) __nvvm_membar_gl(); else __nvvm_membar_cta();".into(),
            });
        }
        "get_local_id" => thread,
        "get_group_id" => block,
        "get_local_size" => size,
        "get_num_groups" => count,
        "get_global_id" => format!("{block} * {size} + {thread}"),
        "get_global_size" => format!("{count} * {size}"),
        // The simulator refuses a launch with an offset.
        "get_global_offset" => "0".into(),
        _ => return None,
    };
    Some(returning("ulong", expression))
}

/// `vloadN`, `vstoreN`, and their forms for halves.
fn transfer(name: &str, parameters: &[Parameter]) -> Option<Definition> {
    let (rest, stores) =
        name.strip_prefix("vload").map(|it| (it, false)).or(name.strip_prefix("vstore").map(|it| (it, true)))?;
    let width = String::from_iter(rest.chars().filter(char::is_ascii_digit)).parse().unwrap_or(1);
    let (stored, step) = (parameters.last()?.ty, if rest.starts_with('a') && width == 3 { 4 } else { width });
    let held = if stores {
        parameters[0].ty
    } else if rest.contains("half") {
        Type::Float
    } else {
        stored
    };
    let copy = |at: usize| {
        let lane = |vector: &str| if width > 1 { format!("{vector}.s{at:x}") } else { vector.into() };
        let (to, from, types) = match stores {
            true => (format!("c[b * {step} + {at}]"), lane("a"), (stored, held)),
            false => (lane("r"), format!("b[a * {step} + {at}]"), (held, stored)),
        };
        if held == stored {
            format!("{to} = {from};")
        } else {
            format!("{{ {} {to} = x; }}", converted("x", types.0, &from, types.1, rest))
        }
    };
    let (copies, result) = (String::from_iter((0..width).map(copy)), vector_name(held, width));
    Some(match stores {
        true => Definition { result: "void".into(), body: copies },
        false => Definition { body: format!("{result} r; {copies} return r;"), result },
    })
}

fn atomic(name: &str, pointer: Parameter) -> Option<Definition> {
    let operation = name.strip_prefix("atomic_").or(name.strip_prefix("atom_")).filter(|_| !pointer.ty.is_float())?;
    let sign = if pointer.ty.is_signed() { "" } else { "u" };
    let call = match operation {
        "add" | "sub" | "and" | "or" | "xor" => format!("__sync_fetch_and_{operation}(a, b)"),
        "min" | "max" if pointer.ty.bits() == 32 => {
            format!("__sync_fetch_and_{sign}{operation}(({} {sign}int *)a, b)", pointer.points_to?)
        }
        "inc" => "__sync_fetch_and_add(a, 1)".into(),
        "dec" => "__sync_fetch_and_sub(a, 1)".into(),
        "xchg" => "__sync_lock_test_and_set(a, b)".into(),
        "cmpxchg" => "__sync_val_compare_and_swap(a, b, c)".into(),
        _ => return None,
    };
    Some(returning(pointer.ty, call))
}

fn across_lanes(name: &str, parameters: &[Parameter]) -> Option<Definition> {
    let (Parameter { ty, width, .. }, last) = (*parameters.first()?, parameters.last()?);
    let lanes = |count: usize, of_lane: &dyn Fn(&str) -> String| {
        Vec::from_iter((0..count).map(|at| of_lane(&if count > 1 { format!(".s{at:x}") } else { String::new() })))
    };
    let length = |terms: Vec<String>| {
        terms.into_iter().fold("0".into(), |so_far: String, term| format!("clarith_math_hypot({so_far}, {term})"))
    };
    let picked = |of_lane: &dyn Fn(&str) -> String| {
        let result = vector_name(ty, last.width);
        returning(&result, format!("({result})({})", lanes(last.width, of_lane).join(", ")))
    };
    Some(match name.trim_start_matches("fast_") {
        "any" => returning("int", lanes(width, &|lane| format!("a{lane} < 0")).join(" || ")),
        "all" => returning("int", lanes(width, &|lane| format!("a{lane} < 0")).join(" && ")),
        "dot" => returning(ty, lanes(width, &|lane| format!("(double)a{lane} * b{lane}")).join(" + ")),
        "length" => returning(ty, length(lanes(width, &|lane| format!("a{lane}")))),
        "distance" => returning(ty, length(lanes(width, &|lane| format!("(double)a{lane} - b{lane}")))),
        "shuffle" => picked(&|lane| format!("a[b{lane} % {width}]")),
        "shuffle2" => picked(&|lane| format!("c{lane} & {width} ? b[c{lane} % {width}] : a[c{lane} % {width}]")),
        _ => return None,
    })
}
