//! Moving one message to or from a worker, which may be stopped halfway through, as by Ctrl-Z.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use super::pool::Cancel;
use crate::os::{self, Channel};
use crate::stopwatch::Stopwatch;

/// How long a running worker may stall in the middle of a message.
const STALL_LIMIT: Duration = Duration::from_secs(30);

/// A worker's channel. The channel's own reads and writes give up after one tick, and these try again.
pub(super) struct Transfer<'a> {
    pub worker: &'a os::WorkerHandle,
    pub cancel: &'a Cancel,
}

impl Transfer<'_> {
    fn retry_while_stalled(&self, mut step: impl FnMut(&Channel) -> io::Result<usize>) -> io::Result<usize> {
        let mut stopwatch = Stopwatch::start();
        loop {
            let outcome = step(&self.worker.channel);
            let has_stalled = outcome.as_ref().is_err_and(|error| error.kind() == ErrorKind::WouldBlock);
            if !has_stalled
                || self.cancel.is_cancelled()
                || stopwatch.tick(os::is_stopped(&self.worker.child)) > STALL_LIMIT
            {
                return outcome;
            }
        }
    }
}

impl Read for Transfer<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.retry_while_stalled(|mut channel| channel.read(bytes))
    }
}

impl Write for Transfer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry_while_stalled(|mut channel| channel.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
