//! The backend that asks Claude Code, through the pool.

use super::{Backend, OnProgress, Request, Role};
use crate::claude::{self, Launch};
use crate::daemon::{Client, Order};
use crate::environment::{Environment, Variables};
use crate::error::{Error, Kind, Result};
use crate::model::{Held, Price, Reply, Setup};
use crate::pool::Spec;
use crate::stop::Stop;
use std::sync::Arc;
use std::time::Duration;

/// A named set of variables for Claude Code.
pub struct Profile {
    pub name: String,
    pub variables: Variables,
}

/// The settings that say how requests travel.
pub struct Route {
    pub profile: Option<Profile>,
    pub timeout: Duration,
    pub no_pool: bool,
    pub pool_idle: Duration,
    pub pool_workers: usize,
}

impl Route {
    pub fn launch(&self, env: &Environment) -> Result<Launch> {
        Launch::resolve(env, self.profile.as_ref().map(|profile| (profile.name.as_str(), &profile.variables)))
    }

    pub fn spec(&self, env: &Environment, setup: Setup) -> Result<Arc<Spec>> {
        Ok(Arc::new(Spec { launch: self.launch(env)?, setup }))
    }

    /// Logging in would not help a profile that is sealed off from the user's login.
    pub fn advise_on_login(&self, error: Error) -> Error {
        match &self.profile {
            Some(Profile { name, variables }) if error.kind == Kind::NotLoggedIn && claude::is_sealed(variables) => {
                error.hint(format!("this profile uses only the credentials in [profiles.{name}.env]"))
            }
            _ => error,
        }
    }
}

/// Dropping it ends the workers of an in-process pool.
pub struct Pooled<'a> {
    env: &'a Environment,
    route: &'a Route,
    client: Client,
    stop: Stop,
}

impl<'a> Pooled<'a> {
    pub fn new(env: &'a Environment, route: &'a Route) -> Self {
        Self { env, route, client: Client::new(env, route.no_pool), stop: Stop::never() }
    }
}

impl Backend for Pooled<'_> {
    fn ask(&self, request: Request, on_progress: OnProgress) -> Result<Reply> {
        let order = Order {
            // Resolved for every request, so that a long run notices a new login.
            spec: self.route.spec(self.env, request.setup)?,
            message: request.message,
            limit: match request.role {
                Role::Answer | Role::LiveAnswer => Some(self.route.pool_workers),
                Role::Notes | Role::Records => None,
            },
            timeout: self.route.timeout,
            idle: self.route.pool_idle,
            stream: request.role == Role::LiveAnswer || request.is_metered,
        };
        self.client.ask(order, on_progress).map_err(|error| self.route.advise_on_login(error))
    }

    fn identity(&self, setup: &Setup) -> Result<String> {
        let spec = self.route.spec(self.env, setup.clone())?;
        let model = self.client.resolved_model(spec.clone(), self.route.pool_idle)?.model;
        Ok(format!("{} {model}", spec.launch.endpoint))
    }

    fn price(&self, setup: &Setup) -> Result<Price> {
        let listed = self.client.resolved_model(self.route.spec(self.env, setup.clone())?, self.route.pool_idle)?.price;
        Ok(listed.unwrap_or_else(|| claude::unlisted_price(self.is_claude(&setup.model))))
    }

    fn is_claude(&self, model: &str) -> bool {
        self.route.launch(self.env).map_or_else(|_| claude::is_name_of_claude(model), |launch| launch.is_claude(model))
    }

    fn expect(&self, setup: &Setup) {
        if let Ok(spec) = self.route.spec(self.env, setup.clone()) {
            self.client.expect(spec, self.route.pool_idle);
        }
    }

    fn hold(&self, key: &str, held: Held) {
        self.client.hold(key, held);
    }

    fn held(&self, key: &str) -> Option<Held> {
        self.client.held(key)
    }

    fn cancel(&self) {
        self.stop.cancel();
        self.client.cancel();
    }

    fn stop(&self) -> Stop {
        self.stop.clone()
    }
}

impl Drop for Pooled<'_> {
    fn drop(&mut self) {
        self.client.close();
    }
}
