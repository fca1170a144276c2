//! The instructions that compute a small kernel's results, read from its text: to shrink the kernel, and to tell whether
//! two kernels do the same thing.
//!
//! Loads, stores, moves and the arithmetic of addresses are left out. A register stands for every value that it ever has,
//! which is exact for most of a compiler's output.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

const CARRY: &str = "carry flag";
const COMPARISON: &str = "comparison";

/// A kernel with more links than this was not shrunk to its cause, so one of them says little.
const FEW_LINKS: usize = 2;

#[derive(Clone, Debug)]
struct Statement {
    span: Range<usize>,
    opcode: String,
    is_guarded: bool,
    has_constant: bool,
    /// The line of the source that it comes from.
    line: usize,
    results: Vec<String>,
    /// For a store, only its value.
    sources: Vec<String>,
}

impl Statement {
    fn stem(&self) -> &str {
        self.opcode.split('.').next().unwrap_or_default()
    }

    fn is_sink(&self) -> bool {
        matches!(self.stem(), "st" | "bra")
    }

    fn computes(&self) -> bool {
        !self.is_sink() && !matches!(self.stem(), "ld" | "mov" | "cvta")
    }

    /// The opcode, without the details in which two spellings of one fault differ: signs, relations and rounding modes.
    fn kind(&self) -> String {
        let parts = self.opcode.split('.').skip(1).filter(|it| !["rn", "rz", "rm", "rp", "global"].contains(it));
        let unsigned = |part: &str| {
            part.strip_prefix(['s', 'u', 'b']).filter(|it| it.starts_with(char::is_numeric)).unwrap_or(part).to_owned()
        };
        let details = Vec::from_iter(parts.map(unsigned)).join(".");
        match self.stem() {
            stem @ ("setp" | "selp") => stem.into(),
            "cvt" if self.is_on_floats() => "cvt of a float".into(),
            "min" | "max" => format!("min.{details}"),
            stem => format!("{stem}.{details}"),
        }
    }

    /// The unit of the machine that it becomes, roughly. The assembler has one instruction for many of PTX's.
    fn family(&self) -> String {
        let details = self.kind().split_once('.').map(|(_, details)| details.to_owned()).unwrap_or_default();
        match self.stem() {
            "setp" | "selp" | "set" | "cnot" => COMPARISON.into(),
            _ if self.opcode.ends_with(".pred") => COMPARISON.into(),
            _ if self.is_on_floats() => "float".into(),
            "add" | "sub" | "neg" => format!("add.{details}"),
            "and" | "or" | "xor" | "not" => "logic".into(),
            "min" | "max" => "min".into(),
            _ => self.kind(),
        }
    }

    fn is_on_floats(&self) -> bool {
        [".f16", ".f32", ".f64"].iter().any(|ty| self.opcode.contains(ty))
    }
}

fn words(operands: &str) -> Vec<&str> {
    operands.split([',', '{', '}', '|', '!', ' ', '\t']).filter(|it| !it.is_empty()).collect()
}

fn statements(ptx: &str) -> Vec<Statement> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\.loc\s+\d+\s+(\d+).*|(?:@!?(%?\w+)\s+)?\b([a-z][a-z0-9]*(?:\.[\w:]+)+|bra)\s+([^;\n]*);")
            .expect("a valid pattern")
    });
    let is_constant = |word: &&str| word.starts_with(|it: char| it.is_ascii_digit() || it == '-');
    let mut line = 0;
    let read = |found: regex::Captures| {
        line = found.get(1).and_then(|it| it.as_str().parse().ok()).unwrap_or(line);
        let (opcode, operands, guard) = (found.get(3)?.as_str(), found.get(4)?.as_str(), found.get(2));
        let end = if operands.starts_with('{') { operands.find('}')? } else { operands.find(',').unwrap_or(0) };
        let (mut results, mut sources) = (words(&operands[..end]), words(&operands[end..]));
        let has_constant = sources.iter().any(is_constant);
        sources.retain(|it| !is_constant(it) && !it.starts_with('['));
        sources.extend(guard.map(|it| it.as_str()));
        sources.extend(["addc", "subc", "madc"].iter().any(|it| opcode.starts_with(it)).then_some(CARRY));
        results.extend(opcode.contains(".cc").then_some(CARRY));
        let [results, sources] = [results, sources].map(|names| names.into_iter().map(String::from).collect());
        Some(Statement {
            span: found.get(0)?.range(),
            opcode: opcode.into(),
            is_guarded: guard.is_some(),
            has_constant,
            line,
            results,
            sources,
        })
    };
    let text_of = |line: &str| {
        let code = line.find("//").unwrap_or(line.len());
        format!("{}{}", &line[..code], line[code..].replace(';', " "))
    };
    STATEMENT.captures_iter(&String::from_iter(ptx.split_inclusive('\n').map(text_of))).filter_map(read).collect()
}

#[derive(Clone, Debug)]
pub struct Dataflow {
    ptx: Arc<str>,
    store_line: Option<usize>,
    /// Those on which a stored value or a branch depends, in order.
    statements: Vec<Statement>,
}

impl Dataflow {
    /// With a `store_line`, only the kernel's stores on that line of the source are followed, and no call or branch.
    pub fn of(ptx: &str, store_line: Option<usize>) -> Self {
        Self::each_of(ptx, &[store_line]).swap_remove(0)
    }

    /// The same for several lines, which reads the text once.
    pub fn each_of(ptx: &str, store_lines: &[Option<usize>]) -> Vec<Self> {
        let (ptx, all) = (Arc::from(ptx), statements(ptx));
        store_lines.iter().map(|&line| Self::among(&ptx, &all, line)).collect()
    }

    fn among(ptx: &Arc<str>, all: &[Statement], store_line: Option<usize>) -> Self {
        let start = store_line.and_then(|_| ptx.find(".entry")).unwrap_or(0);
        let end = store_line.and_then(|_| ptx[start..].find(".func")).map_or(ptx.len(), |length| start + length);
        let all = Vec::from_iter(all.iter().filter(|it| (start..end).contains(&it.span.start)));
        let is_followed = |it: &Statement| store_line.map_or(it.is_sink(), |line| it.stem() == "st" && it.line == line);
        let mut is_needed = Vec::from_iter(all.iter().map(|it| is_followed(it)));
        let mut pending = Vec::from_iter(all.iter().filter(|it| is_followed(it)));
        while let Some(user) = pending.pop() {
            for (statement, is_needed) in all.iter().zip(&mut is_needed) {
                if !*is_needed && statement.results.iter().any(|it| user.sources.contains(it)) {
                    *is_needed = true;
                    pending.push(statement);
                }
            }
        }
        let statements = all.into_iter().zip(is_needed).filter(|(_, is_needed)| *is_needed).map(|(it, _)| it.clone());
        Self { ptx: ptx.clone(), store_line, statements: statements.collect() }
    }

    fn computing(&self) -> impl Iterator<Item = &Statement> {
        self.statements.iter().filter(|it| it.computes())
    }

    pub fn ptx(&self) -> &str {
        &self.ptx
    }

    /// The text of each instruction that computes.
    pub fn instructions(&self) -> Vec<String> {
        self.computing().map(|it| Vec::from_iter(self.ptx[it.span.clone()].split_whitespace()).join(" ")).collect()
    }

    /// The instructions that compute the sources of `user`, through any moves.
    fn producers<'a>(&'a self, user: &'a Statement) -> Vec<&'a Statement> {
        let mut reached = vec![user];
        for at in 0.. {
            let Some(&next) = reached.get(at) else { break };
            let feeds = |it: &&Statement| it.results.iter().any(|result| next.sources.contains(result));
            let is_new = |it: &&Statement| reached.iter().all(|known| known.span != it.span);
            let new = self.statements.iter().filter(|_| at == 0 || !next.computes()).filter(feeds).filter(is_new);
            let new = Vec::from_iter(new);
            reached.extend(new);
        }
        reached.into_iter().skip(1).filter(|it| it.computes()).collect()
    }

    /// The `name` of each instruction that computes, after that of each that feeds it.
    fn links(&self, name: fn(&Statement) -> String) -> BTreeSet<[String; 2]> {
        self.computing()
            .flat_map(|user| self.producers(user).into_iter().map(move |it| [name(it), name(user)]))
            .collect()
    }

    /// What each store is fed by. An operation on floats is as good as any other here, and a constant counts.
    fn stored(&self) -> BTreeSet<(String, bool, String)> {
        let fed = |store: &Statement, producer: &Statement| {
            let is_constant =
                |it: &Statement| it.has_constant && it.results.iter().any(|it| producer.sources.contains(it));
            let has_constant =
                producer.has_constant || self.statements.iter().any(|it| it.stem() == "mov" && is_constant(it));
            (if producer.is_on_floats() { "float".into() } else { producer.kind() }, has_constant, store.kind())
        };
        let stores = self.statements.iter().filter(|it| it.stem() == "st");
        stores.flat_map(|store| self.producers(store).into_iter().map(move |it| fed(store, it))).collect()
    }

    /// Whether it has instructions like the `other`'s, feeding each other as they do there. A lone instruction is in
    /// too many kernels to tell much, so it must also be stored alike.
    pub fn contains(&self, other: &Self) -> bool {
        let kinds = |it: &Self| BTreeSet::from_iter(it.computing().map(Statement::kind));
        match other.computing().count() {
            0 => false,
            1 => {
                let stored = other.stored();
                !stored.is_empty() && stored.is_subset(&self.stored())
            }
            _ => {
                kinds(other).is_subset(&kinds(self))
                    && other.links(Statement::kind).is_subset(&self.links(Statement::kind))
            }
        }
    }

    /// Whether two shrunk kernels seem to show one fault. This is looser than [`Self::contains`], and serves only to group
    /// findings, which are all still reported.
    pub fn resembles(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|it| {
            let mut links = it.links(Statement::family);
            links.retain(|link| link != &[COMPARISON; 2]);
            links
        });
        let share_link = ours.len().max(theirs.len()) <= FEW_LINKS && !ours.is_disjoint(&theirs);
        let narrow_alike = !self.narrow_crossings().is_disjoint(&other.narrow_crossings());
        self.contains(other) || other.contains(self) || share_link || narrow_alike
    }

    /// Where a value of 8 or 16 bits crosses between a register and memory, in a way that survived shrinking: as a
    /// function's parameter, or as the stored part of a wider result.
    fn narrow_crossings(&self) -> BTreeSet<String> {
        let is_narrow = |it: &&Statement| it.opcode.ends_with('8') || it.opcode.ends_with("16");
        let crossings = self.statements.iter().filter(|it| matches!(it.stem(), "ld" | "st")).filter(is_narrow);
        let names = crossings.flat_map(|it| match it.stem() {
            "ld" => Vec::from_iter(it.opcode.starts_with("ld.param").then(|| "parameter".to_owned())),
            _ => self
                .producers(it)
                .into_iter()
                .filter(|it| !is_narrow(it) && it.stem() != "cvt")
                .map(Statement::family)
                .collect(),
        });
        names.filter(|name| name != COMPARISON).collect()
    }

    /// The type that a register such as `%rd7` was declared with.
    fn type_of(&self, register: &str) -> Option<&str> {
        let family = format!("{}<", register.strip_prefix('%')?.trim_end_matches(|it: char| it.is_ascii_digit()));
        let words = self.ptx.lines().map(|line| Vec::from_iter(line.split_whitespace()));
        words.into_iter().find_map(|words| match words[..] {
            [".reg", ty, names] if names.strip_prefix('%')?.starts_with(&family) => Some(ty),
            _ => None,
        })
    }

    /// Copies in which one instruction only passes on one of its sources. Each computes with fewer instructions.
    pub fn simpler(&self) -> Vec<Self> {
        let bypasses = |statement: &Statement| {
            let ([result], false) = (&statement.results[..], statement.is_guarded) else { return Vec::new() };
            let Some(ty) = self.type_of(result) else { return Vec::new() };
            let moved = |source| {
                let mut ptx = self.ptx.to_string();
                ptx.replace_range(statement.span.clone(), &format!("mov{ty} {result}, {source};"));
                Self::of(&ptx, self.store_line)
            };
            statement.sources.iter().filter(|it| self.type_of(it) == Some(ty)).map(moved).collect()
        };
        let mut all = Vec::from_iter(self.computing().flat_map(bypasses));
        all.sort_by_key(|it| it.computing().count());
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(body: &str) -> Dataflow {
        Dataflow::of(
            &format!(
                ".reg .b32 %r<9>;\n.reg .b64 %rd<9>;\nld.param.u64 %rd1, [p];\nadd.s64 %rd2, %rd1, 8; // neg.s32 %r5, %r1;\n\
             ld.global.u32 %r1, [%rd2];\n{body}\nst.global.u32 [%rd2], %r5;\nret;"
            ),
            None,
        )
    }

    #[test]
    fn one_store_among_several_is_followed_by_its_line() {
        let ptx = ".entry k\n.loc 1 7 5\nnot.b32 %r2, %r1;\nst.global.u32 [%rd1], %r2;\n.loc 1 2 9, inlined_at 1 8 5\n\
                   neg.s32 %r3, %r1;\n.loc 1 8 5\nst.global.u32 [%rd2], %r3;";
        assert_eq!(Dataflow::of(ptx, Some(8)).instructions(), ["neg.s32 %r3, %r1;"]);
    }

    #[test]
    fn spellings_of_one_link_resemble_each_other() {
        let compared = kernel("setp.ne.s32 %p1, %r1, 0;\nselp.u32 %r2, 1, 0, %p1;\nneg.f32 %r5, %r2;");
        assert!(compared.resembles(&kernel("cnot.b32 %r2, %r1;\ncvt.rzi.s32.f32 %r5, %r2;")));
        assert!(!compared.resembles(&kernel("cnot.b32 %r2, %r1;\nneg.s32 %r5, %r2;")));
        let negated = kernel("neg.s16 %r2, %r1;\ncvt.s32.s16 %r5, %r2;");
        assert!(negated.resembles(&kernel("sub.s16 %r2, 0, %r1;\ncvt.s32.s16 %r5, %r2;")));
        assert!(!negated.resembles(&kernel("sub.sat.s32 %r2, 0, %r1;\ncvt.s32.s16 %r5, %r2;")));
    }

    #[test]
    fn only_what_reaches_a_result_counts() {
        let dataflow = kernel("not.b32 %r2, %r1;\n{ .reg .u32 t; add.cc.u32 t, %r1, 5; addc.u32 %r5, %r1, 0; }");
        assert_eq!(dataflow.instructions(), ["add.cc.u32 t, %r1, 5;", "addc.u32 %r5, %r1, 0;"]);
    }

    #[test]
    fn a_kernel_contains_another_only_if_its_instructions_are_joined_alike() {
        let small = kernel("neg.s32 %r2, %r1;\nshr.u32 %r5, %r2, 3;");
        let large = kernel("not.b32 %r2, %r1;\nneg.s32 %r3, %r2;\nmov.b32 %r4, %r3;\nshr.u32 %r5, %r4, 9;");
        let (reversed, signed) =
            (kernel("shr.u32 %r2, %r1, 3;\nneg.s32 %r5, %r2;"), kernel("neg.s32 %r2, %r1;\nshr.s32 %r5, %r2, 3;"));
        assert!(
            large.contains(&small) && !small.contains(&large) && !reversed.contains(&small) && signed.contains(&small)
        );
        assert!(!small.contains(&kernel("neg.s32 %r5, %r1;")) && reversed.contains(&kernel("neg.s32 %r5, %r1;")));
        assert!(large.simpler().iter().any(|it| small.contains(it) && it.contains(&small)));
    }
}
