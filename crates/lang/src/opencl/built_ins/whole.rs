//! The built-ins that take a vector as a whole: its loads and stores, and those that mix its lanes.

use clarith_arith::Type;

use super::lanewise::converted;
use super::symbol::{Parameter, Signature, vector_name};
use super::{Definition, doing, returning};

pub(super) fn define(Signature { name, parameters }: &Signature) -> Option<Definition> {
    transfer(name, parameters).or_else(|| across_lanes(name, parameters))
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
        true => doing(copies),
        false => Definition { body: format!("{result} r; {copies} return r;"), result },
    })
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
        "cross" => {
            let part = |[x, y]: [char; 2]| format!("({ty})((double)a.{x} * b.{y} - (double)a.{y} * b.{x})");
            let parts = [['y', 'z'], ['z', 'x'], ['x', 'y']].map(part).join(", ");
            let result = vector_name(ty, width);
            returning(&result, format!("({result})({parts}{})", if width == 4 { ", 0" } else { "" }))
        }
        "normalize" => {
            // Scaling by the greatest lane avoids overflow. If that is infinite, the infinities count as 1 and the rest as 0.
            let most = lanes(width, &|lane| format!("most = __builtin_fmax(most, __builtin_fabs(a{lane}));")).concat();
            let scaled = |lane: &str| format!("(__builtin_isinf(a{lane}) ? a{lane} < 0 ? -1.0 : 1.0 : a{lane} / most)");
            let (is_zero, length) =
                (lanes(width, &|lane| format!("a{lane} == 0")).join(" && "), length(lanes(width, &scaled)));
            let unit = picked(&|lane| format!("({ty})({} / length)", scaled(lane)));
            Definition {
                body: format!(
                    "if ({is_zero}) return a; double most = 0; {most} double length = {length}; {}",
                    unit.body
                ),
                ..unit
            }
        }
        "shuffle" => picked(&|lane| format!("a[b{lane} % {width}]")),
        "shuffle2" => picked(&|lane| format!("c{lane} & {width} ? b[c{lane} % {width}] : a[c{lane} % {width}]")),
        _ => return None,
    })
}
