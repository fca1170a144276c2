//! The names that users give to fields and curves. A header puts that name before each of its own,
//! and what results must not be taken already.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use clarith_text::quoted;
use regex::Regex;

use super::{HeaderError, files};

/// With `_t`, `_add`, `_double`, `_sqrt` or another of our endings, each is a type or a built-in function.
static TAKEN_BY_OPENCL: LazyLock<Regex> = LazyLock::new(|| {
    let names = [
        "size|ptrdiff|u?intptr|event|sampler|queue|ndrange|clk_event|reserve_id|kernel_enqueue_flags|image[123]d(_.*)?",
        "as|convert|half|native|memory|get_image_channel|atom|atomic(_fetch|_size|_ptrdiff|_u?intptr)?",
        "(intel_)?(work|sub)_group_.*",
        // PoCL's headers define these two for every kernel.
        "dev_image|dev_sampler",
    ];
    Regex::new(&format!("^({})$", names.join("|"))).expect("the pattern is valid")
});

pub(super) fn check_name(kind: &str, name: &str) -> Result<(), HeaderError> {
    let is_identifier = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
    if !is_identifier {
        return Err(HeaderError(format!("a {kind}'s name must be a C identifier, which {} is not", quoted(name))));
    }
    let owner = if name.split('_').next().is_some_and(|start| start.eq_ignore_ascii_case("clarith")) {
        "the library"
    } else if TAKEN_BY_OPENCL.is_match(name) {
        "OpenCL C"
    } else {
        return Ok(());
    };
    Err(HeaderError(format!("a {kind} cannot be named {}: {owner} has names that start with `{name}_`", quoted(name))))
}

/// Every `x` that the library writes as `MACRO(x)`. It is read from the library, so no new function can be missed.
fn endings(of_macro: &str) -> BTreeSet<&'static str> {
    let opening = format!("{of_macro}(");
    let code = files().flat_map(|(_, text)| text.lines()).filter(|line| !line.starts_with("//"));
    code.flat_map(|line| line.split(opening.as_str()).skip(1).filter_map(|rest| rest.split(')').next())).collect()
}

/// Refuses fields and curves of which two would define the same identifier.
pub(super) fn check_apart<'a>(
    fields: impl Iterator<Item = String>,
    curves: impl Iterator<Item = &'a String>,
) -> Result<(), HeaderError> {
    let (mut of_fields, mut of_curves) = (endings("CLARITH_FIELD"), endings("CLARITH_CURVE"));
    of_fields.extend(["BYTES", "TWO_ADICITY"]);
    of_curves.extend(["BYTES", "AFFINE_BYTES", "COMPRESSED_BYTES"]);
    let mut owners = HashMap::new();
    for (name, endings) in fields.map(|name| (name, &of_fields)).chain(curves.map(|name| (name.clone(), &of_curves))) {
        for identifier in endings.iter().map(|ending| format!("{name}_{ending}")) {
            let clash = match owners.insert(identifier.clone(), name.clone()) {
                None => continue,
                Some(other) if other == name => format!("two fields or curves are named `{name}`"),
                Some(other) => format!("`{other}` and `{name}` would both define `{identifier}`"),
            };
            return Err(HeaderError(format!("{clash}; give one another name, as in --field NAME=MODULUS")));
        }
    }
    Ok(())
}
