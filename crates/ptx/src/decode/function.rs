//! Decodes one function: keeps track of its scopes, labels and source lines while its statements are decoded in turn.

use std::collections::{BTreeSet, HashMap, HashSet};

use clarith_text::quoted;

use super::debug_info::LocalVariables;
use super::frame::Frame;
use super::modifiers::type_named;
use super::{Builder, Global, order, registers};
use crate::instruction::{Extent, Guard, Instruction, Op, Slot};
use crate::module::Function;
use crate::syntax::{Declaration, FunctionText, InstructionText, Operand, ParseError, StateSpace, Statement};

const MAX_INSTRUCTIONS: usize = 1 << 22;

/// What a name means inside a function.
#[derive(Clone, Copy, Debug)]
pub(super) enum Symbol {
    Register {
        index: u32,
        bits: u32,
    },
    /// A parameter or a local variable. The arguments of a call have no object, since they have no address.
    InFrame {
        extent: Extent,
        object: Option<u32>,
    },
    Global(Global),
    /// By its position among the function's labels.
    Label(u32),
}

#[derive(Default)]
struct Scope<'a> {
    symbols: HashMap<&'a str, Symbol>,
    /// For `%r<8>`, the count and the width. Each such register gets its number when it is first used.
    families: HashMap<&'a str, (u64, u32)>,
    frame_used: usize,
}

pub(super) struct Decoder<'a, 'b> {
    pub builder: &'b mut Builder<'a>,
    scopes: Vec<Scope<'a>>,
    frame: Frame,
    register_widths: Vec<u32>,
    instructions: Vec<Instruction>,
    /// The instruction that each label stands before.
    label_positions: Vec<u32>,
    pub branch_tables: HashMap<&'a str, &'b [&'a str]>,
    /// In an unoptimised build, the depot, and the variable at each offset in it whose address is taken.
    pub depot: Option<(Extent, HashMap<usize, u32>)>,
    pub callees: BTreeSet<usize>,
    pub variables: BTreeSet<usize>,
    pub shared_variables: BTreeSet<usize>,
    /// Those of the statement that is being decoded.
    location: Option<u32>,
    line: u32,
}

/// The offset, if the instruction takes the address of a variable in the depot. LLVM writes `add.u64 %rd1, %SP, 16`.
pub(super) fn offset_in_depot(text: &InstructionText) -> Option<usize> {
    match text.operands[..] {
        [_, Operand::Name("%SP" | "%SPL", 0), Operand::Integer(offset)] if text.opcode == "add.u64" => {
            Some(offset as usize)
        }
        _ => None,
    }
}

/// The labels in each scope, in the order in which the scopes open. A branch may name a label before its definition.
fn labels_by_scope<'a>(body: &[Statement<'a>]) -> Vec<Vec<&'a str>> {
    let (mut labels, mut open) = (vec![Vec::new()], vec![0]);
    for statement in body {
        match statement {
            Statement::OpenScope => {
                open.push(labels.len());
                labels.push(Vec::new());
            }
            Statement::CloseScope => _ = open.pop(),
            Statement::Label(name) => labels[open[open.len() - 1]].push(*name),
            _ => {}
        }
    }
    labels
}

pub(super) fn decode<'a: 'b, 'b>(
    builder: &'b mut Builder<'a>,
    text: &'b FunctionText<'a>,
    described: Option<&LocalVariables>,
) -> Result<Function, ParseError> {
    let mut decoder = Decoder {
        builder,
        scopes: vec![Scope::default()],
        frame: Frame::default(),
        register_widths: Vec::new(),
        instructions: Vec::new(),
        label_positions: Vec::new(),
        branch_tables: HashMap::new(),
        depot: None,
        callees: BTreeSet::new(),
        variables: BTreeSet::new(),
        shared_variables: BTreeSet::new(),
        location: None,
        line: 0,
    };
    let mut declare = |declaration: &Declaration<'a>| match declaration.space {
        StateSpace::Parameter => decoder.declare_in_frame(declaration, true),
        _ => Err(declaration.error("is passed in a register, and the simulator takes only `.param`")),
    };
    let parameters = text.parameters.iter().map(&mut declare).collect::<Result<_, _>>()?;
    let result = text.results.first().map(declare).transpose()?;
    if let Some(object) = decoder.frame.objects.last_mut().filter(|_| result.is_some()) {
        (object.name, object.starts_set) = ("the function's result".into(), false);
    }
    let mut function = Function {
        name: text.name.into(),
        is_kernel: text.is_kernel,
        block_limit: text.block_limit,
        parameters,
        result,
        ..Function::default()
    };
    if let Some(body) = &text.body {
        decoder.decode_body(body, described)?;
        drop_unused_atomic_results(&mut decoder.instructions);
        if decoder.builder.fuses {
            super::fusion::fuse(&mut decoder.instructions, &decoder.label_positions, decoder.register_widths.len());
        }
        let module = &mut decoder.builder.module;
        let start = module.instructions.len() as u32;
        let mut instructions = order::arranged(decoder.instructions, &decoder.label_positions, start);
        (function.registers, function.maybe_unset) = registers::allocate(&mut instructions, &decoder.register_widths);
        module.instructions.extend(instructions);
        function.sites = start..module.instructions.len() as u32;
    }
    Ok(Function {
        frame_bytes: decoder.frame.size,
        objects: decoder.frame.objects,
        callees: decoder.callees.into_iter().collect(),
        variables: decoder.variables.into_iter().collect(),
        shared_variables: decoder.shared_variables.into_iter().collect(),
        ..function
    })
}

/// nvcc writes `atom` even where `red` would do. An atomic without a result tells its thread nothing about the order.
fn drop_unused_atomic_results(instructions: &mut [Instruction]) {
    let read = HashSet::<Slot>::from_iter(instructions.iter().flat_map(|it| it.sources.iter().copied()));
    for instruction in instructions
        .iter_mut()
        .filter(|it| matches!(it.op, Op::Atomic(..)) && !it.results.iter().any(|result| read.contains(result)))
    {
        instruction.results = [].into();
    }
}

impl<'a, 'b> Decoder<'a, 'b> {
    fn decode_body(&mut self, body: &'b [Statement<'a>], described: Option<&LocalVariables>) -> Result<(), ParseError> {
        let mut labels = labels_by_scope(body).into_iter();
        self.open_scope(labels.next().unwrap_or_default());
        for statement in body {
            if let Statement::BranchTargets(name, targets) = statement {
                self.branch_tables.insert(name, targets);
            }
        }
        for statement in body {
            match statement {
                Statement::OpenScope => self.open_scope(labels.next().unwrap_or_default()),
                Statement::CloseScope => self.frame.used = self.scopes.pop().map_or(0, |scope| scope.frame_used),
                Statement::Declaration(declaration) => {
                    self.declare(declaration)?;
                    if let Some(described) = described.filter(|_| declaration.name.starts_with("__local_depot")) {
                        self.split_depot(declaration.name, described, body);
                    }
                }
                Statement::Label(name) => {
                    if let Ok(Symbol::Label(label)) = self.resolve(name) {
                        self.label_positions[label as usize] = self.instructions.len() as u32;
                    }
                }
                Statement::BranchTargets(..) | Statement::Directive(_) => {}
                Statement::Location { position, inlined_at } => {
                    self.location = self.builder.location(*position, *inlined_at).or(self.location);
                }
                Statement::Instruction(text) => self.decode_statement(text)?,
            }
        }
        self.emit(Op::Return, None, Vec::new(), Vec::new());
        Ok(())
    }

    fn decode_statement(&mut self, text: &InstructionText<'a>) -> Result<(), ParseError> {
        self.line = text.line;
        if self.builder.module.instructions.len() + self.instructions.len() > MAX_INSTRUCTIONS {
            return Err(ParseError {
                line: text.line,
                message: format!("there are more than {MAX_INSTRUCTIONS} instructions"),
            });
        }
        let guard = text.guard.as_ref().map(|operand| self.guard(operand)).transpose();
        let outcome = guard.clone().and_then(|guard| self.decode_instruction(text, guard));
        if let Err(why) = outcome {
            let message = format!("{}{}{why}", quoted(&text.opcode), if why.is_empty() { "" } else { ", in which " });
            self.emit(Op::Unsupported(message.into()), guard.unwrap_or_default(), Vec::new(), Vec::new());
        }
        Ok(())
    }

    pub fn emit(&mut self, op: Op, guard: Option<Guard>, results: Vec<Slot>, sources: Vec<Slot>) {
        let (results, sources, location, line) = (results.into(), sources.into(), self.location, self.line);
        self.instructions.push(Instruction { op, guard, results, sources, starts_block: false, location, line });
    }

    /// Computes a value into a new register, for an operand that is more than a register or a constant.
    pub fn computed(&mut self, op: Op, sources: Vec<Slot>) -> Slot {
        let result = Slot::Register(self.new_register(64));
        self.emit(op, None, vec![result], sources);
        result
    }

    fn new_register(&mut self, bits: u32) -> u32 {
        self.register_widths.push(bits);
        self.register_widths.len() as u32 - 1
    }

    fn open_scope(&mut self, labels: Vec<&'a str>) {
        let first = self.label_positions.len();
        self.label_positions.resize(first + labels.len(), 0);
        let symbols = labels.into_iter().zip((first as u32..).map(Symbol::Label)).collect();
        self.scopes.push(Scope { symbols, families: HashMap::new(), frame_used: self.frame.used });
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.scopes.last_mut().expect("the parser has balanced the scopes")
    }

    fn declare(&mut self, declaration: &Declaration<'a>) -> Result<(), ParseError> {
        let symbol = match declaration.space {
            StateSpace::Register => {
                // An instruction that uses a register of any other type is refused, since the name stays unknown.
                let Some(ty) = type_named(declaration.ty).filter(|_| declaration.elements == 1) else {
                    return Ok(());
                };
                if let Some(count) = declaration.count {
                    self.innermost().families.insert(declaration.name, (count, ty.register_bits()));
                    return Ok(());
                }
                Symbol::Register { index: self.new_register(ty.register_bits()), bits: ty.register_bits() }
            }
            StateSpace::Parameter => return self.declare_in_frame(declaration, false).map(drop),
            StateSpace::Local => return self.declare_in_frame(declaration, true).map(drop),
            _ => {
                let global = self.builder.declare(declaration)?;
                self.builder.initialise(declaration, global).map(|()| Symbol::Global(global))?
            }
        };
        self.innermost().symbols.insert(declaration.name, symbol);
        Ok(())
    }

    fn declare_in_frame(&mut self, declaration: &Declaration<'a>, has_address: bool) -> Result<Extent, ParseError> {
        let extent = self.frame.reserve(declaration)?;
        let object = has_address.then(|| self.frame.add_object(declaration, extent));
        self.innermost().symbols.insert(declaration.name, Symbol::InFrame { extent, object });
        Ok(extent)
    }

    fn split_depot(&mut self, name: &'a str, described: &LocalVariables, body: &[Statement]) {
        let offset =
            |statement: &Statement| if let Statement::Instruction(it) = statement { offset_in_depot(it) } else { None };
        let taken = Vec::from_iter(BTreeSet::from_iter(body.iter().filter_map(offset)));
        if let Ok(Symbol::InFrame { extent, .. }) = self.resolve(name) {
            let objects = self.frame.split(extent, described.get(name).map_or(&[], Vec::as_slice), &taken);
            self.depot = Some((extent, objects.into_iter().collect()));
        }
    }

    pub fn resolve(&mut self, name: &'a str) -> Result<Symbol, String> {
        let digits = name.bytes().rev().take_while(u8::is_ascii_digit).count().min(10);
        for depth in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[depth];
            if let Some(&symbol) = scope.symbols.get(name) {
                return Ok(symbol);
            }
            let width_in_family = |length: usize| {
                let (family, number) = name.split_at(name.len() - length);
                let &(count, bits) = scope.families.get(family)?;
                (number.parse::<u64>().ok()? < count).then_some(bits)
            };
            if let Some(bits) = (1..=digits).find_map(width_in_family) {
                let symbol = Symbol::Register { index: self.new_register(bits), bits };
                self.scopes[depth].symbols.insert(name, symbol);
                return Ok(symbol);
            }
        }
        // Cooperative groups take the address of the shared memory that a card reserves, and seldom use it.
        if name.starts_with("%reserved_smem_offset") && !self.builder.globals.contains_key(name) {
            let (space, line) = (StateSpace::Shared, self.line);
            let empty = Declaration {
                space,
                ty: "b8",
                name,
                alignment: None,
                count: None,
                elements: 0,
                is_extern: false,
                initial: None,
                line,
                text: "",
            };
            let global = self.builder.declare(&empty).map_err(|error| error.message)?;
            self.builder.globals.insert(name, global);
        }
        let global = self.builder.globals.get(name).ok_or_else(|| match name.starts_with("%envreg") {
            true => "a cooperative launch, as for `this_grid().sync()`, is unknown to it".into(),
            false => format!("{} is unknown to it", quoted(name)),
        })?;
        Ok(Symbol::Global(*global))
    }
}
