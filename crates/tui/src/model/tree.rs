//! The tree of headings, suites and cases. A node keeps its id when its file is read again, so
//! cursors, selections and results stay where they are.

use std::collections::HashMap;
use std::ops::Index;

use clarith_tests::plan::{Job, Origin};
use clarith_tests::report::CaseResult;

use crate::tree_items::{TreeItem, headings};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(super) usize);

#[derive(Default)]
pub struct Node {
    pub label: String,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    pub depth: usize,
    /// Only the node of a suite, a sweep or a check has an item.
    pub item: Option<Box<TreeItem>>,
    /// A case's index in its source. A case that is known only from a report has none.
    pub case: Option<usize>,
    /// A case's id in lower case. Headings have none.
    pub(super) id: String,
    /// How many cases are at or below this node, and how many of them are selected.
    pub cases: usize,
    pub selected: usize,
}

impl Node {
    /// A case, or a file that is its own only case.
    pub fn is_case(&self) -> bool {
        self.children.is_empty() && !self.id.is_empty()
    }
}

/// The nodes of one suite, by which a result finds its place in the tree.
#[derive(Default)]
struct SuiteNodes {
    suite: Option<NodeId>,
    cases: HashMap<String, NodeId>,
}

pub struct Tree {
    nodes: Vec<Node>,
    names: HashMap<String, SuiteNodes>,
    /// It increases whenever nodes are added or removed, so that views know to rebuild their rows.
    pub revision: u64,
}

impl Index<NodeId> for Tree {
    type Output = Node;

    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.0]
    }
}

impl Tree {
    pub const ROOT: NodeId = NodeId(0);

    pub fn new() -> Self {
        let mut tree = Self { nodes: vec![Node::default()], names: HashMap::new(), revision: 1 };
        headings::ALL.iter().for_each(|heading| _ = tree.add(Self::ROOT, heading));
        tree
    }

    /// The node itself, then each one above it.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self[node].parent)
    }

    /// The node itself, then all below it, in the order shown.
    pub fn descendants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let mut waiting = vec![node];
        std::iter::from_fn(move || waiting.pop().inspect(|&next| waiting.extend(self[next].children.iter().rev())))
    }

    pub fn cases(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.descendants(node).filter(|&node| self[node].is_case())
    }

    pub fn items(&self) -> impl Iterator<Item = (NodeId, &TreeItem)> {
        self.descendants(Self::ROOT).filter_map(|node| Some((node, self[node].item.as_deref()?)))
    }

    /// The item that the node is, or is a case of.
    pub fn item_of(&self, node: NodeId) -> Option<&TreeItem> {
        self.ancestors(node).find_map(|node| self[node].item.as_deref())
    }

    /// Gives the item at or above `node` another `source`, which must have the same cases. Returns the item's node.
    pub fn replace_source(&mut self, node: NodeId, source: Origin) -> Option<NodeId> {
        let owner = self.ancestors(node).find(|&node| self[node].item.is_some())?;
        self.nodes[owner.0].item.as_mut()?.source = source;
        Some(owner)
    }

    fn add(&mut self, parent: NodeId, label: &str) -> NodeId {
        let (node, depth) = (NodeId(self.nodes.len()), self[parent].depth + 1);
        self.nodes.push(Node { label: label.into(), parent: Some(parent), depth, ..Node::default() });
        self.nodes[parent.0].children.push(node);
        self.revision += 1;
        node
    }

    fn heading<'a>(&mut self, labels: impl IntoIterator<Item = &'a String>) -> NodeId {
        labels.into_iter().fold(Self::ROOT, |parent, label| {
            let found = self[parent].children.iter().rev().find(|&&child| self[child].label == *label);
            found.copied().unwrap_or_else(|| self.add(parent, label))
        })
    }

    fn names(&mut self, suite: &str) -> &mut SuiteNodes {
        self.names.entry(suite.into()).or_default()
    }

    /// Adds the item, or replaces its earlier version. Returns its node, and the nodes of the cases that it has lost.
    pub fn insert(&mut self, item: TreeItem) -> (NodeId, Vec<NodeId>) {
        let node = self.node_for(&item);
        let removed = self.remove_name_clashes(node, &item.source);
        let was_selected = self[node].selected > 0 && self[node].selected == self[node].cases;
        let gone = self.renew_cases(node, &item.source, was_selected);

        let inserted = &mut self.nodes[node.0];
        let is_named = item.is_named || inserted.item.as_ref().is_some_and(|old| old.is_named);
        (inserted.id, inserted.selected) = (item.source.id().to_lowercase(), was_selected.into());
        inserted.case = item.source.is_one_case().then_some(0);
        inserted.label.clone_from(&item.label);
        inserted.item = Some(Box::new(TreeItem { is_named, ..item }));
        self.revision += 1;
        (node, [gone, removed].concat())
    }

    fn node_for(&mut self, item: &TreeItem) -> NodeId {
        let suite = item.source.name();
        // Sweeps share their suite's name, and so do checks.
        match self.names(suite).suite {
            _ if matches!(item.source, Origin::Sweep(_)) => self.heading(item.headings.iter().chain([&item.label])),
            Some(node) => node,
            None => {
                let heading = self.heading(&item.headings);
                let node = self.add(heading, &item.label);
                *self.names(suite).suite.insert(node)
            }
        }
    }

    /// Removes any other item that has a case of the same name, since a result could not tell the two apart.
    fn remove_name_clashes(&mut self, node: NodeId, source: &Origin) -> Vec<NodeId> {
        let owner = |index| self[*self.names[source.name()].cases.get(&source.case_name(index))?].parent;
        let clashing = Vec::from_iter(
            (0..source.case_count()).filter_map(owner).filter(|&it| it != node && self[it].item.is_some()),
        );
        clashing.into_iter().flat_map(|other| self.remove(other)).collect()
    }

    /// Makes the node's children the cases of `source`. Returns the former children that are not among them.
    fn renew_cases(&mut self, node: NodeId, source: &Origin, was_selected: bool) -> Vec<NodeId> {
        let suite = source.name();
        let mut gone = std::mem::take(&mut self.nodes[node.0].children);
        gone.iter().for_each(|old| self.nodes[old.0].case = None);
        for index in (0..source.case_count()).filter(|_| !source.is_one_case()) {
            let name = source.case_name(index);
            let case = match self.names[suite].cases.get(&name).filter(|&&case| self[case].parent == Some(node)) {
                Some(&case) => {
                    self.nodes[node.0].children.push(case);
                    case
                }
                None => self.add_case(node, suite, &name, &source.case_id(index)),
            };
            let case = &mut self.nodes[case.0];
            case.case = Some(index);
            case.selected |= usize::from(was_selected);
            if let Origin::Sweep(sweep) = source {
                case.label = sweep.shapes[index].to_string();
            }
        }
        gone.retain(|&old| self[old].case.is_none());
        gone
    }

    /// Takes an item out of the tree. Returns its node, and those of its cases.
    pub fn remove(&mut self, node: NodeId) -> Vec<NodeId> {
        let removed = Vec::from_iter(self.descendants(node));
        if let Some(parent) = self[node].parent {
            self.nodes[parent.0].children.retain(|&child| child != node);
        }
        for gone in &removed {
            let gone = &mut self.nodes[gone.0];
            *gone = Node { parent: gone.parent, ..Node::default() };
        }
        self.names.values_mut().for_each(|names| _ = names.suite.take_if(|suite| *suite == node));
        self.revision += 1;
        removed
    }

    fn add_case(&mut self, parent: NodeId, suite: &str, name: &str, id: &str) -> NodeId {
        let case = self.add(parent, name);
        self.nodes[case.0].id = id.to_lowercase();
        self.names(suite).cases.insert(name.into(), case);
        case
    }

    /// The node that a result belongs to, unless its case has left the tree.
    pub fn find(&self, result: &CaseResult) -> Option<NodeId> {
        let names = self.names.get(&*result.suite)?;
        let is_present = |&&case: &&NodeId| {
            self[case].case.is_some() || self[case].parent.is_some_and(|it| self[it].children.contains(&case))
        };
        if result.whole_file { names.suite } else { names.cases.get(&result.name).filter(is_present).copied() }
    }

    /// As [`Self::find`], but adds a node if there is none. A saved report or fuzzing may bring a case that is new to
    /// the lab.
    pub fn find_or_add(&mut self, result: &CaseResult) -> NodeId {
        self.find(result).unwrap_or_else(|| {
            if &*result.suite == CaseResult::FUZZ_SUITE {
                let heading = self.heading([&headings::FUZZING.into()]);
                return self.add_case(heading, &result.suite, &result.name, &result.id);
            }
            let known = self.names(&result.suite).suite.filter(|&node| !self[node].is_case());
            let suite = known.unwrap_or_else(|| self.heading([&headings::REPORTS.into(), &result.suite.to_string()]));
            self.names(&result.suite).suite.get_or_insert(suite);
            self.nodes[suite.0].id = result.id.to_lowercase();
            if result.whole_file { suite } else { self.add_case(suite, &result.suite, &result.name, &result.id) }
        })
    }

    pub fn select(&mut self, cases: &[NodeId], is_selected: bool) {
        for &case in cases {
            let change = isize::from(is_selected) - self[case].selected as isize;
            let mut next = Some(case).filter(|_| change != 0);
            while let Some(node) = next.map(|node| &mut self.nodes[node.0]) {
                (node.selected, next) = (node.selected.saturating_add_signed(change), node.parent);
            }
        }
    }

    /// A child always comes after its parent, so one pass from the end counts them all.
    pub fn recount(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let node = &self.nodes[index];
            let sum = |count: fn(&Node) -> usize| node.children.iter().map(|&child| count(&self[child])).sum();
            let counts = match node.is_case() {
                true => (1, node.selected),
                false => (sum(|child| child.cases), sum(|child| child.selected)),
            };
            (self.nodes[index].cases, self.nodes[index].selected) = counts;
        }
    }

    /// The `wanted` cases that can run, each once and in the tree's order, and the jobs that run them.
    pub fn jobs(&self, wanted: &[NodeId]) -> (Vec<NodeId>, Vec<Job>) {
        let mut is_wanted = vec![false; self.nodes.len()];
        wanted.iter().for_each(|case| is_wanted[case.0] = true);
        let (mut cases, mut jobs) = (Vec::new(), Vec::new());
        for (node, item) in self.items() {
            let start = cases.len();
            cases.extend(self.cases(node).filter(|&case| is_wanted[case.0] && self[case].case.is_some()));
            let indices: Vec<_> = cases[start..].iter().filter_map(|&case| self[case].case).collect();
            jobs.extend((!indices.is_empty()).then(|| Job { cases: indices, ..Job::whole(item.source.clone()) }));
        }
        (cases, jobs)
    }
}
