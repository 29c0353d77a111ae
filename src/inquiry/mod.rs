//! From what a front end was asked to the engine's `Job`: looking up settings, the recipe and the earlier question.

mod command;
mod follow_up;

pub use command::RanCommand;
pub use follow_up::{Start, Which};

use crate::config::{ConfigFile, MAX_BATCH, Overrides, Settings, values};
use crate::engine::{FIELD_PER_WINNER, Job, RecordOptions};
use crate::environment::Environment;
use crate::error::{Context, Error, Kind, Result};
use crate::history::{Exchange, Options};
use crate::model::Verdict;
use crate::prompt::labels::Labels;
use crate::prompt::recipes::{self, Recipe};
use crate::prompt::schema::Schema;
use crate::prompt::{Form, system};
use crate::secrets::Machine;
use crate::workspace::Reach;
use follow_up::{find_parent, take_over_profile};

/// A question as it was asked, with names that are still to be looked up.
#[derive(Default)]
pub struct Inquiry {
    /// `None` if stdin is the question, or a recipe says it all.
    pub question: Option<String>,
    pub recipe: Option<String>,
    pub wanted: Wanted,
    pub extent: Extent,
    pub reach: Reach,
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub table_hints: crate::table::Hints,
    pub cache: bool,
    /// Some built-in recipes have a JSON form, for the envelope.
    pub wants_recipe_json: bool,
    pub wants_markdown: bool,
    /// Someone would see the answer arrive.
    pub is_watched: bool,
}

/// Whether it is one question or many, and whether it goes on from an earlier one.
#[derive(Default)]
pub enum Extent {
    #[default]
    Alone,
    FollowUp(Which),
    Records(RecordOptions),
}

/// What became of the recipe that a question named or inherited.
#[derive(Default)]
struct ChosenRecipe {
    usable: Option<Recipe>,
    /// Why an inherited one cannot be used any more.
    lost: Option<Error>,
}

/// The form of answer that was asked for.
#[derive(Default)]
pub enum Wanted {
    /// Whatever the recipe gives, or else prose.
    #[default]
    Anything,
    Code,
    Command,
    /// A schema, or the path of one.
    Json(String),
    Label(Labels),
    Verdict {
        opens_on: Verdict,
        with_reason: bool,
    },
    Ranking(usize),
}

impl Inquiry {
    pub fn resolve(mut self, mut overrides: Overrides, env: &Environment) -> Result<Job> {
        let file = ConfigFile::load(env)?;
        let names_recipe = self.recipe.is_some();
        let parent = match self.extent {
            Extent::FollowUp(which) => Some(find_parent(which, env)?),
            Extent::Alone | Extent::Records(_) => None,
        };
        if let Some(parent) = &parent {
            take_over_profile(&mut overrides, parent, env, &file)?;
            self.take_over_options(&mut overrides, parent);
        }
        let ChosenRecipe { usable: recipe, lost: lost_recipe } = self.choose_recipe(names_recipe, &file)?;
        let of_recipe = recipe.as_ref().map(|recipe| recipe.settings.clone()).unwrap_or_default();
        let mut settings = Settings::resolve(&overrides, &of_recipe, env, &file)?;
        let form = self.form(recipe.as_ref(), env)?;
        let options = self.options_to_keep(overrides.clone(), recipe.is_some(), &file);
        let records = match self.extent {
            Extent::Records(records) => Some(records),
            Extent::Alone | Extent::FollowUp(_) => None,
        };
        match form {
            Form::Verdict { .. } if records.is_none() && settings.is_default("max-input") => {
                settings.max_input = settings.max_total;
            }
            Form::Ranking(count) => {
                settings.batch = batch_for_ranking(count, settings.batch, overrides.batch.is_some())?
            }
            _ => {}
        }
        // Whoever names a sum has said how much may be spent.
        if overrides.max_cost.is_some() && settings.is_default("max-total") {
            settings.max_total = values::MAX_SIZE as usize;
        }
        if self.question.is_none() && recipe.is_none() && (form.is_gate() || records.is_some()) {
            return Err(Error::usage("no question: a gate or --each needs a question or a recipe"));
        }
        let is_prose = matches!(form, Form::Prose) && records.is_none();
        Ok(Job {
            head: system::head(env, is_prose && self.wants_markdown),
            options,
            settings,
            question: self.question,
            circumstances: None,
            recipe,
            lost_recipe,
            form,
            records,
            parent,
            reach: self.reach,
            machine: Machine::of(env),
            encoding: self.encoding,
            table_hints: self.table_hints,
            cache: self.cache,
            stream: is_prose && self.is_watched,
        })
    }

    /// `was_named` is false if the recipe comes from the conversation.
    fn choose_recipe(&self, was_named: bool, file: &ConfigFile) -> Result<ChosenRecipe> {
        let found = match self.recipe.as_deref() {
            // `-r ''` drops a conversation's recipe.
            None | Some("") => return Ok(ChosenRecipe::default()),
            Some(name) => self.find_recipe(name, file),
        };
        match found {
            Ok(recipe) if was_named => Ok(ChosenRecipe { usable: Some(recipe), lost: None }),
            // A follow-up is rarely another thing to sort, and more often a question about the label.
            Ok(recipe) => Ok(ChosenRecipe { usable: Some(Recipe { labels: None, ..recipe }), lost: None }),
            // One that was only inherited must not block the conversation for good.
            Err(error) if !was_named && self.reach.folder().is_none() => {
                Ok(ChosenRecipe { usable: None, lost: Some(error) })
            }
            Err(error) => Err(error),
        }
    }

    fn find_recipe(&self, name: &str, file: &ConfigFile) -> Result<Recipe> {
        if self.reach.folder().is_some() && recipes::is_path(name, file) {
            return Err(Error::usage("cannot use that question's recipe: only the command line reads one from a file"));
        }
        recipes::find(name, file)
    }

    fn form(&self, recipe: Option<&Recipe>, env: &Environment) -> Result<Form> {
        Ok(match &self.wanted {
            Wanted::Anything => match recipe {
                Some(recipe) => form_of_recipe(recipe, self.wants_recipe_json)?,
                None => Form::Prose,
            },
            Wanted::Code => Form::Code,
            Wanted::Command => Form::Command { shell: env.shell().into() },
            Wanted::Json(spec) => Form::Json(Box::new(Schema::load(spec)?)),
            Wanted::Label(labels) => Form::Label(labels.clone()),
            Wanted::Verdict { opens_on, with_reason } => {
                Form::Verdict { opens_on: *opens_on, with_reason: *with_reason }
            }
            Wanted::Ranking(count) => Form::Ranking(*count),
        })
    }

    /// A conversation keeps its model, prompt and limits, unless this call names others.
    fn take_over_options(&mut self, overrides: &mut Overrides, parent: &Exchange) {
        let inherit = |own: &mut Option<String>, earlier: &Option<String>| {
            if own.is_none() {
                own.clone_from(earlier);
            }
        };
        let earlier = &parent.options;
        let has_same_profile = overrides.profile.as_deref().unwrap_or("") == parent.profile.as_deref().unwrap_or("");
        if has_same_profile {
            inherit(&mut overrides.model, &earlier.model);
        }
        inherit(&mut overrides.effort, &earlier.effort);
        inherit(&mut overrides.system, &earlier.system);
        inherit(&mut overrides.max_input, &earlier.max_input);
        inherit(&mut overrides.max_total, &earlier.max_total);
        inherit(&mut overrides.overflow, &earlier.overflow);
        let has_own_prompt = matches!(self.wanted, Wanted::Verdict { .. } | Wanted::Command);
        if !has_own_prompt && self.question.is_some() {
            inherit(&mut self.recipe, &earlier.recipe);
        }
    }

    /// A follow-up may be asked from another folder, so a recipe's file is kept by its full path.
    fn options_to_keep(&self, overrides: Overrides, has_recipe: bool, file: &ConfigFile) -> Options {
        let recipe = match &self.recipe {
            Some(name) if has_recipe => Some(match std::path::absolute(name) {
                Ok(path) if recipes::is_path(name, file) => path.to_string_lossy().into_owned(),
                _ => name.clone(),
            }),
            _ => None,
        };
        let Overrides { model, effort, system, max_input, max_total, overflow, .. } = overrides;
        let confined_to = self.reach.folder().map(|folder| folder.to_string_lossy().into());
        Options {
            model,
            effort,
            system,
            recipe,
            max_input,
            max_total,
            overflow,
            encoding: self.encoding.map(|encoding| encoding.name().into()),
            separator: self.table_hints.separator,
            no_header: self.table_hints.no_header,
            confined_to,
        }
    }
}

/// Only a batch that holds more records than its winners brings a ranking forward.
fn batch_for_ranking(winners: usize, batch: usize, was_named: bool) -> Result<usize> {
    if was_named && batch <= winners {
        return Err(Error::usage(format!("bad options: --top {winners} needs a --batch of more than {winners}")));
    }
    Ok(if was_named || batch >= 2 * winners { batch } else { MAX_BATCH.min(FIELD_PER_WINNER * winners) })
}

pub fn form_of_recipe(recipe: &Recipe, wants_json: bool) -> Result<Form> {
    let bad = format!("bad recipe {}", recipe.name);
    let for_envelope = if wants_json { recipe.built_in.and_then(|built_in| built_in.envelope_schema) } else { None };
    match (&recipe.labels, recipe.schema.as_deref().or(for_envelope)) {
        (Some(_), _) if recipe.schema.is_some() => Err(Error::usage(format!("{bad}: it has both a schema and labels"))),
        (Some(labels), _) => Ok(Form::Label(Labels::from_list(labels).context(Kind::Usage, bad)?)),
        (None, Some(schema)) => Ok(Form::Json(Box::new(Schema::parse(schema).context(Kind::Usage, bad)?))),
        (None, None) => Ok(Form::Prose),
    }
}
