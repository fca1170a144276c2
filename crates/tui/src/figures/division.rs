//! The identity `a = q * b + r`, worked out with each answer to a division or a remainder.

use clarith_arith::number::{UnsignedAbs, signed};
use clarith_arith::ops::Family;
use clarith_arith::{IBig, Value};

use super::comparison::Comparison;
use super::number;
use crate::ui::Role::{Bad, Faint, Good, Plain};
use crate::ui::{Page, Role};

pub fn write(comparison: &Comparison, page: &mut Page) {
    let (Some(operation), [a, b]) = (comparison.operation, &comparison.operands[..]) else { return };
    let (Family::Quotient { twos_complement } | Family::Remainder { twos_complement }) = operation.family else {
        return;
    };
    let gives_quotient = matches!(operation.family, Family::Quotient { .. });
    let number_of =
        |value: &Value| if twos_complement { signed(value.number(), value.ty.bits()) } else { value.number() };
    let (a, b) = (number_of(&a.value), number_of(&b.value));
    if b == IBig::ZERO {
        return;
    }
    let indent = comparison.all().map(|it| it.label.len()).max().unwrap_or(0);
    page.heading("a = q * b + r");
    for answer in [&comparison.expected].into_iter().chain(comparison.wrong_answers()) {
        let given = number_of(&answer.value);
        let (q, r) = if gives_quotient { (given.clone(), &a - given * &b) } else { ((&a - &given) / &b, given) };
        let is_expected = answer.value == comparison.expected.value;
        let marked = if is_expected { Good } else { Bad };
        let [q_role, r_role]: [Role; 2] = if gives_quotient { [marked, Plain] } else { [Plain, marked] };
        let term = |it: &IBig| if *it < IBig::ZERO { format!("({})", number(it)) } else { number(it) };
        let holds = a == &q * &b + &r;
        let margin = vec![Faint.of(format!("{:indent$} ", answer.label))];
        let row = vec![
            Plain.of(format!("{} {} ", number(&a), if holds { '=' } else { '≠' })),
            q_role.of(term(&q)),
            Plain.of(format!(" * {} + ", term(&b))),
            r_role.of(term(&r)),
        ];
        let problem = match () {
            _ if !holds => "no whole q fits this r",
            _ if (&r).unsigned_abs() >= (&b).unsigned_abs() => "r is not smaller than b",
            _ if r != IBig::ZERO && r.sign() != a.sign() => "r must have a's sign",
            _ => "",
        };
        page.hanging(margin, row);
        if !is_expected && !problem.is_empty() {
            page.hanging(vec![Plain.repeated(" ", indent + 1)], vec![Bad.of(problem)]);
        }
    }
}
