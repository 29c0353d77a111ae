//! What qq says to the model, and how it reads the replies.

pub mod batch;
pub mod command;
pub mod fence;
pub mod message;
pub mod recipes;
pub mod schema;
pub mod shorthand;
pub mod system;
pub mod verdict;
