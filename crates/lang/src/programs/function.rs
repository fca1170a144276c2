//! The printer of expressions: a program becomes a function that a person might have written.
//!
//! It prints the fuzzer's random programs and the calculator's saved cases. A node that is used twice gets a variable,
//! and casts are left out wherever C would make them by itself.

use clarith_arith::ops::{Family, Notation, Operation};
use clarith_arith::programs::{Expr, ExprKind, Program, StructPassing, ValueType, WarpFunction, WorkItemFunction};
use clarith_arith::{Name, Type};

use super::expression::CExpr;
use super::helpers::{cuda_function, helper_name};
use crate::Language;
use crate::code::SourceWriter;
use crate::opencl::operations;
use crate::passing::Passing;
use crate::variable::Variable;

/// The variable that counts a loop's turns.
const TURN: &str = "i";
const DEVICE: &str = "__device__ ";

/// The structures and helper functions that the function needs come before it, and their names start with `name`.
/// It may also need the [`preamble`](super::helpers::preamble).
pub fn function(program: &Program, name: &str, language: Language) -> String {
    let mut unit = TranslationUnit { name, language, definitions: String::new(), helpers: 0 };
    let inputs =
        program.inputs.iter().enumerate().map(|(number, &value_type)| Expr::leaf(value_type, ExprKind::Input(number)));
    let main = unit.function("", name, &Vec::from_iter(inputs), &program.root, "");
    match language {
        Language::OpenCl => unit.definitions + &main,
        // On some hosts, C++'s plain `char` has no sign.
        Language::Cuda => (unit.definitions + &main).replace("char", "signed char").replace("usigned char", "uchar"),
    }
}

pub fn function_in_one_line(program: &Program, language: Language) -> String {
    Vec::from_iter(function(program, "f", language).lines().map(str::trim)).join(" ").replace(DEVICE, "")
}

/// The name of a type in a declaration. An `operation` whose result is twice as wide as its operands gives two halves.
pub(super) fn type_name(value_type: ValueType, operation: Option<Operation>) -> String {
    let passing = Passing::Whole.for_type(value_type.ty, operation.map_or(value_type.ty, |it| it.ty));
    Variable { width: value_type.width, ..Variable::new("", value_type.ty, passing) }.type_name()
}

fn node_type_name(node: &Expr) -> String {
    type_name(node.value_type, if let ExprKind::Apply(operation) = node.kind { Some(operation) } else { None })
}

/// Whether the operation can stand inside a larger expression. The others get a function each: their calls may be
/// several statements, a compiler may fuse two steps on floats, and a promoted result must be narrowed again.
fn is_inline(operation: Operation, result: ValueType) -> bool {
    let is_promoted = operation.is_promoted() && !result.is_vector();
    let is_statement = operation.notation == Notation::Increment || operation.is_in_library;
    operation.function().is_none() && !is_promoted && !is_statement
}

fn in_cuda(function: WorkItemFunction) -> &'static str {
    match function {
        WorkItemFunction::GlobalId => "(blockIdx.x * blockDim.x + threadIdx.x)",
        WorkItemFunction::LocalId => "threadIdx.x",
        WorkItemFunction::GroupId => "blockIdx.x",
        WorkItemFunction::LocalSize => "blockDim.x",
    }
}

fn across_warp(function: WarpFunction, value: CExpr) -> CExpr {
    let truth = format!("{} != 0", value.operand());
    let (name, arguments) = match function {
        WarpFunction::ShuffleXor(bits) => ("shfl_xor", format!("{value}, {bits}")),
        WarpFunction::ShuffleDown(distance) => ("shfl_down", format!("{value}, {distance}")),
        WarpFunction::Broadcast(lane) => ("shfl", format!("{value}, {lane}")),
        WarpFunction::Ballot => ("ballot", truth),
        WarpFunction::Any => ("any", truth),
        WarpFunction::All => ("all", truth),
    };
    let call = format!("__{name}_sync(~0u, {arguments})");
    match function {
        // These promise only a number that is not zero.
        WarpFunction::Any | WarpFunction::All => CExpr::whole(format!("({call} != 0)"), ValueType::scalar(Type::Int)),
        _ => CExpr::whole(call, ValueType::UINT),
    }
}

/// A program's functions and structures.
struct TranslationUnit<'a> {
    name: &'a str,
    language: Language,
    definitions: String,
    helpers: usize,
}

impl TranslationUnit<'_> {
    /// What comes before a function's type.
    fn qualifier(&self) -> &'static str {
        if self.language == Language::Cuda { DEVICE } else { "" }
    }

    fn helper_name(&mut self) -> String {
        self.helpers += 1;
        format!("{}_{}", self.name, self.helpers)
    }

    /// Defines a function that carries out one operation on scalars, and returns its name.
    fn operation_function(&mut self, operation: Operation, arguments: &[Expr]) -> String {
        let (name, mut code) = (self.helper_name(), SourceWriter::default());
        let result = type_name(ValueType::scalar(operation.result_type()), Some(operation));
        let parameter = |(name, argument): (&Name, &Expr)| format!("{} {name}", node_type_name(argument));
        let parameters = Vec::from_iter(operation.operands.iter().zip(arguments).map(parameter));
        code.block(format!("{result} {name}({})", parameters.join(", ")), |code| {
            if operation.reports_carry {
                code.line("uint carry = 0;");
            }
            code.line(format!("{result} r;"));
            for (name, further) in Name::RESULTS[1..].iter().zip(operation.further()) {
                code.line(format!("{} {name};", further.result_type()));
            }
            code.line(format!("{};", crate::code::at_width(&operations::call(operation), 1)));
            code.line("return r;");
        });
        self.definitions += &code.finish();
        name
    }

    /// `accumulator` is the variable of a loop around the function.
    fn function(
        &mut self,
        attribute: &str,
        name: &str,
        variables: &[Expr],
        result: &Expr,
        accumulator: &str,
    ) -> String {
        let qualifier = self.qualifier();
        let mut body = FunctionBody {
            unit: self,
            shared: shared_nodes(result),
            named: Vec::new(),
            locals: 0,
            accumulator: accumulator.into(),
        };
        let parameters = Vec::from_iter(
            variables.iter().map(|it| format!("{} {}", type_name(it.value_type, None), body.variable(it))),
        );
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let mut code = SourceWriter::default();
        code.block(format!("{qualifier}{attribute}{} {name}({parameters})", node_type_name(result)), |code| {
            let result = body.converted(result, code);
            code.line(format!("return {result};"));
        });
        code.finish()
    }
}

/// The nodes that are worth a variable, since they are used more than once.
fn shared_nodes(root: &Expr) -> Vec<&Expr> {
    let (mut seen, mut shared, mut pending) = (Vec::new(), Vec::new(), vec![root.without_casts()]);
    while let Some(node) = pending.pop() {
        if !seen.contains(&node) {
            seen.push(node);
            pending.extend(node.children.iter().map(Expr::without_casts));
        } else if !node.children.is_empty() {
            shared.push(node);
        }
    }
    shared
}

struct FunctionBody<'a, 'u> {
    unit: &'a mut TranslationUnit<'u>,
    shared: Vec<&'a Expr>,
    /// The shared nodes whose variables are in scope.
    named: Vec<(&'a Expr, CExpr)>,
    locals: usize,
    accumulator: String,
}

impl<'a> FunctionBody<'a, '_> {
    fn local(&mut self, letter: char) -> String {
        self.locals += 1;
        format!("{letter}{}", self.locals)
    }

    fn variable(&self, node: &Expr) -> String {
        match node.kind {
            ExprKind::Input(number) => Program::input_name(number),
            ExprKind::Accumulator => self.accumulator.clone(),
            _ => TURN.into(),
        }
    }

    /// With the node's own type, as a built-in's argument must have.
    fn exact(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        self.value(node, code).cast(node.value_type.ty)
    }

    /// For a place where C converts a scalar to the node's type by itself.
    fn converted(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let is_implied = node.kind == ExprKind::Cast && !node.value_type.is_vector();
        self.value(if is_implied { &node.children[0] } else { node }, code)
    }

    fn all_converted(&mut self, nodes: &'a [Expr], code: &mut SourceWriter) -> Vec<CExpr> {
        // C++ does not narrow a value inside braces.
        let converted = if self.unit.language == Language::Cuda { Self::exact } else { Self::converted };
        nodes.iter().map(|node| converted(self, node, code)).collect()
    }

    /// Writes any statements that the node needs, and returns an expression for it.
    fn value(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        if let Some((_, name)) = self.named.iter().find(|(named, _)| *named == node) {
            return name.clone();
        }
        let expression = self.spell(node, code);
        if !self.shared.contains(&node) {
            return expression;
        }
        let name = CExpr::whole(self.local('t'), node.value_type);
        code.line(format!("{} {name} = {expression};", node.value_type));
        self.named.push((node, name.clone()));
        name
    }

    fn spell(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let Expr { value_type, kind, children } = node;
        match kind {
            ExprKind::Input(_) | ExprKind::Accumulator | ExprKind::LoopCounter => {
                CExpr::whole(self.variable(node), *value_type)
            }
            ExprKind::Literal(number) if value_type.is_vector() => {
                CExpr::vector(&[CExpr::literal(*number, value_type.ty)], *value_type)
            }
            ExprKind::Literal(number) => CExpr::literal(*number, value_type.ty),
            ExprKind::WorkItem(query) if self.unit.language == Language::Cuda => {
                CExpr::whole(in_cuda(*query), *value_type)
            }
            ExprKind::Warp(function) => across_warp(*function, self.exact(&children[0], code)),
            ExprKind::WorkItem(query) => CExpr::size(format!("{query}(0)")),
            // Only a comparison's result is widened to a big integer, and its -1 becomes all ones.
            ExprKind::Cast if !value_type.ty.is_native() => {
                let (ty, value) = (value_type.ty, self.value(&children[0], code));
                let text = format!("clarith_{ty}_sub(clarith_{ty}_from_uint({value} + 1), clarith_{ty}_from_uint(1))");
                CExpr::whole(text, *value_type)
            }
            ExprKind::Cast => self.value(&children[0], code).cast(value_type.ty),
            ExprKind::Apply(operation) => self.application(*operation, node, code),
            ExprKind::Choice => self.choice(node, code),
            ExprKind::Branch => self.branch(node, code),
            ExprKind::Vector => CExpr::vector(&self.all_converted(children, code), *value_type),
            ExprKind::Swizzle(lanes) => self.value(&children[0], code).swizzled(lanes),
            ExprKind::Loop => self.repetition(node, code),
            ExprKind::Array => self.array(node, code),
            &ExprKind::Struct { passing, written, read } => {
                let variable = self.structure(children, passing, written, code);
                CExpr::whole(format!("{variable}.m{read}"), *value_type)
            }
            ExprKind::Function { may_inline } => self.call(&children[0], *may_inline),
        }
    }

    fn application(&mut self, operation: Operation, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let Expr { value_type, children, .. } = node;
        let name = match operation.notation {
            _ if !is_inline(operation, *value_type) => self.unit.operation_function(operation, children),
            Notation::Prefix(symbol) => {
                return CExpr::prefix(
                    symbol,
                    &self.converted(&children[0], code).promoting_to(operation.ty),
                    *value_type,
                );
            }
            Notation::Infix(symbol) => {
                // In OpenCL C only the low bits of a count matter, whatever its type. In C++ all of them do.
                let keeps_cast = |at: usize, language| {
                    at == 1 && matches!(operation.family, Family::Shift) && language == Language::Cuda
                };
                let [left, right] = [0, 1].map(|at| {
                    if keeps_cast(at, self.unit.language) {
                        self.exact(&children[at], code)
                    } else {
                        self.converted(&children[at], code)
                    }
                });
                let pair = match operation.family {
                    Family::Shift => [left.promoting_to(operation.ty), right],
                    _ => CExpr::converting_to([left, right], operation.ty),
                };
                return CExpr::infix(symbol, &pair, *value_type);
            }
            _ if self.unit.language == Language::Cuda => {
                let function = cuda_function(operation);
                let (name, ty) = function.unwrap_or_else(|| (helper_name(operation), value_type.ty));
                let arguments = Vec::from_iter(children.iter().map(|child| self.exact(child, code)));
                return CExpr::call(name, &arguments, value_type.of(ty));
            }
            _ if operation.is_only_in_cuda() => helper_name(operation),
            Notation::SaturatingConversion => format!("convert_{value_type}_sat"),
            _ => operation.name.into(),
        };
        CExpr::call(name, &Vec::from_iter(children.iter().map(|child| self.exact(child, code))), *value_type)
    }

    fn choice(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let condition = self.value(&node.children[0], code);
        let arms = match node.value_type.ty == node.value_type.ty.promoted() {
            true => CExpr::converting_to([1, 2].map(|at| self.converted(&node.children[at], code)), node.value_type.ty),
            false => [1, 2].map(|at| self.value(&node.children[at], code)),
        };
        CExpr::conditional(&condition, &arms)
    }

    /// A block that sets `variable`. What is named inside it is forgotten after it.
    fn assigning_block(&mut self, opening: String, variable: &str, value: &'a Expr, code: &mut SourceWriter) {
        let in_scope = self.named.len();
        code.block(opening, |code| {
            let value = self.converted(value, code);
            code.line(format!("{variable} = {value};"));
        });
        self.named.truncate(in_scope);
    }

    fn branch(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let (condition, variable) = (self.value(&node.children[0], code), self.local('x'));
        code.line(format!("{} {variable};", node.value_type));
        self.assigning_block(format!("if ({condition})"), &variable, &node.children[1], code);
        self.assigning_block("else".into(), &variable, &node.children[2], code);
        CExpr::whole(variable, node.value_type)
    }

    fn repetition(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let (iterations, start) =
            (self.value(&node.children[0], code).operand(), self.converted(&node.children[1], code));
        let variable = self.local('y');
        code.line(format!("{} {variable} = {start};", node.value_type));
        self.accumulator.clone_from(&variable);
        self.assigning_block(
            format!("for (uint {TURN} = 0; {TURN} < {iterations}; {TURN}++)"),
            &variable,
            &node.children[2],
            code,
        );
        CExpr::whole(variable, node.value_type)
    }

    fn array(&mut self, node: &'a Expr, code: &mut SourceWriter) -> CExpr {
        let elements = self.all_converted(&node.children[3..], code);
        let [written, read] = [0, 2].map(|at| self.value(&node.children[at], code));
        let (value, array) = (self.converted(&node.children[1], code), self.local('v'));
        code.line(format!("{} {array}[{}] = {{{}}};", node.value_type, elements.len(), CExpr::list(&elements)));
        code.line(format!("{array}[{written}] = {value};"));
        CExpr::whole(format!("{array}[{read}]"), node.value_type)
    }

    /// Returns the name of the variable, once its field has been written.
    fn structure(
        &mut self,
        children: &'a [Expr],
        passing: StructPassing,
        written: usize,
        code: &mut SourceWriter,
    ) -> String {
        let (fields, value) = (self.all_converted(&children[1..], code), self.converted(&children[0], code));
        let (name, variable) = (self.unit.helper_name(), self.local('s'));
        let members =
            String::from_iter(children[1..].iter().enumerate().map(|(at, it)| format!("{} m{at}; ", it.value_type)));
        self.unit.definitions += &format!("struct {name} {{ {members}}};\n");
        code.line(format!("struct {name} {variable} = {{{}}};", CExpr::list(&fields)));

        let (new, set) = (children[0].value_type, format!("{name}_set"));
        let (definition, statement) = match passing {
            StructPassing::InPlace => (String::new(), format!("{variable}.m{written} = {value};")),
            StructPassing::ByValue => (
                format!("void {set}(struct {name} s, {new} x) {{ s.m{written} = x; }}\n"),
                format!("{set}({variable}, {value});"),
            ),
            StructPassing::ByPointer => (
                format!("void {set}(struct {name} *s, {new} x) {{ s->m{written} = x; }}\n"),
                format!("{set}(&{variable}, {value});"),
            ),
            StructPassing::Returned => (
                format!("struct {name} {set}(struct {name} s, {new} x) {{ s.m{written} = x; return s; }}\n"),
                format!("{variable} = {set}({variable}, {value});"),
            ),
        };
        if !definition.is_empty() {
            self.unit.definitions += &(self.unit.qualifier().to_owned() + &definition);
        }
        code.line(statement);
        variable
    }

    fn call(&mut self, body: &Expr, may_inline: bool) -> CExpr {
        let (name, variables) = (self.unit.helper_name(), Vec::from_iter(body.variables().into_iter().cloned()));
        let attribute = match self.unit.language {
            _ if may_inline => "",
            Language::OpenCl => "__attribute__((noinline)) ",
            Language::Cuda => "__noinline__ ",
        };
        let definition = self.unit.function(attribute, &name, &variables, body, &self.accumulator);
        self.unit.definitions += &definition;
        let arguments = variables.iter().map(|variable| CExpr::whole(self.variable(variable), variable.value_type));
        CExpr::call(name, &Vec::from_iter(arguments), body.value_type)
    }
}
