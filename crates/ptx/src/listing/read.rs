//! Makes a [`Listing`] from a module's text.

use std::collections::HashMap;

use super::{Line, Listing, Register, Statement};
use crate::decode::type_named;
use crate::module::Module;
use crate::syntax::{self, Declaration, InstructionText, Operand, StateSpace};

/// Without comments, and without the lines of source, whose files are not kept.
fn on_one_line(text: &str) -> String {
    let code = text.lines().map(|line| line.split("//").next().unwrap_or_default());
    Vec::from_iter(
        code.filter(|line| !line.trim_start().starts_with(".loc") || line.contains(".local"))
            .flat_map(str::split_whitespace),
    )
    .join(" ")
}

/// `is_extern` is for a name that is declared here and has its place elsewhere.
fn item(name: &str, text: &str, is_extern: bool) -> (String, String) {
    (name.into(), format!("{}{}", if is_extern { ".extern " } else { "" }, on_one_line(text)))
}

struct Reader<'a> {
    /// The width of each register, or of each family such as `%r`, by its latest declaration.
    widths: HashMap<&'a str, u32>,
    /// Each instruction that sets the carry flag has a name of its own for it.
    carries: usize,
}

impl<'a> Reader<'a> {
    fn declaration(&mut self, declaration: &Declaration<'a>) -> Line {
        let &Declaration { name, ty, count, text, .. } = declaration;
        let Some(width) =
            type_named(ty).filter(|_| declaration.space == StateSpace::Register).map(|it| it.register_bits())
        else {
            return Line::Declaration { name: name.into(), text: on_one_line(text) };
        };
        self.widths.insert(name, width);
        Line::Declaration {
            name: name.into(),
            text: format!(".reg .{ty} {name}{};", count.map_or_else(String::new, |it| format!("<{it}>"))),
        }
    }

    fn register(&self, name: &str) -> Register {
        let bits = self.widths.get(name).or(self.widths.get(name.trim_end_matches(|it: char| it.is_ascii_digit())));
        Register { name: name.into(), bits: bits.copied().unwrap_or(0) }
    }

    fn statement(&mut self, text: &InstructionText<'a>) -> Statement {
        let (results, sources) = text.results_and_sources();
        let has_effect = results.is_empty() || matches!(text.stem(), "atom" | "bar" | "barrier");
        let mut results = Vec::from_iter(results.iter().flat_map(Operand::names).map(|name| self.register(name)));
        let mut names = Vec::from_iter(sources.iter().chain(&text.guard).flat_map(Operand::names).map(String::from));
        names.extend(text.reads_carry().then(|| format!("carry {}", self.carries)));
        if text.sets_carry() {
            self.carries += 1;
            results.push(Register { name: format!("carry {}", self.carries), bits: 0 });
        }
        let guard = match text.guard {
            Some(Operand::Name(name, _)) => format!("@{name} "),
            Some(Operand::Negated(name)) => format!("@!{name} "),
            _ => String::new(),
        };

        Statement {
            guard,
            opcode: text.opcode.to_string(),
            text: on_one_line(text.text),
            results,
            names,
            has_effect,
            place: None,
        }
    }
}

impl Listing {
    /// The `module` was decoded from the `ptx`. `None` if that has no such kernel.
    pub fn new(ptx: &str, module: &Module, kernel: &str) -> Option<Self> {
        let text = syntax::parse(ptx).ok()?;
        let function = text.functions.iter().find(|it| it.name == kernel && it.body.is_some())?;
        let places = HashMap::<_, _>::from_iter(
            module.sites_under(kernel).map(|site| (module.instruction(site).line, module.place(site, &[]))),
        );
        let mut reader = Reader { widths: HashMap::new(), carries: 0 };
        let lines = function.body.iter().flatten().filter_map(|statement| {
            Some(match statement {
                syntax::Statement::OpenScope => Line::Other("{".into()),
                syntax::Statement::CloseScope => Line::Other("}".into()),
                syntax::Statement::Directive(text) => Line::Other(on_one_line(text)),
                syntax::Statement::BranchTargets(name, targets) => {
                    Line::Other(format!("{name}: .branchtargets {};", targets.join(", ")))
                }
                syntax::Statement::Label(name) if function.text.contains(".branchtargets") => {
                    Line::Other(format!("{name}:"))
                }
                syntax::Statement::Label(name) => Line::Declaration { name: (*name).into(), text: format!("{name}:") },
                syntax::Statement::Declaration(declaration) => reader.declaration(declaration),
                syntax::Statement::Instruction(text) => {
                    Line::Statement(Statement { place: places.get(&text.line).cloned(), ..reader.statement(text) })
                }
                syntax::Statement::Location { .. } => return None,
            })
        });
        let variables = text.variables.iter().map(|it| item(it.name, it.text, it.is_extern));
        let is_defined = |name: &str| text.functions.iter().any(|it| it.name == name && it.body.is_some());
        let functions =
            text.functions.iter().filter(|it| !it.is_kernel).map(|it| item(it.name, it.text, !is_defined(it.name)));
        Some(Self {
            header: text.header.join("\n").replace(", debug", ""),
            lines: lines.collect(),
            items: variables.chain(functions).collect(),
            kernel: kernel.into(),
            parameters: function.parameters.iter().map(|it| item(it.name, it.text, false)).collect(),
        })
    }
}
