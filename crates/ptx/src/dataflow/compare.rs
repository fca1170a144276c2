//! Tells whether two kernels seem to show one fault, from the kinds of their instructions and how those feed each other.

use std::collections::BTreeSet;

use super::Dataflow;
use super::read::Statement;

const COMPARISON: &str = "comparison";

/// A kernel with more links than this was not shrunk to its cause, so one of them says little.
const FEW_LINKS: usize = 2;

impl Statement {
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

impl Dataflow {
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
}
