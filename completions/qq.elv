
use builtin;
use str;

set edit:completion:arg-completer[qq] = {|@words|
    fn spaces {|n|
        builtin:repeat $n ' ' | str:join ''
    }
    fn cand {|text desc|
        edit:complex-candidate $text &display=$text' '(spaces (- 14 (wcswidth $text)))$desc
    }
    var command = 'qq'
    for word $words[1..-1] {
        if (str:has-prefix $word '-') {
            break
        }
        set command = $command';'$word
    }
    var completions = [
        &'qq'= {
            cand -f 'Attach a file, a folder or a pattern'
            cand --file 'Attach a file, a folder or a pattern'
            cand -m 'The model, such as sonnet (default), opus or haiku'
            cand --model 'The model, such as sonnet (default), opus or haiku'
            cand -r 'commit, pr, review, summarize, ... or ./FILE.md'
            cand --recipe 'commit, pr, review, summarize, ... or ./FILE.md'
            cand --schema 'Answer in checked JSON: ''name, age int'' or a file'
            cand --history 'List past exchanges, or search them'
            cand --run 'Run CMD, and explain it if it fails'
            cand -C 'Act as if started in DIR'
            cand --max-input 'Most content in one request [default: 200KiB]'
            cand --overflow 'For large input: auto (default), digest, split, truncate, error'
            cand --max-total 'Most text that one run may send [default: 4MiB]'
            cand --encoding 'The input''s encoding, such as windows-1252'
            cand --separator 'The table''s separator, such as '';'' or tab'
            cand --effort 'How hard it thinks: low (default), medium, high, xhigh or max'
            cand -s 'Replace the style part of the system prompt'
            cand --system 'Replace the style part of the system prompt'
            cand -p 'Use a profile from config.toml'
            cand --profile 'Use a profile from config.toml'
            cand --timeout 'Time limit for one request, at most 30m [default: 15m]'
            cand --max-cost 'Most that one run may cost, in US dollars'
            cand --then 'Run CMD on stdin''s bytes if the gate opens'
            cand --start 'A record is a matching line and the lines up to the next one'
            cand --field 'Send only this column or key; repeatable'
            cand --label 'The answer is one of these; also for a single question'
            cand --top 'Print the N records that best fit the question, best first'
            cand --sample 'Try N records, then say what all would cost and take'
            cand --against 'Score the answers against this column or key'
            cand -j 'Requests in flight, at most 64 [default: 5]'
            cand --jobs 'Requests in flight, at most 64 [default: 5]'
            cand --batch 'Records in one request [default: 50]'
            cand --color 'auto (default), always or never; NO_COLOR is honoured'
            cand --from 'Follow up on that exchange'
            cand --limit 'Most exchanges to list [default: 20]'
            cand --since 'Only exchanges since then, such as 7d or 2027-01-31'
            cand --show 'Print a stored answer'
            cand --export 'Print a whole conversation as Markdown'
            cand --forget 'Erase these exchanges, or all, from the files too'
            cand --pool 'The background pool: status, start or stop'
            cand --completions 'Print completions: bash, zsh, fish, elvish, powershell, nushell'
            cand --init 'Print the hook for bash, zsh or fish: eval "$(qq --init zsh)"'
            cand --list 'Print the recipes, profiles, models or ids, for completion'
            cand -c 'Follow up on the last question asked here'
            cand --continue 'Follow up on the last question asked here'
            cand --why 'Explain this shell''s last command; needs --init'
            cand -x 'Write a shell command, and offer to run it'
            cand --command 'Write a shell command, and offer to run it'
            cand --if 'Pass stdin on only if the answer is yes'
            cand --unless 'Pass stdin on only if the answer is no'
            cand --each 'Ask about every line; --csv does so for rows'
            cand -n 'Leave stdin alone, for `while read` loops and ssh'
            cand --no-stdin 'Leave stdin alone, for `while read` loops and ssh'
            cand -h 'Print help; --help has every option, --man more'
            cand --help 'Print help; --help has every option, --man more'
            cand -V 'Print the version'
            cand --version 'Print the version'
            cand --no-header 'The table''s first row is data'
            cand --send-secrets 'Send keys and passwords as they are, not as placeholders'
            cand --cache 'Reuse stored answers, so that a stopped run resumes'
            cand -q 'Give the exit code only; no reason is generated'
            cand --quiet 'Give the exit code only; no reason is generated'
            cand --csv 'A record is a row of a table or a workbook'
            cand --jsonl 'A record is a JSON value on a line, or in an array'
            cand --files 'A record is the file that a line names'
            cand -0 'Records end in NUL, not in a newline'
            cand --null 'Records end in NUL, not in a newline'
            cand --stream 'Stream into a pipe too'
            cand --raw 'Do not render Markdown'
            cand --code 'Print only the first code block'
            cand --json 'Print a JSON envelope; JSON Lines for records and lists'
            cand -i 'Show the answer, and ask before it goes down the pipe'
            cand --interactive 'Show the answer, and ask before it goes down the pipe'
            cand --stats 'Report tokens, cost and timing on stderr'
            cand --dry-run 'Print what would be sent, and send nothing'
            cand --here 'Only exchanges from this workspace'
            cand --last 'Print the answer that -c would follow up on'
            cand --usage 'Show tokens and cost by day and model'
            cand --incognito 'Leave no trace'
            cand --mcp 'Serve coding agents by the Model Context Protocol'
            cand --no-pool 'Run the pool inside this process, leaving nothing running'
            cand --doctor 'Check the set-up, and print each setting with its source'
            cand --man 'Print the manual page'
        }
    ]
    $completions[$command]
}
