//! The legal tuples that a search starts from. They come from the usual generator, which builds many backwards from the formula.

use clarith_arith::Batch;
use clarith_arith::operands::Random;
use clarith_ptx::WARP_SIZE;

use super::function::Function;
use super::limbs::Row;

pub struct Seeds {
    pub uniform: Vec<Row>,
    pub hard: Vec<Row>,
}

impl Seeds {
    pub fn draw(function: &Function, count: u64, random: &mut Random) -> Self {
        let (test_call, count) = (function.test_call(), count.max(4 * WARP_SIZE as u64));
        let legal = |batch: Batch| {
            let rows = test_call.oracle.prepare(&batch).admitted_rows();
            Vec::from_iter(rows.into_iter().map(|row| function.space.row(&batch, row)))
        };
        let generator = test_call.generator();
        let mut hard = legal(generator.edges(count / 4));
        hard.extend(legal(generator.hard(count as usize / 2, random)));
        let uniform = legal(generator.uniform(count as usize / 4, random));
        Self { uniform: if uniform.is_empty() { hard.clone() } else { uniform }, hard }
    }

    pub fn mixed(&self, random: &mut Random) -> Vec<Row> {
        let mut all = [&self.uniform[..], &self.hard].concat();
        all.sort_by_cached_key(|_| random.word());
        all
    }
}
