//! `clarith calc`.

use std::io::{self, BufRead, Read};

use clap::Args;
use clarith_arith::Value;
use clarith_arith::expr::{Formula, MAX_LENGTH, Scope};
use clarith_core::files::Topic;
use clarith_core::worker::WorkerError;
use clarith_lang::Language;
use clarith_tests::calc::{CalcError, Calculation, Calculator};
use clarith_tests::options::ScopeOptions;
use clarith_text::{grouped, printable_line};
use serde_json::json;

use crate::environment::Environment;
use crate::exit::Exit;
use crate::output::{self, BAD, GOOD, Painter};
use crate::output_options::{Format, OutputOptions};

/// Evaluate an expression on the device and on the host, and compare
#[derive(Args)]
#[command(after_help = "\
Operators bind as in C, and ^ means power. Every operation is also a function: see `clarith list --operations`.
Constants: secp256k1.p secp256k1.n p256.p p256.n bn254.p bn254.r bls12_381.p bls12_381.r bls12_377.p bls12_377.r
  curve25519.p ed25519.n goldilocks.p babybear.p m31.p
With --modulus, operators are the field's, and so are inv and sqrt. With --curve, G is the generator, O the
identity, n the order, and point(x, y) any other point.

Examples:
  clarith calc '2^255 - 19'
  clarith calc 'invmod(3, secp256k1.p)' --format json
  clarith calc '-128 % 3' --type char
  clarith calc 'fma(0x1p-126, 0.5, 0)' --type float
  clarith calc 'sinpi(1) / exp(0.1)' --type double
  clarith calc 'sqrt(2) / 3' --modulus secp256k1.p
  clarith calc 'compress(5 * G - G)' --curve secp256k1
  clarith calc 'byte_perm(0x33221100, 0, 0x0123)' --type uint --cuda
  clarith calc < expressions.txt")]
pub struct CalcCommand {
    /// Without one, each line of standard input is evaluated, and `ans` is the last result
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: Option<String>,

    /// Evaluate it in CUDA
    #[arg(long, conflicts_with_all = ["modulus", "curve"])]
    cuda: bool,
    #[command(flatten)]
    scope: ScopeOptions,

    #[command(flatten)]
    destination: OutputOptions,
}

/// The state that lasts from one expression to the next.
struct CalcSession<'a> {
    destination: &'a OutputOptions,
    calculators: Vec<Calculator>,
    scope: Scope,
    /// What is to go to a file.
    kept: String,
}

impl CalcCommand {
    pub fn run(self, environment: &Environment) -> anyhow::Result<Exit> {
        let scope = self.scope.scope().map_err(anyhow::Error::msg)?;
        let formula = self
            .expression
            .as_ref()
            .map(|text| Formula::parse(text, &scope).map_err(|it| it.located("expression", text)));
        let formula = formula.transpose()?;
        self.destination.check(Topic::Calc)?;
        let calculators = environment
            .devices(Language::cuda_if(self.cuda))?
            .into_iter()
            .map(|device| Calculator::new(environment.pool.session(&device), &environment.build()));
        let mut session = CalcSession {
            destination: &self.destination,
            calculators: calculators.collect::<Result<_, _>>()?,
            scope,
            kept: String::new(),
        };
        let exit = match formula {
            Some(formula) => session.answer(&formula, "expression")?,
            None => session.answer_each_line()?,
        };
        if self.destination.output.is_some() && !session.kept.is_empty() {
            self.destination.write_text(Topic::Calc, &session.kept)?;
        }
        Ok(exit)
    }
}

impl CalcSession<'_> {
    /// A bad line does not stop the others.
    fn answer_each_line(&mut self) -> anyhow::Result<Exit> {
        let (mut exit, mut stdin) = (Exit::Success, io::stdin().lock());
        for number in 1.. {
            let mut bytes = Vec::new();
            if stdin.by_ref().take(MAX_LENGTH as u64 + 2).read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            let (line, origin) = (String::from_utf8_lossy(&bytes), format!("line {number}"));
            anyhow::ensure!(bytes.len() <= MAX_LENGTH + 1, "{origin} is over the limit of {MAX_LENGTH} bytes");
            let text = line.split('#').next().unwrap_or_default().trim_start_matches('\u{feff}').trim_end();
            exit = exit.max(match Formula::parse(text, &self.scope) {
                _ if text.is_empty() => Exit::Success,
                Ok(formula) => self.answer(&formula, &origin)?,
                Err(error) => Exit::reporting(error.located(&origin, text).into()),
            });
        }
        Ok(exit)
    }

    fn answer(&mut self, formula: &Formula, origin: &str) -> anyhow::Result<Exit> {
        let mut exit = Exit::Success;
        for calculator in &mut self.calculators {
            let calculation = match calculator.evaluate(formula) {
                Ok(calculation) => calculation,
                Err(CalcError::Operands(error)) => {
                    return Ok(Exit::reporting(error.located(origin, &formula.text).into()));
                }
                Err(error) => {
                    output::error(format!("{}: {error}", calculator.device_label()));
                    exit = exit.max(match error {
                        CalcError::Device(WorkerError::Unavailable(_)) => Exit::NoDevice,
                        CalcError::Device(WorkerError::Killed { .. }) => Exit::BadInput,
                        CalcError::Device(_) => Exit::Failed,
                        _ => Exit::BadInput,
                    });
                    continue;
                }
            };
            exit = exit.max(if calculation.agree == Some(false) { Exit::Failed } else { Exit::Success });
            self.scope.variables.insert("ans".into(), calculation.value.clone());
            let text = match self.destination.format {
                Format::Json => as_json(formula, &calculation, calculator),
                Format::Human => as_table(
                    formula,
                    &calculation,
                    calculator,
                    Painter::for_results(self.destination.output.as_deref()),
                ),
            };
            match self.destination.output {
                Some(_) => self.kept += &text,
                None => output::print(&text)?,
            }
        }
        Ok(exit)
    }
}

/// The object is on one line, since there is one for each expression and device.
fn as_json(formula: &Formula, calculation: &Calculation, calculator: &Calculator) -> String {
    let object = json!({
        "device": calculator.device_label(),
        "backend": calculator.backend(),
        "expression": formula.text,
        "type": calculation.value.ty,
        "value": calculation.value.decimal(),
        "bits": calculation.value.hex(),
        "reference_bits": calculation.reference.as_ref().ok().map(Value::hex),
        "agree": calculation.agree,
        "wrapped": calculation.wrapped,
        "carry": calculation.carry(),
        "notes": calculation.notes,
    });
    format!("{object}\n")
}

fn as_table(formula: &Formula, calculation: &Calculation, calculator: &Calculator, painter: Painter) -> String {
    let value = &calculation.value;
    let mut rows = value_rows(value);
    rows.extend(calculation.carry().map(|carry| ("carry", u8::from(carry).to_string())));
    let backend = if formula.root.descendants().iter().any(|node| !node.ty.is_native()) {
        format!(", back end {}", calculator.backend())
    } else {
        String::new()
    };
    rows.push(("device", printable_line(&format!("{}{backend}", calculator.device_label()))));
    rows.push((
        "host",
        match (calculation.agree, &calculation.reference) {
            (Some(true), _) => painter.paint(GOOD, "agrees"),
            (Some(false), Ok(reference)) => painter.paint(BAD, format!("DISAGREES: {reference}")),
            (Some(false), Err(_)) => painter.paint(BAD, "DISAGREES"),
            (None, _) => "has no answer: the result is undefined".into(),
        },
    ));
    let wrong_steps = calculation.steps.iter().filter(|step| step.is_wrong);
    rows.extend(wrong_steps.map(|step| ("wrong", printable_line(&formula.text[step.span.clone()]))));
    rows.extend(calculation.notes.iter().map(|note| ("note", note.clone())));
    let rows: Vec<_> = rows.into_iter().map(|(name, text)| vec![name.into(), text]).collect();
    format!(
        "{}\n{}",
        printable_line(&Vec::from_iter(formula.text.split_whitespace()).join(" ")),
        output::table(&rows, 2)
    )
}

fn value_rows(value: &Value) -> Vec<(&'static str, String)> {
    if value.ty.is_point() {
        return ["x", "y"].into_iter().zip(value.parts().iter().map(Value::hex)).collect();
    }
    let limbs = Vec::from_iter(value.limbs().iter().map(|limb| format!("{limb:08x}"))).join(" ");
    let digits = match value.ty.is_native() {
        true => ("binary", grouped(&value.binary(), 8)),
        false => ("limbs", limbs + "  (least first)"),
    };
    vec![("decimal", value.decimal()), ("hex", value.hex()), digits]
}
