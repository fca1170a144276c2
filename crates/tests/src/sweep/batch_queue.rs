//! Cutting the rounds of an operand stream into batches of whatever size is wanted next.

use std::collections::VecDeque;

use super::operand_stream::TestVectors;

pub struct BatchQueue<Rounds> {
    rounds: Rounds,
    waiting: VecDeque<TestVectors>,
}

impl<Rounds: Iterator<Item = Vec<TestVectors>>> BatchQueue<Rounds> {
    pub fn new(rounds: Rounds) -> Self {
        Self { rounds, waiting: VecDeque::new() }
    }

    /// The next `rows` rows that `filter` leaves, or fewer at the end.
    pub fn take(&mut self, mut rows: usize, mut filter: impl FnMut(TestVectors) -> TestVectors) -> Vec<TestVectors> {
        let mut batch = Vec::new();
        while rows > 0 {
            let Some(samples) = self.waiting.pop_front() else {
                match self.rounds.next() {
                    Some(round) => self.waiting.extend(round),
                    None => break,
                }
                continue;
            };
            let mut samples = filter(samples);
            if samples.rows() > rows {
                self.waiting.push_front(samples.split_off(rows));
            }
            rows -= samples.rows();
            batch.extend((samples.rows() > 0).then_some(samples));
        }
        batch
    }

    pub fn put_back(&mut self, batch: Vec<TestVectors>) {
        batch.into_iter().rev().for_each(|samples| self.waiting.push_front(samples));
    }
}
