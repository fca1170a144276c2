//! One expression's answers, from the host and from each device that was asked.

use clarith_arith::constants::{constant_name, constants_fitting};
use clarith_arith::expr::Formula;
use clarith_arith::{Type, Value};
use clarith_tests::calc::{self, CalcError, Calculation, Step};
use clarith_text::SourceError;

use crate::device_name::device_name;
use crate::figures::comparison::{Comparison, LabelledValue, brief, decimal};
use crate::figures::values;
use crate::message::{CalcTarget, NoAnswer};
use crate::model::Model;
use crate::ui::Role::{Accent, Bad, Faint, Good, Key, Plain, Strong, Warning};
use crate::ui::{Page, shortened};

const MAX_STEPS: usize = 100;

/// The host has no answer where the result is undefined, as for a zero divisor. The devices are still asked.
type HostAnswer = Result<Calculation, String>;

pub struct Answer {
    pub formula: Formula,
    host: HostAnswer,
    /// `None` until devices are asked.
    request_id: Option<u64>,
    replies: Vec<Reply>,
}

struct Reply {
    target: CalcTarget,
    /// `None` while it is awaited.
    outcome: Option<Result<Calculation, NoAnswer>>,
}

impl Reply {
    fn calculation(&self) -> Option<&Calculation> {
        self.outcome.as_ref()?.as_ref().ok()
    }
}

impl Answer {
    pub fn on_host(formula: Formula) -> Result<Self, SourceError> {
        let host = match calc::on_host(&formula) {
            Err(CalcError::Operands(error)) if formula.operations().any(|(it, _)| !it.ty.is_native()) => {
                return Err(error);
            }
            host => host.map_err(|error| error.to_string()),
        };
        Ok(Self { formula, host, request_id: None, replies: Vec::new() })
    }

    pub fn value(&self) -> Option<Value> {
        self.host.as_ref().ok().map(|host| host.value.clone())
    }

    pub fn is_asked_of(&self, targets: &[CalcTarget]) -> bool {
        self.request_id.is_some() && self.replies.iter().map(|reply| &reply.target).eq(targets)
    }

    pub fn ask(&mut self, request_id: u64, targets: &[CalcTarget]) {
        self.request_id = Some(request_id);
        self.replies = targets.iter().map(|target| Reply { target: target.clone(), outcome: None }).collect();
    }

    pub fn set_reply(&mut self, request_id: u64, target: &CalcTarget, outcome: &Result<Calculation, NoAnswer>) {
        if let Some(reply) =
            self.replies.iter_mut().find(|reply| reply.target == *target && self.request_id == Some(request_id))
        {
            reply.outcome = Some(outcome.clone());
        }
    }

    fn label(&self, index: usize) -> String {
        if self.replies.len() == 1 { "dev".into() } else { format!("dev{}", index + 1) }
    }

    /// Returns the pane's title.
    pub fn write(&self, model: &Model, page: &mut Page) -> String {
        match &self.host {
            Ok(host) => write_value(host, page),
            Err(why) => page.text(Warning, &format!("Undefined: {why}.")),
        }
        self.replies.iter().enumerate().for_each(|(index, reply)| self.write_verdict(index, reply, page));
        if self.replies.is_empty() {
            write_host_only(model, page);
        }
        let first_wrong = self.first_wrong_step();
        let write_analysis =
            |page: &mut Page| self.host.iter().for_each(|host| self.write_analysis(host, first_wrong, page));
        if first_wrong.is_some() {
            write_analysis(page);
            page.gap();
            self.write_notes(page);
        } else {
            self.write_notes(page);
            write_analysis(page);
        }
        self.formula.text.trim().into()
    }

    fn first_wrong_step(&self) -> Option<usize> {
        self.replies.iter().filter_map(|reply| reply.calculation()?.steps.iter().position(|step| step.is_wrong)).min()
    }

    fn write_notes(&self, page: &mut Page) {
        let calculations = || self.host.iter().chain(self.replies.iter().filter_map(Reply::calculation));
        let mut notes: Vec<&String> = Vec::new();
        for note in calculations().flat_map(|calculation| &calculation.notes) {
            if !notes.contains(&note) {
                page.warning(note);
                notes.push(note);
            }
        }
    }

    fn write_verdict(&self, index: usize, reply: &Reply, page: &mut Page) {
        let (label, CalcTarget { device, build }) = (self.label(index), &reply.target);
        let verdict = match &reply.outcome {
            None => Accent.of(format!("○ {label} is working")),
            Some(Err(NoAnswer::Unsupported(_))) => Faint.of(format!("– {label} was not asked")),
            Some(Err(_)) => Bad.of(format!("✗ {label} failed")),
            Some(Ok(it)) if it.steps.is_empty() => Faint.of(format!("– {label} has nothing to compute")),
            Some(Ok(Calculation { agree: Some(true), .. })) => Good.of(format!("✓ {label} agrees")),
            Some(Ok(Calculation { agree: Some(false), .. })) => Bad.of(format!("✗ {label} DISAGREES")),
            Some(Ok(it)) => Warning.of(format!("! {label} gave {}", brief(&it.value))),
        };
        let uses_library = self.formula.operations().any(|(operation, _)| operation.is_in_library);
        let backend = uses_library.then(|| Plain.of(format!(" · {}", build.backend)));
        page.line_ending_in(
            [verdict].into_iter().chain(backend).collect(),
            Faint.of(format!(" · {}", device_name(device))),
        );
        match &reply.outcome {
            Some(Err(NoAnswer::Unsupported(why))) => page.hanging(vec![Plain.of("  ")], vec![Faint.of(why)]),
            Some(Err(NoAnswer::Failed(problem))) => {
                page.listing(problem, |_| vec![Plain.of("  ")], |line| vec![Bad.of(line)])
            }
            // The table below shows a lone step's value, but not its carry.
            Some(Ok(it))
                if it.agree == Some(false) && (it.steps.len() > 1 || Some(&it.value) == self.value().as_ref()) =>
            {
                let carry = it.carry().map_or_else(String::new, |carry| format!(", carry {}", u8::from(carry)));
                page.hanging(vec![Plain.of("  ")], vec![Bad.of(format!("{}{carry}", brief(&it.value)))]);
            }
            _ => {}
        }
    }

    /// Writes in full the first step that any device got wrong, or else the last step, and then lists all the steps.
    fn write_analysis(&self, host: &Calculation, first_wrong: Option<usize>, page: &mut Page) {
        let at = first_wrong.unwrap_or(host.steps.len().saturating_sub(1));
        let step = host.steps.get(at);
        let answer = |(index, reply): (usize, &Reply)| {
            Some(LabelledValue::new(self.label(index), reply.calculation()?.steps.get(at)?.actual.clone()?.value))
        };
        let operands = |step: &Step| {
            Vec::from_iter(
                step.operation
                    .operands
                    .iter()
                    .zip(&step.operands)
                    .map(|(name, it)| LabelledValue::new(name.to_string(), it.clone())),
            )
        };
        let comparison = Comparison {
            limb_bits: 32,
            points: Vec::new(),
            operation: step.map(|step| step.operation),
            operands: step.map(operands).unwrap_or_default(),
            expected: LabelledValue::new(
                "host",
                step.and_then(|step| step.expected.clone().ok()).map_or(host.value.clone(), |it| it.value),
            ),
            answers: self.replies.iter().enumerate().filter_map(answer).collect(),
        };
        match (step, first_wrong) {
            (Some(step), Some(_)) => page.heading(&format!("{}, the first wrong step", step.operation.usage())),
            (Some(step), None) => page.heading(&step.operation.usage()),
            (None, _) => page.gap(),
        }
        values::write(&comparison, page);
        values::write_analysis(&comparison, page);
        if host.steps.len() > 1 {
            page.heading("Steps");
            for step in host.steps.iter().take(MAX_STEPS) {
                let value = step.expected.as_ref().map_or_else(ToString::to_string, |answer| brief(&answer.value));
                let text = self.formula.text.get(step.span.clone()).unwrap_or_default();
                page.line(
                    [shortened(&[Plain.of(text)], page.width / 2), vec![Faint.of(" = "), Plain.of(value)]].concat(),
                );
            }
            page.text(Faint, if host.steps.len() > MAX_STEPS { "…" } else { "" });
        }
    }
}

fn write_value(host: &Calculation, page: &mut Page) {
    let value = &host.value;
    if value.ty.is_point() {
        let row =
            |(name, coordinate): (&str, Value)| page.hanging(vec![Faint.of(name)], vec![Strong.of(brief(&coordinate))]);
        return ["x = ", "y = "].into_iter().zip(value.parts()).for_each(row);
    }
    let forms = if !value.ty.is_native() { [brief(value), decimal(value)] } else { [decimal(value), value.hex()] };
    let mut row = vec![Strong.of(&forms[0])];
    row.extend(constant_name(value.bits()).filter(|_| !value.ty.is_native()).map(|name| Faint.of(format!("  {name}"))));
    page.hanging(vec![Faint.of("= ")], row);
    let other = if forms[0] == forms[1] { format!("{:#x}", value.word()) } else { forms[1].clone() };
    let carry =
        host.carry().map(|carry| if carry { Warning } else { Faint }.of(format!("  carry {}", u8::from(carry))));
    page.hanging(vec![Faint.of("= ")], [Plain.of(other)].into_iter().chain(carry).collect());
}

fn write_host_only(model: &Model, page: &mut Page) {
    if let Some(why) =
        model.devices.require_chosen().err().filter(|_| model.devices.chosen_in_every_language().is_empty())
    {
        page.hanging(
            vec![Warning.of("! ")],
            vec![Warning.of("Host only. "), Plain.of(why.replace("Press 1", "Press Esc and 1"))],
        );
    }
}

/// Returns the pane's title.
pub fn write_welcome(model: &Model, page: &mut Page) -> String {
    write_host_only(model, page);
    page.text(Plain, "Each chosen device computes what you type, and the host checks it.");
    page.gap();
    let examples = [
        ("2^255 - 19", "+ - * / % << >> & | ~ as in C; ^ is power"),
        ("invmod(3, secp256k1.p)", "Tab completes functions and constants"),
        ("x = 0xffff_ffff << 128", "Enter keeps x, and the last answer as ans"),
        ("mulmod", "Ctrl-X gives it hard operands"),
        ("-128 % 3", "Ctrl-T changes the type, here to char"),
        ("to_e4m3(300)", "At float, the code of a small float"),
        ("5 * G - G", "Ctrl-G takes a curve, a field or another width"),
    ];
    for (example, remark) in examples {
        page.hanging(vec![Key.of(format!("{example:24} "))], vec![Faint.of(remark)]);
    }
    page.heading("Constants");
    page.text(Plain, &Vec::from_iter(constants_fitting(Type::U256).map(|(name, _)| *name)).join(", "));
    "Answer".into()
}
