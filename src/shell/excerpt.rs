//! Finding one command's output in the text of a screen.
//!
//! The hook leaves no marks there. So the command log's lines are found again from the bottom up, and the
//! screen has to agree with the command log: whatever could be read in two ways gives no output at all.

use super::command_log::{CommandLog, Line, MAX_LINES, Origin};
use super::hook::{APPROVAL_PROMPT, APPROVALS};
use super::prompts::{self, Likeness, ShellPrompt, Sighting};
use std::collections::HashSet;

const START_IS_GONE: &str = "[qq: the terminal no longer holds any earlier output of this command]\n";
/// More equal rows than this above two prompts are the same output twice.
const MAX_ROWS_FROM_HOOKS: usize = 3;
/// After so many different commands, a row above each prompt is no coincidence.
const ENOUGH_COMMANDS: usize = 4;

/// A terminal's scrollback and visible rows.
pub struct Screen {
    pub text: String,
    pub columns: usize,
    /// Where the visible rows start, in a terminal that discards them when it is cleared.
    pub possible_gap: Option<usize>,
}

/// The output of the command log's subject. `rendered_prompt` is the shell's prompt as plain text.
pub fn output(screen: &Screen, log: &CommandLog, rendered_prompt: &str) -> Option<String> {
    let current = log.lines.last()?;
    let prompt = ShellPrompt::new(rendered_prompt, prompt_on_screen(screen, current).unwrap_or(rendered_prompt));
    let reader = Reader { screen, log, prompt };
    reader.output()
}

/// What stands before the line that is running now.
fn prompt_on_screen<'a>(screen: &'a Screen, current: &Line) -> Option<&'a str> {
    let typed = prompts::typed_spans(&screen.text, &current.text, screen.columns).pop()?;
    Some(&screen.text[prompts::start_of_row(&screen.text, typed.start)..typed.start])
}

struct Reader<'a> {
    screen: &'a Screen,
    log: &'a CommandLog,
    prompt: ShellPrompt,
}

impl Reader<'_> {
    fn output(&self) -> Option<String> {
        let text = &self.screen.text;
        let CommandLog { lines, subject } = self.log;
        let current = self.last_echo(lines.last()?, text.len())?;
        // A later prompt means that this is some other terminal's screen.
        if self.has_prompt(&text[current.span.end..]) {
            return None;
        }
        if subject + 1 == lines.len() {
            return Some(tidy(&text[current.span.end..]));
        }
        // The answer that followed it in the same line can't be told from its output.
        if lines[*subject].origin == Origin::Asked {
            return None;
        }
        let end = self.end_of_output(current)?;
        // The prompt is in the top row, so Ctrl-L may have erased the end of the output.
        if self.screen.possible_gap.is_some_and(|gap| gap <= end && text[gap..end].trim().is_empty()) {
            return None;
        }
        let echoes = self.echoes(&lines[*subject], end);
        if echoes.is_empty() {
            return self.rest_of_output(end);
        }
        let echo = self.own_echo(echoes, end)?;
        let end = self.before_redrawn_prompts(echo.span.end, end);
        let end = self.before_rows_from_hooks(&echo, end).max(echo.span.end);
        let output = &text[echo.span.end..end];
        if self.has_prompt(output) { None } else { Some(tidy(output)) }
    }

    /// Each place above `end` that shows this line being entered.
    fn echoes(&self, line: &Line, end: usize) -> Vec<Sighting> {
        let above = &self.screen.text[..end];
        match line.origin {
            Origin::Approved => approvals(above, self.screen.columns),
            _ => self.prompt.echoes(above, &line.text, self.screen.columns),
        }
    }

    fn last_echo(&self, line: &Line, end: usize) -> Option<Sighting> {
        if line.text.is_empty() {
            return self.prompt.all(&self.screen.text[..end]).next();
        }
        self.echoes(line, end).pop()
    }

    /// Where the first prompt after the subject starts.
    fn end_of_output(&self, current: Sighting) -> Option<usize> {
        let later = &self.log.lines[self.log.subject + 1..];
        let mut end = current.span.start;
        for line in later.iter().rev().skip(1) {
            end = self.last_echo(line, end)?.span.start;
        }
        for _ in 0..later[0].blanks {
            end = self.prompt.all(&self.screen.text[..end]).next()?.span.start;
        }
        Some(end)
    }

    /// Picks among the places that show the subject. Output can imitate one, so their number must
    /// be the number of times that it was run since the command before it.
    fn own_echo(&self, mut echoes: Vec<Sighting>, end: usize) -> Option<Sighting> {
        let CommandLog { lines, subject } = self.log;
        if lines[*subject].origin == Origin::Approved {
            let request = self.last_echo(&lines[subject.checked_sub(1)?], end);
            let asked_at = request.map_or(0, |request| request.span.end);
            return echoes.pop().filter(|approval| approval.span.start >= asked_at);
        }
        let wanted = prompts::essence(&lines[*subject].text);
        let is_repeat = |line: &&Line| line.origin == Origin::Typed && prompts::essence(&line.text) == wanted;
        let runs = lines[..=*subject].iter().rev().take_while(is_repeat).count();
        let earlier = &lines[..subject + 1 - runs];
        let previous = earlier.last().and_then(|line| self.echoes(line, end).pop());
        // Older commands remain and the previous one is gone: rows were erased, and these echoes are old.
        if previous.is_none() && self.shows_older_commands(earlier, end) {
            return None;
        }
        let floor = previous.clone().or_else(|| self.other_command_above(&echoes));
        echoes.retain(|echo| floor.as_ref().is_none_or(|floor| echo.typed_at > floor.typed_at));
        if echoes.iter().filter(|echo| echo.is_exact()).count() == runs {
            return echoes.into_iter().rfind(Sighting::is_exact);
        }
        let some_scrolled_away = previous.is_none() && echoes.len() < runs;
        let more_than_the_log_holds = earlier.is_empty() && lines.len() == MAX_LINES;
        if echoes.len() == runs || some_scrolled_away || more_than_the_log_holds { echoes.pop() } else { None }
    }

    fn shows_older_commands(&self, earlier: &[Line], end: usize) -> bool {
        let Some((previous, older)) = earlier.split_last() else { return false };
        let subject = &self.log.lines[self.log.subject];
        let is_shown = |line: &Line| line.text != subject.text && !self.echoes(line, end).is_empty();
        !previous.text.is_empty() && older.iter().any(is_shown)
    }

    /// Stands in for the previous command where the command log has none, as in a new shell.
    fn other_command_above(&self, echoes: &[Sighting]) -> Option<Sighting> {
        let text = &self.screen.text;
        let is_other = |prompt: &Sighting| {
            let is_echo = echoes.iter().any(|echo| echo.span.contains(&prompt.typed_at));
            prompt.is_exact() && !is_echo && !self.typed_at(prompt).is_empty()
        };
        self.prompt.all(&text[..echoes.last()?.span.start]).find(is_other)
    }

    /// What was typed at a prompt, without a right side.
    fn typed_at(&self, prompt: &Sighting) -> &str {
        let typed = &self.screen.text[prompt.typed_at..prompt.span.end];
        typed.split("   ").next().unwrap_or_default().trim()
    }

    /// Ctrl-L and a list of completions leave a prompt with the start of the next line.
    fn before_redrawn_prompts(&self, start: usize, mut end: usize) -> usize {
        let text = &self.screen.text;
        let next_line = &self.log.lines[self.log.subject + 1].text;
        for prompt in self.prompt.all(&text[..end]).take_while(|prompt| prompt.typed_at > start) {
            let typed = self.typed_at(&prompt);
            let is_last_row = prompt.span.end <= end && text[prompt.span.end..end].trim().is_empty();
            let is_sure = prompt.is_distinctive(text) || is_last_row || !typed.is_empty();
            if prompt.is_exact() && next_line.starts_with(typed) && is_sure {
                end = prompt.span.start;
            }
        }
        end.max(start)
    }

    /// A hook can print rows before each prompt. They show by standing above all of the earlier prompts.
    fn before_rows_from_hooks(&self, echo: &Sighting, end: usize) -> usize {
        let text = &self.screen.text;
        let starts = self.earlier_prompts(echo);
        let mut cut = end;
        for height in 0..=MAX_ROWS_FROM_HOOKS {
            let row_above =
                |start: &usize| text[..*start].lines().rev().filter(|row| !row.trim().is_empty()).nth(height);
            let rows: Vec<&str> = starts.iter().map(row_above).collect::<Option<_>>().unwrap_or_default();
            let Some(model) = rows.first() else { return cut };
            let is_alike = |row: &&str| prompts::shares_words(row, model) || row.trim_end().ends_with(model.trim());
            if self.prompt.all(model).any(|prompt| prompt.is_exact()) || !rows.iter().all(is_alike) {
                return cut;
            }
            match prompts::upper_row_in(text[..cut].trim_end(), model) {
                Some(start) => cut = start,
                None => return cut,
            }
        }
        end
    }

    /// Where the prompts up to the subject's start, last first. Empty if they are too few to learn from.
    fn earlier_prompts(&self, echo: &Sighting) -> Vec<usize> {
        let CommandLog { lines, subject } = self.log;
        let mut starts = Vec::new();
        let mut commands = HashSet::new();
        let mut shows_first_prompt = lines.len() < MAX_LINES;
        let mut below = echo.span.end;
        for line in lines[..=*subject].iter().rev().filter(|line| line.origin != Origin::Approved) {
            let Some(earlier) = self.last_echo(line, below) else {
                shows_first_prompt = false;
                break;
            };
            below = earlier.span.start;
            commands.insert(&line.text);
            if !self.was_redrawn(below) {
                starts.push(below);
            }
        }
        if shows_first_prompt || commands.len() >= ENOUGH_COMMANDS { starts } else { Vec::new() }
    }

    /// After Ctrl-L, the prompt is drawn again without running any hook.
    fn was_redrawn(&self, start: usize) -> bool {
        let above = self.screen.text[..start].trim_end();
        self.prompt.before(above, above.len()..above.len()).is_some_and(|prompt| prompt.is_exact())
    }

    /// All that is left of an output whose command has scrolled away or been cleared.
    fn rest_of_output(&self, end: usize) -> Option<String> {
        let rest = &self.screen.text[..self.before_redrawn_prompts(0, end)];
        let shows_a_prompt = self.prompt.all(rest).any(|prompt| prompt.is_exact());
        let shows_a_command = self.log.lines.iter().any(|line| self.is_after_symbol(line, rest));
        if self.screen.possible_gap.is_some() || shows_a_prompt || shows_a_command || rest.trim().is_empty() {
            return None;
        }
        // The first row may be the end of a longer line, and half of a secret would not be recognised.
        let rest = if rest.lines().count() > 100 { rest.split_once('\n')?.1 } else { rest };
        Some(format!("{START_IS_GONE}{}", tidy(rest)))
    }

    /// Whether the line may have been typed at a prompt that looked quite different.
    fn is_after_symbol(&self, line: &Line, text: &str) -> bool {
        let ends_prompt = |character: char| !character.is_alphanumeric() && character != ':';
        let spans = prompts::typed_spans(text, &line.text, self.screen.columns);
        spans.iter().any(|typed| text[..typed.start].trim_end_matches(' ').ends_with(ends_prompt))
    }

    fn has_prompt(&self, text: &str) -> bool {
        self.prompt.all(text).any(|prompt| {
            let asks = text[prompt.typed_at..prompt.span.end].contains("qq --why");
            prompt.is_exact() && (prompt.is_distinctive(text) || asks)
        })
    }
}

/// The rows where `-x` was told to run its command.
fn approvals(text: &str, columns: usize) -> Vec<Sighting> {
    let spans = |reply| prompts::typed_spans(text, &format!("{APPROVAL_PROMPT}{reply}"), columns);
    let replies = APPROVALS.into_iter().flat_map(|reply| [reply.into(), reply.to_uppercase()]);
    let mut spans: Vec<_> = replies.flat_map(spans).collect();
    spans.sort_by_key(|span| span.start);
    spans.into_iter().map(|span| Sighting { typed_at: span.start, span, likeness: Likeness::Same }).collect()
}

/// Without the terminal's padding, and without the sign that zsh or fish puts after an unfinished line.
fn tidy(output: &str) -> String {
    let visible = output.trim_end();
    let is_padded = output[visible.len()..].starts_with("  ");
    let signs: &[char] = if is_padded { &['⏎', '¶', '%', '#'] } else { &['⏎'] };
    let visible = visible.strip_suffix(signs).unwrap_or(visible);
    let rows = visible.lines().map(str::trim_end).skip_while(|row| row.is_empty());
    rows.flat_map(|row| [row, "\n"]).collect()
}
