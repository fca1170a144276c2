//! The findings so far, as later rounds need them.

use clarith_arith::programs::Suppression;

use crate::report::CaseResult;

/// The most suppressions that are kept from programs which shrank to a known one.
const MAX_REPEATS: usize = 256;

#[derive(Clone, Default)]
pub struct Knowledge {
    /// For each suppression, the name of its finding, if it is a finding's own.
    names: Vec<Option<String>>,
    pub(super) suppressions: Vec<Suppression>,
}

pub struct Discovery {
    /// `None` for another way to a known fault, which is only to be steered around.
    pub result: Option<CaseResult>,
    pub suppression: Suppression,
}

impl Knowledge {
    pub fn has(&self, name: &str) -> bool {
        self.names.iter().flatten().any(|known| known == name)
    }

    /// Whether it was news.
    pub fn learn(&mut self, Discovery { result, suppression }: &Discovery) -> bool {
        let is_news = match result {
            Some(result) => !self.has(&result.name),
            None => self.names.iter().filter(|name| name.is_none()).count() < MAX_REPEATS,
        };
        if is_news {
            self.names.push(result.as_ref().map(|result| result.name.clone()));
            self.suppressions.push(suppression.clone());
        }
        is_news
    }

    /// As it was when it had so many suppressions.
    pub fn first(&self, suppressions: usize) -> Self {
        Self { names: self.names[..suppressions].into(), suppressions: self.suppressions[..suppressions].into() }
    }

    /// The name of the first finding that seems to have the same cause.
    pub fn first_like(&self, suppression: &Suppression) -> Option<&str> {
        let mut like =
            self.suppressions.iter().zip(&self.names).filter(|(known, _)| known.shares_cause_with(suppression));
        like.find_map(|(_, name)| name.as_deref())
    }
}
