//! The user's shell: its last command, that command's output, and running a command.
//!
//! The other half of this module is the hook that `--init` prints, in `cli/init.*`.

mod aside;
mod command_log;
mod excerpt;
#[cfg(test)]
mod excerpt_tests;
mod hook;
mod kept;
mod prompts;
mod relay;
mod running;
mod scrollback;

pub use command_log::{LastCommand, last_command};
pub use hook::{APPROVAL_PROMPT, APPROVALS, conceal_hook, hand_over};
pub use running::{Finished, run, status_of};
pub use scrollback::output_of_last_command;
