//! Puts a function's basic blocks in the order in which divergent threads should run them.
//!
//! When a warp's threads have parted, the simulator runs those that are earliest in the code, until they catch up with
//! the rest. That brings them together again only if each block comes before the blocks that it leads to, and a loop
//! before what follows it. A compiler lays blocks out for speed, so they are sorted again here.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::instruction::{Instruction, Op};

/// Finding how deep each block is in loops may take this many steps. Past that, threads only meet later than they could.
const MAX_WORK: usize = 1 << 26;

struct Block {
    instructions: Vec<Instruction>,
    /// The blocks that it branches or falls to.
    successors: Vec<usize>,
    falls_through: bool,
}

fn targets(op: &mut Op) -> &mut [u32] {
    match op {
        Op::Branch(target) => std::slice::from_mut(target),
        Op::BranchTable(targets) => targets,
        _ => &mut [],
    }
}

/// Cuts the code into blocks, and makes each branch name a block in place of a label.
fn blocks(mut instructions: Vec<Instruction>, label_positions: &[u32]) -> Vec<Block> {
    let mut starts = vec![0];
    for (position, instruction) in instructions.iter_mut().enumerate() {
        starts.extend(instruction.op.jumps().then_some(position as u32 + 1));
        for target in targets(&mut instruction.op) {
            *target = label_positions[*target as usize];
            starts.push(*target);
        }
    }
    starts.retain(|&start| (start as usize) < instructions.len());
    starts.sort_unstable();
    starts.dedup();

    let cut = |(index, &start): (usize, &u32)| {
        let mut own = instructions.split_off(start as usize);
        own[0].starts_block = true;
        let last = own.last_mut().expect("a block has an instruction");
        let falls_through = !last.op.jumps() || last.guard.is_some();
        let mut successors = Vec::from_iter(falls_through.then_some(index + 1));
        for target in targets(&mut last.op) {
            *target = starts.partition_point(|start| start < target) as u32;
            successors.push(*target as usize);
        }
        Block { instructions: own, successors, falls_through }
    };
    let mut blocks = Vec::from_iter(starts.iter().enumerate().rev().map(cut));
    blocks.reverse();
    blocks
}

/// The edges from each block that can be reached: those that go forward, and those that close a loop.
fn classify_edges(blocks: &[Block]) -> (Vec<Vec<usize>>, Vec<(usize, usize)>) {
    let (mut forward, mut back) = (vec![Vec::new(); blocks.len()], Vec::new());
    let (mut is_seen, mut is_open) = (vec![false; blocks.len()], vec![false; blocks.len()]);
    let mut stack = vec![(0, 0)];
    while let Some((block, taken)) = stack.pop() {
        let next = blocks[block].successors.get(taken).copied();
        (is_seen[block], is_open[block]) = (true, next.is_some());
        let Some(next) = next else { continue };
        stack.push((block, taken + 1));
        if is_open[next] {
            back.push((next, block))
        } else {
            forward[block].push(next)
        }
        stack.extend((!is_seen[next]).then_some((next, 0)));
    }
    (forward, back)
}

/// How many loops each block is in. A loop is its header, and all that leads to a back edge without passing that.
fn loop_depths(forward: &[Vec<usize>], mut back: Vec<(usize, usize)>) -> Vec<usize> {
    let mut predecessors = vec![Vec::new(); forward.len()];
    let forward_edges =
        forward.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (to, from)));
    forward_edges.chain(back.iter().copied()).for_each(|(to, from)| predecessors[to].push(from));
    back.sort_unstable();

    let (mut depths, mut last_header, mut work) = (vec![0; forward.len()], vec![usize::MAX; forward.len()], 0);
    for edges in back.chunk_by(|one, next| one.0 == next.0) {
        let header = edges[0].0;
        (depths[header], last_header[header]) = (depths[header] + 1, header);
        let mut pending = Vec::from_iter(edges.iter().map(|&(_, from)| from));
        while let Some(block) = pending.pop().filter(|_| work < MAX_WORK) {
            work += 1;
            if std::mem::replace(&mut last_header[block], header) != header {
                depths[block] += 1;
                pending.extend(&predecessors[block]);
            }
        }
    }
    depths
}

/// A topological order by the forward edges, which finishes each loop before it leaves.
fn sorted(blocks: &[Block]) -> Vec<usize> {
    let (forward, back) = classify_edges(blocks);
    let (depths, mut waiting_for) = (loop_depths(&forward, back), vec![0; blocks.len()]);
    forward.iter().flatten().for_each(|&block| waiting_for[block] += 1);
    let (mut order, mut ready) = (Vec::new(), BinaryHeap::from([(0, Reverse(0))]));
    while let Some((_, Reverse(block))) = ready.pop() {
        order.push(block);
        for &next in &forward[block] {
            waiting_for[next] -= 1;
            ready.extend((waiting_for[next] == 0).then_some((depths[next], Reverse(next))));
        }
    }
    order
}

/// The instructions in their new order, without those that nothing reaches. The last one must be a return.
/// Branches then name positions in the module, where the function starts at `start`.
pub(super) fn arranged(instructions: Vec<Instruction>, label_positions: &[u32], start: u32) -> Vec<Instruction> {
    let mut blocks = blocks(instructions, label_positions);
    let (order, mut positions, mut arranged) = (sorted(&blocks), vec![0; blocks.len()], Vec::<Instruction>::new());
    for (rank, &index) in order.iter().enumerate() {
        positions[index] = start + arranged.len() as u32;
        arranged.append(&mut blocks[index].instructions);
        if blocks[index].falls_through && order.get(rank + 1) != Some(&(index + 1)) {
            let (op, last) = (Op::Branch(index as u32 + 1), &arranged[arranged.len() - 1]);
            arranged.push(Instruction {
                op,
                guard: None,
                results: [].into(),
                sources: [].into(),
                starts_block: false,
                ..*last
            });
        }
    }
    arranged.iter_mut().flat_map(|it| targets(&mut it.op)).for_each(|target| *target = positions[*target as usize]);
    arranged
}
