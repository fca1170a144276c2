//! A calculator's expression as a kernel, so that it can be saved as a case of a suite.

use clarith_arith::Value;
use clarith_arith::expr::{Node, Term};
use clarith_arith::programs::{Expr, ExprKind, Program, ValueType};

use super::function::{function, type_name};
use crate::Language;
use crate::code::SourceWriter;

/// The kernel takes its result's buffer, then one for each input.
pub struct CalculationKernel {
    pub text: String,
    /// The expression's numbers, which come from memory so that no compiler can fold the expression away.
    pub inputs: Vec<Value>,
}

impl CalculationKernel {
    /// `root` has no operands.
    pub fn new(root: &Node, name: &str) -> Self {
        let mut inputs = Vec::new();
        let expr = with_inputs(root, &mut inputs);
        let program = Program { inputs: inputs.iter().map(|input| ValueType::scalar(input.ty)).collect(), root: expr };

        let mut code = SourceWriter::default();
        code.enable_floats(|ty| root.descendants().iter().any(|node| node.ty == ty));
        code.verbatim(function(&program, &format!("{name}_value"), Language::OpenCl));
        let input = |(ty, number): (&ValueType, usize)| format!("global const {} *in{number}", type_name(*ty, None));
        let result = format!("global {} *out", type_name(program.root.value_type, root.operation()));
        let parameters = Vec::from_iter([result].into_iter().chain(program.inputs.iter().zip(1..).map(input)));
        let arguments = Vec::from_iter((1..=inputs.len()).map(|number| format!("in{number}[clarith_i]")));
        code.kernel(name, &parameters, |code| {
            code.line(format!("out[clarith_i] = {name}_value({});", arguments.join(", ")));
        });
        Self { text: code.finish(), inputs }
    }
}

/// The same expression as a program, in which each constant is a new input.
fn with_inputs(node: &Node, inputs: &mut Vec<Value>) -> Expr {
    let value_type = ValueType::scalar(node.ty);
    match &node.term {
        Term::Constant(value) => {
            inputs.push(value.clone());
            Expr::leaf(value_type, ExprKind::Input(inputs.len() - 1))
        }
        Term::Cast(inner) => Expr { value_type, kind: ExprKind::Cast, children: vec![with_inputs(inner, inputs)] },
        Term::Apply(operation, arguments) => {
            let children = arguments.iter().map(|argument| with_inputs(argument, inputs)).collect();
            Expr { value_type, kind: ExprKind::Apply(*operation), children }
        }
        Term::Operand(_) | Term::Choice(_) | Term::Call(..) => unreachable!("only a formula with operands has these"),
    }
}
