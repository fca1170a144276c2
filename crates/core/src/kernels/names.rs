//! Checks the names that users give to fields and curves. OpenCL C has no namespaces, so a field `fq` defines `fq_t`,
//! `fq_add` and so on, and none of those identifiers may be taken already.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use clarith_text::quoted;
use regex::Regex;

use super::base::hand_written_files;
use super::error::HeaderError;

/// Names that become a type or a function of OpenCL C when `_t`, `_add`, `_sqrt` or another of our suffixes follows.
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

/// Every `x` that the library writes as `MACRO(x)`. The list is read from the library, so that it has every new
/// function.
fn suffixes(macro_name: &str) -> BTreeSet<&'static str> {
    let opening = format!("{macro_name}(");
    let code = hand_written_files().flat_map(|(_, text)| text.lines()).filter(|line| !line.starts_with("//"));
    code.flat_map(|line| line.split(opening.as_str()).skip(1).filter_map(|rest| rest.split(')').next())).collect()
}

/// Fails if two of the fields and curves would define the same identifier.
pub(super) fn check_no_clashes<'a>(
    fields: impl Iterator<Item = String>,
    curves: impl Iterator<Item = &'a String>,
) -> Result<(), HeaderError> {
    let (mut field_suffixes, mut curve_suffixes) = (suffixes("CLARITH_FIELD"), suffixes("CLARITH_CURVE"));
    field_suffixes.extend(["BYTES", "DEGREE", "TWO_ADICITY"]);
    curve_suffixes.extend(["BYTES", "AFFINE_BYTES", "COMPRESSED_BYTES"]);
    let mut owners = HashMap::new();
    for (name, suffixes) in
        fields.map(|name| (name, &field_suffixes)).chain(curves.map(|name| (name.clone(), &curve_suffixes)))
    {
        for identifier in suffixes.iter().map(|suffix| format!("{name}_{suffix}")) {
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
