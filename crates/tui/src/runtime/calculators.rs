//! Evaluates the calculator's expressions on devices. Each device and back end has a thread and a worker of its own.
//! Expressions arrive as fast as the user types, so a thread skips to the newest one that is waiting.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use clarith_arith::expr::Formula;
use clarith_core::worker::{Cancel, Pool};
use clarith_tests::calc::{CalcError, Calculator};

use super::outbox::Outbox;
use crate::message::{CalcTarget, Message, NoAnswer};

struct CalculatorThread {
    target: CalcTarget,
    requests: Sender<(u64, Formula)>,
    cancel: Cancel,
}

impl Drop for CalculatorThread {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

pub struct Calculators {
    pool: Pool,
    outbox: Outbox,
    threads: Vec<CalculatorThread>,
}

impl Calculators {
    pub fn new(pool: Pool, outbox: Outbox) -> Self {
        Self { pool, outbox, threads: Vec::new() }
    }

    /// Sends the formula to each of the `targets`, and stops the threads of any others.
    pub fn evaluate(&mut self, request_id: u64, formula: &Formula, targets: Vec<CalcTarget>) {
        self.threads.retain(|thread| targets.contains(&thread.target));
        for target in targets {
            if self.threads.iter().all(|thread| thread.target != target) {
                let (pool, outbox, (requests, received)) = (self.pool.scoped(), self.outbox.clone(), mpsc::channel());
                self.threads.push(CalculatorThread { target: target.clone(), requests, cancel: pool.cancel.clone() });
                thread::spawn(move || serve(&pool, &target, &received, &outbox));
            }
        }
        self.threads.iter().for_each(|thread| _ = thread.requests.send((request_id, formula.clone())));
    }
}

fn serve(pool: &Pool, target: &CalcTarget, requests: &Receiver<(u64, Formula)>, outbox: &Outbox) {
    let mut calculator = Calculator::new(pool.session(&target.device), &target.build);
    while let Ok(oldest) = requests.recv() {
        let (request_id, formula) = requests.try_iter().last().unwrap_or(oldest);
        let answer = match &mut calculator {
            Ok(calculator) => calculator.evaluate(&formula).map_err(|error| match error {
                CalcError::Unsupported(why) => NoAnswer::Unsupported(why),
                error => NoAnswer::Failed(error.to_string()),
            }),
            Err(error) => Err(NoAnswer::Failed(error.to_string())),
        };
        outbox.send(Message::Calculated { request_id, target: target.clone(), answer });
    }
}
