//! One kernel's PTX as a list of statements, which can be changed and printed again. A miscompile is shrunk in this form.
//!
//! Taking an instruction out would leave its result unset, and a constant in its place would let the assembler fold the
//! rest away. So the instruction becomes a load of the value that it gave in the failing thread.

mod changes;
mod read;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::sync::Arc;

pub use changes::Change;

use crate::lanes::{Lanes, WARP_SIZE};
use crate::machine::{Event, Step, Watcher};
use crate::module::{Module, Place, Site};

const VALUES: &str = "clarith_values";
const OBSERVED: &str = "clarith_observed";
/// The bytes that each thread has in the buffer of an observed value.
pub const OBSERVED_BYTES: usize = 8;

#[derive(Clone, Debug)]
struct Register {
    name: String,
    bits: u32,
}

#[derive(Clone, Debug)]
struct Statement {
    /// With its space, as in `@%p1 `.
    guard: String,
    opcode: String,
    /// All of it, on one line.
    text: String,
    results: Vec<Register>,
    /// Every name that it reads or mentions otherwise: registers, labels, parameters and variables.
    names: Vec<String>,
    /// It does more than set its results.
    has_effect: bool,
    place: Option<Place>,
}

#[derive(Clone, Debug)]
enum Line {
    Statement(Statement),
    /// What is left of an instruction that was taken out.
    Value {
        guard: String,
        register: Register,
        value: u64,
    },
    /// Stores a register in the thread's part of the kernel's last argument.
    Observation(Register),
    /// It is printed only while something names it. `%r<8>` is known as `%r`.
    Declaration {
        name: String,
        text: String,
    },
    /// A brace or a directive.
    Other(String),
}

#[derive(Clone, Debug)]
pub struct Listing {
    header: String,
    /// The module's variables and its other functions, each after its name.
    items: Vec<(String, String)>,
    kernel: String,
    parameters: Vec<(String, String)>,
    lines: Vec<Line>,
}

impl Line {
    /// The names that it needs.
    fn names(&self) -> Vec<&str> {
        match self {
            Self::Statement(it) => it.names.iter().map(String::as_str).collect(),
            Self::Value { guard, .. } => vec![guard.trim_matches(['@', '!', ' '])],
            Self::Observation(register) => vec![&register.name, OBSERVED],
            _ => Vec::new(),
        }
    }

    fn results(&self) -> &[Register] {
        match self {
            Self::Statement(it) => &it.results,
            Self::Value { register, .. } => std::slice::from_ref(register),
            _ => &[],
        }
    }
}

/// Stores the register at the thread's number in a grid of these sizes.
fn observation(Register { name, bits }: &Register, [blocks, threads]: [[u32; 3]; 2]) -> String {
    let mut text = format!("{{ .reg .b64 at; .reg .b32 index; ld.param.u64 at, [{OBSERVED}];");
    let axes = |special, sizes: [u32; 3]| {
        ["x", "y", "z"].into_iter().zip(sizes).map(move |(axis, size)| (special, axis, size))
    };
    let mut stride = OBSERVED_BYTES as u64;
    for (special, axis, size) in axes("tid", threads).chain(axes("ctaid", blocks)).filter(|(.., size)| *size > 1) {
        _ = write!(text, " mov.u32 index, %{special}.{axis}; mad.wide.u32 at, index, {stride}, at;");
        stride *= u64::from(size);
    }
    match bits {
        1 => text + &format!(" selp.u32 index, 1, 0, {name}; st.global.b32 [at], index; }}"),
        _ => text + &format!(" st.global.b{bits} [at], {name}; }}"),
    }
}

impl Listing {
    fn statements(&self) -> impl Iterator<Item = (usize, &Statement)> {
        self.lines
            .iter()
            .enumerate()
            .filter_map(|(at, line)| if let Line::Statement(it) = line { Some((at, it)) } else { None })
    }

    /// The kernel's own instructions that are left, each with the line of source that it came from.
    pub fn instructions(&self) -> Vec<(&str, Option<&Place>)> {
        self.statements().map(|(_, it)| (it.text.as_str(), it.place.as_ref())).collect()
    }

    /// A listing is simpler than another if this is less.
    pub fn size(&self) -> (usize, usize, usize) {
        let guards = self.statements().filter(|(_, it)| !it.guard.is_empty() || it.opcode.starts_with("bra")).count();
        (self.statements().count(), guards, self.lines.len() + self.parameters.len())
    }

    /// The module's text for a launch of so many blocks and threads. Line `i` of the listing is on line `i` + the number.
    pub fn text(&self, grid: [[u32; 3]; 2]) -> (String, usize) {
        let results = self.lines.iter().flat_map(Line::results).map(|it| it.name.as_str());
        let named = BTreeSet::from_iter(self.lines.iter().flat_map(Line::names).chain(results));
        let families = BTreeSet::from_iter(named.iter().map(|it| it.trim_end_matches(|it: char| it.is_ascii_digit())));
        let (mut body, mut values) = (String::new(), Vec::new());
        for line in &self.lines {
            let text = match line {
                Line::Statement(it) => it.text.clone(),
                Line::Value { guard, register: Register { name, bits: 1 }, value } => {
                    format!("{guard}mov.pred {name}, {};", value & 1)
                }
                Line::Value { guard, register: Register { name, bits }, value } => {
                    values.push(format!("{value:#x}"));
                    format!("{guard}ld.global.b{bits} {name}, [{VALUES}+{}];", 8 * (values.len() - 1))
                }
                Line::Observation(register) => observation(register, grid),
                Line::Declaration { name, .. } if !named.contains(&**name) && !families.contains(&**name) => {
                    String::new()
                }
                Line::Declaration { text, .. } | Line::Other(text) => text.clone(),
            };
            _ = writeln!(body, "    {text}");
        }

        // An item names only those that come before it, or that were declared before it.
        let mut items = Vec::<&str>::new();
        for (name, text) in self.items.iter().rev() {
            if named.contains(&**name) || items.iter().any(|it| it.contains(&**name)) {
                items.insert(0, text);
            }
        }
        let mut text = format!("{}\n{}\n", self.header, items.join("\n"));
        if !values.is_empty() {
            _ = writeln!(text, ".global .b64 {VALUES}[{}] = {{{}}};", values.len(), values.join(", "));
        }
        let parameters = Vec::from_iter(self.parameters.iter().map(|(_, text)| text.as_str())).join(", ");
        _ = writeln!(text, ".visible .entry {}({parameters})\n{{", self.kernel);
        let first_line = text.lines().count() + 1;
        (text + &body + "}\n", first_line)
    }
}

/// As a watcher, it collects the last results of each line of PTX in one thread, and the lines that any thread ran.
pub struct ThreadValues {
    module: Arc<Module>,
    /// The thread's number in the grid, and that of the first thread of the warp that ran last.
    thread: usize,
    warp: usize,
    values: HashMap<u32, Vec<u64>>,
    ran: BTreeSet<u32>,
}

impl ThreadValues {
    pub fn new(module: Arc<Module>, thread: usize) -> Self {
        Self { module, thread, warp: 0, values: HashMap::new(), ran: BTreeSet::new() }
    }

    fn keep(&mut self, site: Site, active: u32, results: &[Lanes]) {
        let (instruction, lane) = (self.module.instruction(site), self.thread.wrapping_sub(self.warp));
        if lane < WARP_SIZE && active >> lane & 1 == 1 {
            self.values
                .insert(instruction.line, results.iter().take(instruction.results.len()).map(|it| it[lane]).collect());
        }
    }
}

impl Watcher for ThreadValues {
    fn see(&mut self, step: &Step) {
        self.warp = step.first_thread;
        self.ran.extend((step.active != 0).then_some(step.instruction.line));
    }

    fn amend(&mut self, step: &Step, results: &mut [Lanes; 4]) {
        self.keep(step.site, step.active, results);
    }

    fn notice(&mut self, event: Event) {
        if let Event::Collective { origin, active, results, .. } = event {
            self.keep(origin.site, active, results);
        }
    }
}
