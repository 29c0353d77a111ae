//! What qq says to the model, and how it reads the replies.

pub mod batch;
pub mod command;
pub mod fence;
mod form;
pub mod labels;
pub mod message;
pub mod notices;
pub mod ran;
mod recipe;
pub mod recipe_file;
pub mod recipes;
pub mod schema;
pub mod shorthand;
mod syntax;
pub mod system;
pub mod thinking;
pub mod verdict;

pub use form::Form;
