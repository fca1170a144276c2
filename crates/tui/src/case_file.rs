//! Appending a calculator's expression to a suite file, as a case with a kernel of its own.

use std::fmt::Write;
use std::path::Path;

use clarith_arith::expr::Formula;
use clarith_arith::{Type, Value};
use clarith_core::files::{self, MAX_FILE_BYTES};
use clarith_lang::library;
use clarith_lang::programs::CalculationKernel;
use clarith_tests::suite;
use clarith_text::quoted;

const CLOSING: &str = "!*/";
const NEW_SUITE: &str = "/*!\n[config]\nname: Cases from the calculator\n!*/\n";
const MAX_NAME_LENGTH: usize = 60;

fn buffer(value: &Value) -> String {
    match value.ty {
        Type::U256 => format!("u256[1] {}", value.literal()),
        // Suites have no type for the other widths, so the limbs are written out.
        Type::Big(bits) => format!(
            "uint[{}] {}",
            bits / 32,
            Vec::from_iter(value.limbs().iter().map(|it| format!("{it:#x}"))).join(" ")
        ),
        ty => format!("{ty}[1] {}", value.decimal()),
    }
}

/// The suite's `text` with the case, and with its kernel and headers unless it has them already.
/// All that was there stays byte for byte.
fn appended(text: &str, formula: &Formula) -> Result<Vec<u8>, String> {
    let expected = formula.value().map_err(|why| format!("There is no answer to expect: {why}."))?;
    let (description, old_code) = text.rsplit_once(CLOSING).ok_or("That file has no description to add a case to.")?;
    let mut code = old_code.replace("\r\n", "\n");
    let old_length = code.len();

    for include in formula.operations().filter_map(|(operation, _)| library::include(operation)) {
        if !code.contains(include.trim_end()) {
            _ = write!(code, "\n{include}");
        }
    }
    // Diagnosis recognises an operation by the kernel's name, so that name includes the operation's.
    let stem = match &Vec::from_iter(formula.operations())[..] {
        [(operation, _)] => format!("calc_{}_{}", operation.name, operation.ty),
        _ => "calc_expression".into(),
    };
    let definition = |name: &str| CalculationKernel::new(&formula.root, name).text;
    let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    let name = names
        .find(|name| code.contains(&definition(name)) || !text.contains(&format!("{name}(")))
        .unwrap_or(stem.clone());
    if !code.contains(&definition(&name)) {
        _ = write!(code, "\n{}", definition(&name));
    }

    // A `*` beside a `/` would end the comment that the description is in.
    let title = Vec::from_iter(formula.text.split_whitespace()).join(" ");
    let title: String = title.replace("*/", "* /").replace("/*", "/ *").chars().take(MAX_NAME_LENGTH).collect();
    let mut case = format!(
        "[test]\nname: {}\nkernel_name: {name}\ndimensions: 1\nglobal_size: 1 0 0\nlocal_size: 1 0 0\n",
        title.trim()
    );
    for (value, index) in CalculationKernel::new(&formula.root, &name).inputs.iter().zip(1..) {
        _ = writeln!(case, "arg_in:  {index} buffer {}", buffer(value));
    }
    let gap = if description.ends_with('\n') { "\n" } else { "\n\n" };
    let case = format!("{gap}{case}arg_out: 0 buffer {}\n", buffer(&expected.value));
    let [case, code] = [&case, &code[old_length..]].map(|new| files::encoded_like(text.as_bytes(), new));
    Ok([description.as_bytes(), &case, CLOSING.as_bytes(), old_code.as_bytes(), &code].concat())
}

/// The rest of the file stays as it is, line endings included.
pub fn append(path: &Path, formula: &Formula) -> Result<(), String> {
    let name = quoted(&path.to_string_lossy());
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cl")) {
        return Err(format!("{name} must be a .cl file, to hold the case's kernel."));
    }
    let _lock = files::lock(path).map_err(|error| error.to_string())?;
    let text = match path.exists() {
        true => {
            suite::load(path, "").map_err(|error| format!("Mend {name} first.\n{error}"))?;
            let bytes = files::read_bytes(path, MAX_FILE_BYTES).map_err(|error| error.to_string())?;
            String::from_utf8(bytes).map_err(|_| format!("{name} is not UTF-8, so the lab leaves it alone."))?
        }
        false => NEW_SUITE.into(),
    };
    files::write_atomically(path, appended(&text, formula)?).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use clarith_arith::expr::Scope;

    use super::*;

    fn formula(text: &str, ty: Type) -> Formula {
        Formula::parse(text, &Scope::new(ty)).unwrap()
    }

    #[test]
    fn cases_of_one_operation_share_a_kernel_and_keep_line_endings() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mine.cl");
        fs::write(&path, NEW_SUITE.replace('\n', "\r\n")).unwrap();
        for text in ["1 + 2", "3 + 4", "1 + 2", "2 * 3 + 1", "2 * (3 + 1)"] {
            append(&path, &formula(text, Type::U256)).unwrap();
        }
        let kernels: Vec<_> = suite::load(&path, "").unwrap().cases.into_iter().map(|case| case.kernel).collect();
        assert_eq!(
            kernels,
            ["calc_add_u256", "calc_add_u256", "calc_add_u256", "calc_expression", "calc_expression_2"]
        );
        let text = fs::read_to_string(&path).unwrap();
        assert_eq!((text.matches("kernel void").count(), text.matches("#include").count()), (3, 1));
        assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    }

    #[test]
    fn several_labs_at_once_add_their_cases_and_change_no_other_byte() {
        let folder = tempfile::tempdir().unwrap();
        let path = &folder.path().join("mine.cl");
        let (description, code) = ("/*!\r\n[config]\nname: mixed  \n\n\n", "!*/\n// mine\r\n// too\n");
        fs::write(path, [description, code].concat()).unwrap();
        std::thread::scope(|scope| {
            for number in 0..8 {
                scope.spawn(move || append(path, &formula(&format!("{number} + 1"), Type::Int)).unwrap());
            }
        });
        let text = fs::read_to_string(path).unwrap();
        assert!(text.starts_with(description) && text.contains(code), "{text:?}");
        assert_eq!(suite::load(path, "").unwrap().cases.len(), 8);
    }

    #[test]
    fn a_file_that_cannot_take_the_case_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mine.cl");
        let table = [
            ("kernel void k() {}", "1", "no description"),
            ("/*!\n[config]\nnam: x\n!*/", "1", "Mend"),
            (NEW_SUITE, "1 / 0", "no answer"),
        ];
        for (text, expression, cause) in table {
            fs::write(&path, text).unwrap();
            let problem = append(&path, &formula(expression, Type::Int)).unwrap_err();
            assert!(problem.contains(cause), "{problem}");
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
        }
    }
}
