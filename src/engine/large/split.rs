//! Reading all of a large input: asking each part for notes.

use super::cut::{self, Text};
use crate::backend::{OnProgress, Role};
use crate::engine::budget::Load;
use crate::engine::gateway::Prompt;
use crate::engine::parallel;
use crate::engine::run::Run;
use crate::error::{Error, Kind, Result};
use crate::input::{self, Document};
use crate::model::Content;
use crate::prompt::message::Turn;
use crate::prompt::{notices, system};
use crate::table::{Flow, Head};
use bytesize::ByteSize;
use std::sync::mpsc::channel;

/// Every part repeats the conversation, so it gets only this much of it.
const MAX_CONVERSATION: usize = 8 << 10;

const SMALLEST_TO_PRICE: usize = 1 << 20;

/// What the input is read for.
pub struct Goal {
    pub question: String,
    /// The recipe, the question and the form of the answer.
    task: String,
    /// The earlier questions and answers, which the question may refer to.
    conversation: String,
}

impl Goal {
    pub fn new(run: Run, question: &str, earlier: &[Turn], last_answer: Option<&str>) -> Self {
        let recipe = run.job.recipe.as_ref().map(|recipe| run.secrecy.hider().hide(&recipe.prompt));
        let form = run
            .job
            .form
            .instruction()
            .map(|instruction| format!("(For the final answer, not for your notes: {instruction})"));
        let task: Vec<String> = [recipe, Some(question.into()), form].into_iter().flatten().collect();
        let answers = earlier.iter().skip(1).map(|turn| turn.previous_answer.as_deref()).chain([last_answer]);
        let mut conversation = String::new();
        for (turn, answer) in earlier.iter().zip(answers) {
            conversation += &format!("User: {}\nAssistant: {}\n", turn.question, answer.unwrap_or_default());
        }
        if conversation.len() > MAX_CONVERSATION {
            conversation = input::truncate(&conversation, MAX_CONVERSATION);
        }
        Self { question: question.into(), task: task.join("\n"), conversation }
    }
}

/// Notes on all of the documents, short enough for one request.
pub fn notes(run: Run, documents: &[Document], goal: &Goal) -> Result<String> {
    let mut texts = read(run, documents)?;
    let mut is_first_round = true;
    loop {
        let size = size_of(&texts);
        let prompts = prompts(run, &texts, goal)?;
        if is_first_round {
            let parts = format!("the input exceeds --max-input, so it is read in {} parts", prompts.len());
            run.events.note(&(parts + &cost_of(run, &prompts)));
            is_first_round = false;
        }
        let notes = ask_all(run, prompts)?;
        if notes.len() <= run.settings.max_input {
            run.events.status("answering from the notes");
            return Ok(notes);
        }
        // Notes that do not shrink would be split for ever.
        if notes.len() > size * 3 / 4 {
            return Err(Error::new(Kind::Incomplete, "no answer: the notes on the parts do not fit --max-input"));
        }
        texts = vec![Text { name: None, text: notes, head: None }];
    }
}

/// Refuses what passes a limit before it is in memory.
fn read(run: Run, documents: &[Document]) -> Result<Vec<Text>> {
    let size: usize = documents.iter().map(Document::size).sum();
    if size > run.settings.max_total {
        let [shown, most] = [size, run.settings.max_total].map(|size| ByteSize(size as u64));
        let error =
            Error::usage(format!("the input is too large to read in parts: it is {shown}, past --max-total ({most})"));
        // Prompts and notes add a little.
        return Err(error.hint(format!("--max-total {}M would allow it", (size + size / 8).div_ceil(1 << 20) + 1)));
    }
    if !run.job.cache {
        run.gateway.check(Load::of_size(size))?;
    }
    let text_of = |document: &Document| {
        let text = document.text.whole()?;
        let is_table = document.kind == input::Kind::Table;
        let head = is_table.then(|| Head::find(&text, Flow::Ended, document.hints, &[])).flatten();
        Ok(Text { name: document.name.clone(), text, head })
    };
    documents.iter().map(text_of).collect()
}

/// Fails if these, in one more request, would pass a limit.
pub fn check_can_send(run: Run, contents: &[Content]) -> Result<()> {
    let mut turn = Turn::fresh();
    contents.iter().for_each(|content| turn.attach(content.clone()));
    let prompt = Prompt::new(run.job.setup(), vec![turn], Role::Answer);
    run.gateway.check(prompt.load())?;
    let cost = cost_of(run, &[prompt]);
    if !cost.is_empty() {
        run.events.note(&format!("sending all of the input{cost}"));
    }
    Ok(())
}

/// The end of a note, if the read is large enough for its price to matter.
fn cost_of(run: Run, prompts: &[Prompt]) -> String {
    let mut load = Load::default();
    prompts.iter().for_each(|prompt| load += prompt.load());
    let cost = (load.bytes > SMALLEST_TO_PRICE).then(|| run.gateway.describe_cost(load)).flatten();
    cost.map(|cost| format!(", for {cost}")).unwrap_or_default()
}

fn size_of(texts: &[Text]) -> usize {
    texts.iter().map(|text| text.text.len()).sum()
}

/// One for each part, unless they and the final request would pass a limit. Cached parts cost nothing.
fn prompts(run: Run, texts: &[Text], goal: &Goal) -> Result<Vec<Prompt>> {
    // An estimate first, so that a tiny --max-input is refused before its parts are built.
    let size = size_of(texts);
    run.gateway.check_size(size + size / run.settings.max_input * system::for_notes().len())?;
    let parts = cut::cut(texts, run.settings.max_input);
    let count = parts.len();
    let mut prompts = Vec::new();
    let mut unanswered = Load::default();
    for (index, part) in parts.into_iter().enumerate() {
        let prompt = prompt(run, part, &format!("This is part {} of {count}.", index + 1), goal);
        if !run.gateway.is_cached(&prompt)? {
            unanswered += prompt.load();
        }
        prompts.push(prompt);
    }
    if unanswered.requests > 0 {
        unanswered += Prompt::new(run.job.setup(), vec![run.job.turn(&goal.question)], Role::Answer).load();
        run.gateway.check(unanswered)?;
    }
    Ok(prompts)
}

fn prompt(run: Run, part: Vec<Content>, position: &str, goal: &Goal) -> Prompt {
    let mut turn = run.job.turn(&format!("The task: {}\n\n{position}", goal.task));
    if !goal.conversation.is_empty() {
        turn.add_data("The task follows up on this conversation:", goal.conversation.clone());
    }
    for content in part {
        turn.attach(content);
    }
    Prompt::new(run.settings.setup(system::for_notes()), vec![turn], Role::Notes)
}

fn ask_all(run: Run, prompts: Vec<Prompt>) -> Result<String> {
    let count = prompts.len();
    let jobs = run.settings.jobs.min(count);
    let (result_sender, results) = channel();
    let ask = |index: &usize, on_progress: OnProgress| run.gateway.ask(prompts[*index].clone(), |_| true, on_progress);
    let deliver = |index, result| drop(result_sender.send((index, result)));
    parallel::run(run.gateway, jobs, ask, deliver, |tasks| {
        let submit = |index: usize| tasks.send(index).expect("the threads wait for tasks");
        (0..jobs).for_each(submit);
        let mut notes = vec![String::new(); count];
        for (done, (index, result)) in results.iter().take(count).enumerate() {
            let part = format!("{} of {count}", index + 1);
            let text = result.map_err(|error| Error { message: format!("part {part} failed: {error}"), ..error })?;
            notes[index] = format!("\nPart {part}:\n{text}\n");
            run.events.status(&format!("read {} of {count} parts", done + 1));
            // One part goes out for each that comes back, so a failure stops the spending.
            if jobs + done < count {
                submit(jobs + done);
            }
        }
        Ok(notices::NOTES_HEADING.to_string() + &notes.concat())
    })
}
