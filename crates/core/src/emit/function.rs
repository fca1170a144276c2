//! A random program as a function that a person might have written.

use clarith_arith::ops::{Family, Notation, Operation};
use clarith_arith::programs::{Expr, Form, Handing, Program};

use super::Code;
use super::phrase::Phrase;

/// The variable that counts a loop's turns.
const TURN: &str = "i";

/// The structures and functions that it needs come before it, and their names start with its own.
pub fn function(program: &Program, name: &str) -> String {
    let mut unit = Unit { name, definitions: String::new(), helpers: 0 };
    let inputs = program.inputs.iter().enumerate().map(|(number, &sort)| Expr::leaf(sort, Form::Input(number)));
    let main = unit.function("", name, &Vec::from_iter(inputs), &program.root, "");
    unit.definitions + &main
}

pub fn function_in_one_line(program: &Program) -> String {
    Vec::from_iter(function(program, "f").lines().map(str::trim)).join(" ")
}

/// A program's functions and structures.
struct Unit<'a> {
    name: &'a str,
    definitions: String,
    helpers: usize,
}

impl Unit<'_> {
    fn helper_name(&mut self) -> String {
        self.helpers += 1;
        format!("{}_{}", self.name, self.helpers)
    }

    /// `carried` is the name of what a loop around the function carries.
    fn function(&mut self, attribute: &str, name: &str, variables: &[Expr], result: &Expr, carried: &str) -> String {
        let mut body =
            Body { unit: self, shared: shared_nodes(result), named: Vec::new(), locals: 0, carried: carried.into() };
        let parameters = Vec::from_iter(variables.iter().map(|it| format!("{} {}", it.sort, body.variable(it))));
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let mut code = Code::default();
        code.block(format!("{attribute}{} {name}({parameters})", result.sort), |code| {
            let result = body.converted(result, code);
            code.line(format!("return {result};"));
        });
        code.finish()
    }
}

/// Those that are worth a name, since they are used more than once.
fn shared_nodes(root: &Expr) -> Vec<&Expr> {
    let (mut seen, mut shared, mut pending) = (Vec::new(), Vec::new(), vec![root.uncast()]);
    while let Some(node) = pending.pop() {
        if !seen.contains(&node) {
            seen.push(node);
            pending.extend(node.parts.iter().map(Expr::uncast));
        } else if !node.parts.is_empty() {
            shared.push(node);
        }
    }
    shared
}

struct Body<'a, 'u> {
    unit: &'a mut Unit<'u>,
    shared: Vec<&'a Expr>,
    /// The shared nodes whose variables are in scope.
    named: Vec<(&'a Expr, Phrase)>,
    locals: usize,
    carried: String,
}

impl<'a> Body<'a, '_> {
    fn local(&mut self, letter: char) -> String {
        self.locals += 1;
        format!("{letter}{}", self.locals)
    }

    fn variable(&self, node: &Expr) -> String {
        match node.form {
            Form::Input(number) => Program::input_name(number),
            Form::Carried => self.carried.clone(),
            _ => TURN.into(),
        }
    }

    /// With the node's own type, as a built-in's argument must have.
    fn exact(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        self.value(node, code).cast(node.sort.ty)
    }

    /// For a place where C converts a scalar to the node's type by itself.
    fn converted(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        let is_implied = node.form == Form::Cast && !node.sort.is_vector();
        self.value(if is_implied { &node.parts[0] } else { node }, code)
    }

    fn all_converted(&mut self, nodes: &'a [Expr], code: &mut Code) -> Vec<Phrase> {
        nodes.iter().map(|node| self.converted(node, code)).collect()
    }

    /// Writes any statements that the node needs, and returns an expression for it.
    fn value(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        if let Some((_, name)) = self.named.iter().find(|(named, _)| *named == node) {
            return name.clone();
        }
        let phrase = self.spell(node, code);
        if !self.shared.contains(&node) {
            return phrase;
        }
        let name = Phrase::whole(self.local('t'), node.sort);
        code.line(format!("{} {name} = {phrase};", node.sort));
        self.named.push((node, name.clone()));
        name
    }

    fn spell(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        let Expr { sort, form, parts } = node;
        match form {
            Form::Input(_) | Form::Carried | Form::Turn => Phrase::whole(self.variable(node), *sort),
            Form::Literal(number) if sort.is_vector() => Phrase::vector(&[Phrase::literal(*number, sort.ty)], *sort),
            Form::Literal(number) => Phrase::literal(*number, sort.ty),
            Form::WorkItem(query) => Phrase::size(format!("{query}(0)")),
            Form::Cast => self.value(&parts[0], code).cast(sort.ty),
            Form::Apply(operation) => self.application(*operation, node, code),
            Form::Choice => self.choice(node, code),
            Form::Branch => self.branch(node, code),
            Form::Vector => Phrase::vector(&self.all_converted(parts, code), *sort),
            Form::Swizzle(lanes) => self.value(&parts[0], code).swizzled(lanes),
            Form::Loop => self.repetition(node, code),
            Form::Array => self.array(node, code),
            &Form::Struct { handing, written, read } => {
                let variable = self.structure(parts, handing, written, code);
                Phrase::whole(format!("{variable}.m{read}"), *sort)
            }
            Form::Function { may_inline } => self.call(&parts[0], *may_inline),
        }
    }

    fn application(&mut self, operation: Operation, node: &'a Expr, code: &mut Code) -> Phrase {
        let Expr { sort, parts, .. } = node;
        let name = match operation.notation {
            Notation::Prefix(symbol) => {
                return Phrase::prefix(symbol, &self.converted(&parts[0], code).promoting_to(operation.ty), *sort);
            }
            Notation::Infix(symbol) => {
                let [left, right] = [0, 1].map(|at| self.converted(&parts[at], code));
                // Only the low bits of a count matter, whatever its type.
                let pair = match operation.family {
                    Family::Shift => [left.promoting_to(operation.ty), right],
                    _ => Phrase::converting_to([left, right], operation.ty),
                };
                return Phrase::infix(symbol, &pair, *sort);
            }
            Notation::SaturatingConversion => format!("convert_{sort}_sat"),
            Notation::Function | Notation::Increment => operation.name.into(),
        };
        Phrase::call(name, &Vec::from_iter(parts.iter().map(|part| self.exact(part, code))), *sort)
    }

    fn choice(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        let condition = self.value(&node.parts[0], code);
        let arms = match node.sort.ty == node.sort.ty.promoted() {
            true => Phrase::converting_to([1, 2].map(|at| self.converted(&node.parts[at], code)), node.sort.ty),
            false => [1, 2].map(|at| self.value(&node.parts[at], code)),
        };
        Phrase::conditional(&condition, &arms)
    }

    /// A block that sets `variable`. What is named inside it is forgotten after it.
    fn assigning_block(&mut self, opening: String, variable: &str, value: &'a Expr, code: &mut Code) {
        let in_scope = self.named.len();
        code.block(opening, |code| {
            let value = self.converted(value, code);
            code.line(format!("{variable} = {value};"));
        });
        self.named.truncate(in_scope);
    }

    fn branch(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        let (condition, variable) = (self.value(&node.parts[0], code), self.local('x'));
        code.line(format!("{} {variable};", node.sort));
        self.assigning_block(format!("if ({condition})"), &variable, &node.parts[1], code);
        self.assigning_block("else".into(), &variable, &node.parts[2], code);
        Phrase::whole(variable, node.sort)
    }

    fn repetition(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        let (turns, start) = (self.value(&node.parts[0], code).operand(), self.converted(&node.parts[1], code));
        let variable = self.local('y');
        code.line(format!("{} {variable} = {start};", node.sort));
        self.carried.clone_from(&variable);
        self.assigning_block(
            format!("for (uint {TURN} = 0; {TURN} < {turns}; {TURN}++)"),
            &variable,
            &node.parts[2],
            code,
        );
        Phrase::whole(variable, node.sort)
    }

    fn array(&mut self, node: &'a Expr, code: &mut Code) -> Phrase {
        let elements = self.all_converted(&node.parts[3..], code);
        let [written, read] = [0, 2].map(|at| self.value(&node.parts[at], code));
        let (value, array) = (self.converted(&node.parts[1], code), self.local('v'));
        code.line(format!("{} {array}[{}] = {{{}}};", node.sort, elements.len(), Phrase::list(&elements)));
        code.line(format!("{array}[{written}] = {value};"));
        Phrase::whole(format!("{array}[{read}]"), node.sort)
    }

    /// Returns the name of the variable, once its field has been written.
    fn structure(&mut self, parts: &'a [Expr], handing: Handing, written: usize, code: &mut Code) -> String {
        let (fields, value) = (self.all_converted(&parts[1..], code), self.converted(&parts[0], code));
        let (name, variable) = (self.unit.helper_name(), self.local('s'));
        let members = String::from_iter(parts[1..].iter().enumerate().map(|(at, it)| format!("{} m{at}; ", it.sort)));
        self.unit.definitions += &format!("struct {name} {{ {members}}};\n");
        code.line(format!("struct {name} {variable} = {{{}}};", Phrase::list(&fields)));

        let (new, set) = (parts[0].sort, format!("{name}_set"));
        let (definition, statement) = match handing {
            Handing::InPlace => (String::new(), format!("{variable}.m{written} = {value};")),
            Handing::ByValue => (
                format!("void {set}(struct {name} s, {new} x) {{ s.m{written} = x; }}\n"),
                format!("{set}({variable}, {value});"),
            ),
            Handing::ByPointer => (
                format!("void {set}(struct {name} *s, {new} x) {{ s->m{written} = x; }}\n"),
                format!("{set}(&{variable}, {value});"),
            ),
            Handing::Returned => (
                format!("struct {name} {set}(struct {name} s, {new} x) {{ s.m{written} = x; return s; }}\n"),
                format!("{variable} = {set}({variable}, {value});"),
            ),
        };
        self.unit.definitions += &definition;
        code.line(statement);
        variable
    }

    fn call(&mut self, body: &Expr, may_inline: bool) -> Phrase {
        let (name, variables) = (self.unit.helper_name(), Vec::from_iter(body.variables().into_iter().cloned()));
        let attribute = if may_inline { "" } else { "__attribute__((noinline)) " };
        let definition = self.unit.function(attribute, &name, &variables, body, &self.carried);
        self.unit.definitions += &definition;
        let arguments = variables.iter().map(|variable| Phrase::whole(self.variable(variable), variable.sort));
        Phrase::call(name, &Vec::from_iter(arguments), body.sort)
    }
}
