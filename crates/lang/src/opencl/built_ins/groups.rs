//! The built-ins of a work-group: its work-items' numbers, its barriers, and what they all do together.

use super::symbol::{Parameter, Signature};
use super::{Definition, doing, returning};

/// `clarith_terms` has a word for each work-item. It is declared in PTX, since OpenCL C lets only a kernel have local memory.
pub(super) const PRELUDE: &str = r#"
#define SPECIAL(name) (ulong)(uint)__nvvm_read_ptx_sreg_##name()
#define GROUP_SIZE (SPECIAL(ntid_x) * SPECIAL(ntid_y) * SPECIAL(ntid_z))
#define PLACE_OF(x, y, z) (((z) * SPECIAL(ntid_y) + (y)) * SPECIAL(ntid_x) + (x))
#define PLACE PLACE_OF(SPECIAL(tid_x), SPECIAL(tid_y), SPECIAL(tid_z))
#define BARRIER __asm__ volatile("bar.sync 0;" ::: "memory")
__asm__(".shared .align 8 .b8 clarith_terms[8192];");
static ulong *clarith_group_terms(void) { ulong *at; __asm__("cvta.shared.u64 %0, clarith_terms;" : "=l"(at)); return at; }
"#;

pub(super) fn define(Signature { name, parameters }: &Signature) -> Option<Definition> {
    Some(match *name {
        // The sanitizer reads the flags that are missing from the barrier's number.
        // clang's built-in takes only a constant, which `a` is not without optimisation.
        "barrier" | "work_group_barrier" => {
            // With a scope wider than the group's, it is a fence for the whole device too.
            let fence = if parameters.len() > 1 {
                "if (a & CLK_GLOBAL_MEM_FENCE && (b == 2 || b == 3)) __nvvm_membar_gl();"
            } else {
                ""
            };
            doing(format!(r#"{fence} __asm__ volatile("bar.sync %0;" :: "r"(~a & 3) : "memory"); {fence}"#))
        }
        "async_work_group_copy" => copy("d", "1", *parameters.first()?),
        "async_work_group_strided_copy" => copy("e", "d", *parameters.first()?),
        "wait_group_events" => doing(
            r#"for (int i = 0; i < a; i++) __asm__ volatile("cp.async.wait_event %0;" :: "l"(b[i]) : "memory"); BARRIER;"#,
        ),
        "prefetch" => doing(""),
        _ => number(name).or_else(|| collective(name.strip_prefix("work_group_")?, parameters))?,
    })
}

fn number(name: &str) -> Option<Definition> {
    let read = |register: &str, otherwise: u8| {
        format!(
            "(a == 0 ? SPECIAL({register}_x) : a == 1 ? SPECIAL({register}_y) : a == 2 ? SPECIAL({register}_z) : {otherwise})"
        )
    };
    let (thread, block, size, count) = (read("tid", 0), read("ctaid", 0), read("ntid", 1), read("nctaid", 1));
    let (global_id, global_size) = (format!("{block} * {size} + {thread}"), format!("{count} * {size}"));
    let expression = match name {
        "get_local_id" => thread,
        "get_group_id" => block,
        "get_local_size" | "get_enqueued_local_size" => size,
        "get_num_groups" => count,
        "get_global_id" => global_id,
        "get_global_size" => global_size,
        "get_local_linear_id" => "PLACE".into(),
        "get_global_linear_id" => {
            let body =
                format!("ulong r = 0; for (int a = 2; a >= 0; a--) r = r * {global_size} + {global_id}; return r;");
            return Some(Definition { result: "ulong".into(), body });
        }
        // PTX has no offset. A suite's is compiled in, by macros around these functions.
        "get_global_offset" => "0".into(),
        _ => return None,
    };
    Some(returning("ulong", expression))
}

/// Each element is copied by a neighbour of the work-item that would usually use it, so that a use before the wait races.
/// The stride is that in global memory.
fn copy(event: &str, stride: &str, destination: Parameter) -> Definition {
    let step = match destination.points_to {
        // With `cp.async`, even a barrier does not stand for the wait. It takes only whole words, and only in this direction.
        Some("local") if destination.ty.bits() >= 32 => format!(
            r#"for (int j = 0; j < sizeof *a; j += 4) __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 4;"
                :: "l"((local char *)(a + i) + j), "l"((global char *)(b + i * {stride}) + j) : "memory");"#
        ),
        Some("local") => format!("a[i] = b[i * {stride}];"),
        _ => format!("a[i * {stride}] = b[i];"),
    };
    // A new event is named by the address that its first copy writes to.
    let body = format!(
        r#"for (ulong i = (PLACE + 1) % GROUP_SIZE; i < c; i += GROUP_SIZE) {step}
        __asm__ volatile("{{ .reg .pred p; setp.eq.u64 p, %0, 0; @p mov.u64 %0, %1; cp.async.commit_event %0; }}" : "+l"({event}) : "l"(a));
        return {event};"#
    );
    Definition { result: "event_t".into(), body }
}

/// Every work-item stores its operand, and then reads those that it needs.
fn collective(name: &str, parameters: &[Parameter]) -> Option<Definition> {
    let ty = parameters.first()?.ty;
    let fold = |start: &str, count: &str, step: &str| {
        format!("T r = {start}; for (ulong i = 0; i < {count}; i++) {{ T x = TERM(i); r = {step}; }}")
    };
    let work = match (name, name.rsplit_once('_')) {
        ("any", _) => fold("0", "GROUP_SIZE", "r || x"),
        ("all", _) => fold("1", "GROUP_SIZE", "r && x"),
        ("broadcast", _) => {
            let place = ["b, 0, 0", "b, c, 0", "b, c, d"].get(parameters.len().checked_sub(2)?)?;
            // Every work-item must name the same one, so they compare what they named.
            format!(
                "ulong source = PLACE_OF({place}); T r = TERM(source); BARRIER; clarith_group_terms()[PLACE] = source; BARRIER; \
                 if (*clarith_group_terms() != source) __builtin_trap();"
            )
        }
        (_, Some((kind, operation))) => {
            let count = match kind {
                "reduce" => "GROUP_SIZE",
                "scan_inclusive" => "PLACE + 1",
                "scan_exclusive" => "PLACE",
                _ => return None,
            };
            let [least, most] = match ty.is_float() {
                true => ["-INFINITY".into(), "INFINITY".into()],
                false => [ty.least(), ty.greatest()].map(|it| format!("(T){}ul", it as u64)),
            };
            match operation {
                "add" => fold("0", count, "r + x"),
                "min" => fold(&most, count, "x < r ? x : r"),
                "max" => fold(&least, count, "x > r ? x : r"),
                _ => return None,
            }
        }
        _ => return None,
    };
    let body = format!(
        "typedef {ty} T;\n#define TERM(i) *(T *)(clarith_group_terms() + (i))\nTERM(PLACE) = a; BARRIER; {work} BARRIER; return r;"
    );
    Some(Definition { result: ty.to_string(), body })
}
