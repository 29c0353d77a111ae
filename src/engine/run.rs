//! What every step of a job works with.

use super::events::Events;
use super::gateway::Gateway;
use super::job::Job;
use super::journal::Journal;
use super::policy::Policy;
use super::secrecy::Secrecy;
use crate::config::Settings;
use crate::input::unpack::Programs;
use crate::stop::Stop;

#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub job: &'a Job,
    pub settings: &'a Settings,
    pub policy: &'a Policy,
    pub events: &'a dyn Events,
    pub gateway: &'a Gateway<'a>,
    pub secrecy: &'a Secrecy,
    pub journal: &'a Journal<'a>,
    pub programs: &'a Programs<'a>,
}

impl Run<'_> {
    /// For one step of work on this machine, which gets as long as a request does.
    pub fn stop(self) -> Stop {
        self.programs.stop.within(self.settings.route.timeout)
    }
}
