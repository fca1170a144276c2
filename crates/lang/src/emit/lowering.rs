//! A whole expression as one kernel, with a block for each step.

use clarith_arith::expr::{Node, Term};
use clarith_arith::{Name, Value};

use super::{Code, Passing, Variable};

/// The kernel takes its result's buffer, then one for each input.
pub struct Lowered {
    pub text: String,
    /// The expression's numbers, which come from memory so that no compiler can fold it away.
    pub inputs: Vec<Value>,
}

impl Lowered {
    /// `root` has no operands.
    pub fn new(root: &Node, name: &str) -> Self {
        let mut inputs = Vec::new();
        collect_constants(root, &mut inputs);
        let result = result_of(root, "");
        let mut parameters = vec![format!("global {} *out", result.element())];
        for (input, number) in inputs.iter().zip(1..) {
            parameters
                .push(format!("global const {} *in{number}", Variable::new("", input.ty, Passing::Whole).element()));
        }
        let mut code = Code::default();
        code.enable_floats(|ty| root.descendants().iter().any(|node| node.ty == ty));
        code.kernel(name, &parameters, |code| {
            let name = Lowering::default().value_of(root, code);
            Variable { name, ..result }.store(code, "out");
        });
        Self { text: code.finish(), inputs }
    }
}

fn result_of(node: &Node, name: &str) -> Variable {
    let own = node.operation().map_or(node.ty, |operation| operation.ty);
    Variable::new(name, node.ty, Passing::Whole.for_type(node.ty, own))
}

/// In the order in which they are written.
fn collect_constants(node: &Node, constants: &mut Vec<Value>) {
    match &node.uncast().term {
        Term::Constant(value) => constants.push(value.clone()),
        Term::Apply(_, arguments) => arguments.iter().for_each(|argument| collect_constants(argument, constants)),
        Term::Operand(_) | Term::Cast(_) | Term::Choice(_) => {}
    }
}

#[derive(Default)]
struct Lowering {
    inputs: usize,
    steps: usize,
}

impl Lowering {
    /// Writes the steps that the node needs, and returns an expression for its value.
    fn value_of(&mut self, node: &Node, code: &mut Code) -> String {
        let whole = |name: &dyn ToString, ty| Variable::new(name.to_string(), ty, Passing::Whole);
        match &node.term {
            Term::Constant(_) => {
                self.inputs += 1;
                whole(&"", node.ty).in_buffer(&format!("in{}", self.inputs))
            }
            Term::Operand(_) | Term::Choice(_) => unreachable!("only a formula with operands has these"),
            Term::Cast(inner) if node.ty.is_native() => format!("({}){}", node.ty, self.value_of(inner, code)),
            // Only a comparison's result is widened, and its -1 becomes all ones.
            Term::Cast(inner) => {
                let (ty, value) = (node.ty, self.value_of(inner, code));
                format!("clarith_{ty}_sub(clarith_{ty}_from_uint({value} + 1), clarith_{ty}_from_uint(1))")
            }
            Term::Apply(operation, arguments) => {
                let values = Vec::from_iter(arguments.iter().map(|argument| self.value_of(argument, code)));
                self.steps += 1;
                let step = result_of(node, &format!("step{}", self.steps));
                code.line(format!("{} {};", step.type_name(), step.name));
                code.block("", |code| {
                    for ((name, argument), value) in operation.operands.iter().zip(arguments).zip(&values) {
                        whole(name, argument.ty).declare(code, value);
                    }
                    if operation.reports_carry {
                        code.line("uint carry = 0;");
                    }
                    code.line(format!("{} r;", step.type_name()));
                    for (name, further) in Name::RESULTS[1..].iter().zip(operation.further()) {
                        code.line(format!("{} {name};", further.result_type()));
                    }
                    code.line(format!("{};", operation.typed_call().replace('#', "")));
                    step.assign(code, "r");
                });
                step.name
            }
        }
    }
}
