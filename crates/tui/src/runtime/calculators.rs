//! A thread and a worker for each device and back end that the calculator asks.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;

use clarith_arith::expr::Formula;
use clarith_core::worker::{Cancel, Pool};
use clarith_tests::calc::Calculator;

use super::Outbox;
use crate::message::{Answerer, Message};

struct Station {
    answerer: Answerer,
    questions: Sender<(u64, Formula)>,
    cancel: Cancel,
}

impl Drop for Station {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

pub struct Calculators {
    pool: Pool,
    outbox: Outbox,
    stations: Vec<Station>,
}

impl Calculators {
    pub(super) fn new(pool: Pool, outbox: Outbox) -> Self {
        Self { pool, outbox, stations: Vec::new() }
    }

    /// Those that are no longer asked lose their workers.
    pub fn ask(&mut self, question: u64, formula: &Formula, answerers: Vec<Answerer>) {
        self.stations.retain(|station| answerers.contains(&station.answerer));
        for answerer in answerers {
            if self.stations.iter().all(|station| station.answerer != answerer) {
                let (pool, outbox, (questions, received)) = (self.pool.scoped(), self.outbox.clone(), mpsc::channel());
                self.stations.push(Station { answerer: answerer.clone(), questions, cancel: pool.cancel.clone() });
                thread::spawn(move || serve(&pool, &answerer, &received, &outbox));
            }
        }
        self.stations.iter().for_each(|station| _ = station.questions.send((question, formula.clone())));
    }
}

fn serve(pool: &Pool, by: &Answerer, questions: &Receiver<(u64, Formula)>, outbox: &Outbox) {
    let mut calculator = Calculator::new(pool.session(&by.device), &by.build);
    while let Ok(oldest) = questions.recv() {
        let (question, formula) = questions.try_iter().last().unwrap_or(oldest);
        let answer = match &mut calculator {
            Ok(calculator) => calculator.evaluate(&formula).map_err(|error| error.to_string()),
            Err(error) => Err(error.to_string()),
        };
        outbox.send(Message::Calculated { question, by: by.clone(), answer });
    }
}
