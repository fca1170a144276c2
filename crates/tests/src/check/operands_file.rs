//! Reads the file of `--operands`: a tuple on each line, as `a=… b=…`, with comments after `#`.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use clarith_arith::{Batch, IBig, Input, Layout, Name, Oracle, Tuple, Type, Value, expr};
use clarith_core::files;
use clarith_text::{SourceError, counted, quoted};
use regex::Regex;

use crate::options::{SetupError, invalid};

const MAX_BYTES: u64 = 16 << 20;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?:^|\s)(\w+)\s*=").expect("a valid pattern"));

/// Every tuple must be one that the check is meant for, since one that was passed over would look tested.
pub fn read(path: &Path, oracle: &Oracle) -> Result<Batch, SetupError> {
    let text = files::read_text_within(path, MAX_BYTES)?;
    let located = |error: SourceError| error.located(&path.display().to_string(), &text);
    let (mut tuples, mut spans, mut start) = (Vec::new(), Vec::new(), 0);
    for line in text.split_inclusive('\n') {
        let content = line.split('#').next().unwrap_or_default().trim_end();
        if !content.is_empty() {
            let shifted = |span: Range<usize>| start + span.start..start + span.end;
            let parsed = tuple(content, &oracle.spec.signature.inputs);
            tuples.push(parsed.map_err(|error| located(SourceError { span: shifted(error.span.clone()), ..error }))?);
            spans.push(shifted(0..content.len()));
        }
        start += line.len();
    }
    if tuples.is_empty() {
        return invalid(format!("{} has no operands", path.display()));
    }
    let by_name = Batch::of(&tuples);
    let batch = Batch::new(oracle.spec.signature.inputs.iter().map(|input| by_name[input.name].clone()).collect());
    match oracle.prepare(&batch).admitted.iter().position(|is_admitted| !is_admitted) {
        Some(row) => {
            let help =
                "they must keep to the modulus, the bounds, the curve and --where, and --as must be defined on them";
            let error = SourceError::new(spans[row].clone(), "the check is not meant for these operands");
            Err(located(error.with_help(help.to_owned())).into())
        }
        None => Ok(batch),
    }
}

fn tuple(line: &str, inputs: &[Input]) -> Result<Tuple, SourceError> {
    let found = Vec::from_iter(ASSIGNMENT.captures_iter(line).filter_map(|it| it.get(0).zip(it.get(1))));
    if found.first().is_none_or(|(_, name)| !line[..name.start()].trim().is_empty()) {
        return Err(SourceError::new(0..line.len(), "expected operands by name, as in a=1 b=0xff"));
    }
    let mut tuple = Tuple::new();
    for (at, (whole, name)) in found.iter().enumerate() {
        let span = whole.end()..found.get(at + 1).map_or(line.len(), |(next, _)| next.start());
        let input = inputs.iter().find(|input| name.as_str().parse::<Name>().is_ok_and(|it| it == input.name));
        let unknown = || SourceError::new(name.range(), format!("the check has no operand {}", quoted(name.as_str())));
        let input = input.ok_or_else(unknown)?;
        let value =
            value(line[span.clone()].trim(), input.ty).map_err(|message| SourceError::new(span.clone(), message))?;
        if input.fixed().is_some_and(|bits| bits != value.bits()) {
            return Err(SourceError::new(span, "this is not the check's --modulus"));
        }
        if tuple.insert(input.name, value).is_some() {
            return Err(SourceError::new(name.range(), format!("`{}` is given twice", input.name)));
        }
    }
    for input in inputs {
        let fixed = input.fixed().map(|bits| Value::new(input.ty, bits.clone()));
        let lacking = || SourceError::new(0..line.len(), format!("this line has no `{}`", input.name));
        tuple.insert(input.name, tuple.get(&input.name).cloned().or(fixed).ok_or_else(lacking)?);
    }
    Ok(tuple)
}

/// The items of a list between the brackets `ends`, if the text is one. An item may hold brackets and commas of its own.
fn items(text: &str, ends: [char; 2]) -> Option<Vec<&str>> {
    let (inner, mut depth) = (text.strip_prefix(ends[0])?.strip_suffix(ends[1])?, 0);
    let is_separator = |it: char| {
        depth += i32::from(matches!(it, '(' | '[')) - i32::from(matches!(it, ')' | ']'));
        it == ',' && depth == 0
    };
    Some(inner.split(is_separator).map(str::trim).collect())
}

fn value(text: &str, ty: Type) -> Result<Value, String> {
    let constant = |text: &str, ty| expr::constant(text, ty).map_err(|error| error.message);
    let Type::Limbs(layout) = ty else { return constant(text, ty) };
    if layout.numbers > 1 {
        let wanted =
            || format!("expected a point's {} in brackets, as in (1, 2)", counted(layout.numbers, "coordinate"));
        let coordinates =
            items(text, ['(', ')']).filter(|it| it.len() == usize::from(layout.numbers)).ok_or_else(wanted)?;
        let part = Type::Limbs(Layout { numbers: 1, ..layout });
        let shifted = |(at, text): (usize, &str)| Ok(value(text, part)?.bits() << (at * part.bits()));
        return Ok(Value::new(ty, coordinates.into_iter().enumerate().map(shifted).sum::<Result<IBig, String>>()?));
    }
    match items(text, ['[', ']']) {
        Some(limbs) if limbs.len() == usize::from(layout.limbs) => {
            let limb = |text| constant(text, layout.word()).map(|it| layout.word().number(it.word()));
            Ok(Value::new(ty, layout.stored(&limbs.into_iter().map(limb).collect::<Result<Vec<_>, _>>()?)))
        }
        Some(_) => Err(format!("expected {}", counted(layout.limbs, "limb"))),
        None => {
            let number = expr::unbounded_constant(text, None).map_err(|error| error.message)?;
            let value = Value::of_number(ty, number.clone());
            if value.number() == number { Ok(value) } else { Err("this does not fit the limbs".into()) }
        }
    }
}
