//! The one channel on which every thread reports to the event loop.

use std::io;
use std::sync::mpsc::Sender;

use crossterm::event::Event;

use crate::message::Message;

pub enum LoopEvent {
    /// The input thread reads no more until the sender is dropped, so that it takes no keys from an editor that these
    /// start.
    Input(Vec<Event>, Sender<()>),
    Message(Box<Message>),
    Stop(io::Result<()>),
}

/// The sending end of the event loop's channel.
#[derive(Clone)]
pub struct Outbox(pub Sender<LoopEvent>);

impl Outbox {
    pub fn send(&self, message: Message) {
        // An error means that the lab has closed.
        _ = self.0.send(LoopEvent::Message(message.into()));
    }
}
