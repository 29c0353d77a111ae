//! Reading all of a large input: asking each part for notes.

use super::cut::{self, Text};
use crate::backend::{OnProgress, Role};
use crate::engine::budget::Load;
use crate::engine::gateway::Prompt;
use crate::engine::gather::Piece;
use crate::engine::{Run, parallel};
use crate::error::{Error, Kind, Result};
use crate::input::{self, BYTES_PER_TEXT_BYTE};
use crate::model::Content;
use crate::prompt::message::Turn;
use crate::prompt::{notices, system};
use bytesize::ByteSize;
use std::sync::mpsc::channel;

/// Every part repeats the conversation, so it gets only this much of it.
const MAX_CONVERSATION: usize = 8 << 10;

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
        let recipe = run.job.recipe.as_ref().map(|recipe| recipe.prompt.clone());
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
            conversation = input::truncate(&run.secrecy.hide(&conversation), MAX_CONVERSATION);
        }
        Self { question: question.into(), task: task.join("\n"), conversation }
    }
}

/// Notes on all of the pieces, short enough for one request.
pub fn notes(run: Run, pieces: &[&Piece], goal: &Goal) -> Result<String> {
    let mut texts = read(run, pieces)?;
    let mut is_first_round = true;
    loop {
        let size = size_of(&texts);
        let prompts = prompts(run, &texts, goal)?;
        if is_first_round {
            run.events.note(&format!("the input exceeds --max-input, so it is read in {} parts", prompts.len()));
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
        texts = vec![Text { name: None, text: notes }];
    }
}

/// Secrets are hidden first, since a cut could part one from what gives it away.
fn read(run: Run, pieces: &[&Piece]) -> Result<Vec<Text>> {
    let most = run.settings.max_total;
    let too_large = |size: usize| {
        let [size, most] = [size, most].map(|size| ByteSize(size as u64));
        Error::usage(format!("the input is too large to read in parts: it is {size}, past --max-total ({most})"))
            .hint("raise that, or send only the lines that matter with --overflow digest")
    };
    let raw_size: usize = pieces.iter().map(|piece| piece.body.text_size()).sum();
    if raw_size > most * BYTES_PER_TEXT_BYTE {
        return Err(too_large(raw_size));
    }
    let mut texts = Vec::new();
    for piece in pieces {
        let block = piece.body.to_block()?;
        texts.push(Text { name: piece.name.clone(), text: block.text().unwrap_or_default().into() });
    }
    if size_of(&texts) > most {
        return Err(too_large(raw_size));
    }
    run.secrecy.hide_all(texts.iter_mut().map(|text| &mut text.text).collect());
    Ok(texts)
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
