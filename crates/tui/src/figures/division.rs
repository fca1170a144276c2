//! The identity `a = q * b + r`, worked out with each answer to a division or a remainder.

use clarith_core::value::Value;
use num_bigint::{BigInt, Sign};

use super::comparison::Comparison;
use super::number;
use crate::ui::Role::{Bad, Faint, Good, Plain};
use crate::ui::{Page, Role};

pub fn write(comparison: &Comparison, page: &mut Page) {
    let (Some(operation), [a, b]) = (comparison.operation, &comparison.operands[..]) else { return };
    let gives_quotient = match operation.name {
        "div" | "sdiv" => true,
        "mod" | "smod" => false,
        _ => return,
    };
    let signed = |value: Value| match operation.name.starts_with('s') && value.bits.bit(255) {
        true => value.number() - (BigInt::from(1) << 256),
        false => value.number(),
    };
    let (a, b) = (signed(a.value), signed(b.value));
    if b == BigInt::ZERO {
        return;
    }
    let indent = comparison.all().map(|it| it.label.len()).max().unwrap_or(0);
    page.heading("a = q * b + r");
    for answer in [&comparison.expected].into_iter().chain(comparison.wrong_answers()) {
        let given = signed(answer.value);
        let (q, r) = if gives_quotient { (given.clone(), &a - given * &b) } else { ((&a - &given) / &b, given) };
        let is_expected = answer.value == comparison.expected.value;
        let marked = if is_expected { Good } else { Bad };
        let [q_role, r_role]: [Role; 2] = if gives_quotient { [marked, Plain] } else { [Plain, marked] };
        let term = |it: &BigInt| if it.sign() == Sign::Minus { format!("({})", number(it)) } else { number(it) };
        let holds = a == &q * &b + &r;
        let margin = vec![Faint.of(format!("{:indent$} ", answer.label))];
        let row = vec![
            Plain.of(format!("{} {} ", number(&a), if holds { '=' } else { '≠' })),
            q_role.of(term(&q)),
            Plain.of(format!(" * {} + ", term(&b))),
            r_role.of(term(&r)),
        ];
        let flaw = match () {
            _ if !holds => "no whole q fits this r",
            _ if r.magnitude() >= b.magnitude() => "r is not smaller than b",
            _ if r != BigInt::ZERO && r.sign() != a.sign() => "r must have a's sign",
            _ => "",
        };
        page.hanging(margin, row);
        if !is_expected && !flaw.is_empty() {
            page.hanging(vec![Plain.repeated(" ", indent + 1)], vec![Bad.of(flaw)]);
        }
    }
}
