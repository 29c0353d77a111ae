complete -c qq -s f -l file -d 'Attach a file, a folder or a pattern' -r -F
complete -c qq -s m -l model -d 'The model, such as sonnet (default), opus or haiku' -r -f
complete -c qq -s r -l recipe -d 'commit, pr, review, summarize, ... or ./FILE.md' -r -F
complete -c qq -l schema -d 'Answer in checked JSON: \'name, age int\' or a file' -r -F
complete -c qq -l history -d 'List past exchanges, or search them' -r -f
complete -c qq -l run -d 'Run CMD, and explain it if it fails' -r
complete -c qq -s C -d 'Act as if started in DIR' -r -f -a "(__fish_complete_directories)"
complete -c qq -l max-input -d 'Most content in one request [default: 200KiB]' -r
complete -c qq -l overflow -d 'For large input: auto (default), digest, split, truncate, error' -r -f -a "auto\t''
digest\t''
split\t''
truncate\t''
error\t''"
complete -c qq -l max-total -d 'Most text that one run may send [default: 4MiB]' -r
complete -c qq -l encoding -d 'The input\'s encoding, such as windows-1252' -r -f
complete -c qq -l separator -d 'The table\'s separator, such as \';\' or tab' -r -f
complete -c qq -l effort -d 'How hard it thinks: low (default), medium, high, xhigh or max' -r -f -a "low\t''
medium\t''
high\t''
xhigh\t''
max\t''"
complete -c qq -s s -l system -d 'Replace the style part of the system prompt' -r
complete -c qq -s p -l profile -d 'Use a profile from config.toml' -r -f
complete -c qq -l timeout -d 'Time limit for one request, at most 30m [default: 15m]' -r
complete -c qq -l max-cost -d 'Most that one run may cost, in US dollars' -r
complete -c qq -l then -d 'Run CMD on stdin\'s bytes if the gate opens' -r
complete -c qq -l start -d 'A record is a matching line and the lines up to the next one' -r
complete -c qq -l field -d 'Send only this column or key; repeatable' -r -f
complete -c qq -l label -d 'The answer is one of these; also for a single question' -r
complete -c qq -l top -d 'Print the N records that best fit the question, best first' -r
complete -c qq -l sample -d 'Try N records, then say what all would cost and take' -r
complete -c qq -l against -d 'Score the answers against this column or key' -r -f
complete -c qq -s j -l jobs -d 'Requests in flight, at most 64 [default: 5]' -r
complete -c qq -l batch -d 'Records in one request [default: 50]' -r
complete -c qq -l color -d 'auto (default), always or never; NO_COLOR is honoured' -r -f -a "auto\t''
always\t''
never\t''"
complete -c qq -l from -d 'Follow up on that exchange' -r -f
complete -c qq -l limit -d 'Most exchanges to list [default: 20]' -r
complete -c qq -l since -d 'Only exchanges since then, such as 7d or 2027-01-31' -r
complete -c qq -l show -d 'Print a stored answer' -r -f
complete -c qq -l export -d 'Print a whole conversation as Markdown' -r -f
complete -c qq -l forget -d 'Erase these exchanges, or all, from the files too' -r -f
complete -c qq -l pool -d 'The background pool: status, start or stop' -r -f -a "status\t''
start\t''
stop\t''"
complete -c qq -l completions -d 'Print completions: bash, zsh, fish, elvish, powershell, nushell' -r -f -a "bash\t''
zsh\t''
fish\t''
elvish\t''
powershell\t''
nushell\t''"
complete -c qq -l init -d 'Print the hook for bash, zsh or fish: eval "$(qq --init zsh)"' -r -f -a "bash\t''
zsh\t''
fish\t''"
complete -c qq -l list -d 'Print the recipes, profiles, models or ids, for completion' -r -f -a "recipes\t''
profiles\t''
models\t''
ids\t''"
complete -c qq -s c -l continue -d 'Follow up on the last question asked here'
complete -c qq -l why -d 'Explain this shell\'s last command; needs --init'
complete -c qq -s x -l command -d 'Write a shell command, and offer to run it'
complete -c qq -l if -d 'Pass stdin on only if the answer is yes'
complete -c qq -l unless -d 'Pass stdin on only if the answer is no'
complete -c qq -l each -d 'Ask about every line; --csv does so for rows'
complete -c qq -s n -l no-stdin -d 'Leave stdin alone, for `while read` loops and ssh'
complete -c qq -s h -l help -d 'Print help; --help has every option, --man more'
complete -c qq -s V -l version -d 'Print the version'
complete -c qq -l no-header -d 'The table\'s first row is data'
complete -c qq -l send-secrets -d 'Send keys and passwords as they are, not as placeholders'
complete -c qq -l cache -d 'Reuse stored answers, so that a stopped run resumes'
complete -c qq -s q -l quiet -d 'Give the exit code only; no reason is generated'
complete -c qq -l csv -d 'A record is a row of a table or a workbook'
complete -c qq -l jsonl -d 'A record is a JSON value on a line, or in an array'
complete -c qq -l files -d 'A record is the file that a line names'
complete -c qq -s 0 -l null -d 'Records end in NUL, not in a newline'
complete -c qq -l stream -d 'Stream into a pipe too'
complete -c qq -l raw -d 'Do not render Markdown'
complete -c qq -l code -d 'Print only the first code block'
complete -c qq -l json -d 'Print a JSON envelope; JSON Lines for records and lists'
complete -c qq -s i -l interactive -d 'Show the answer, and ask before it goes down the pipe'
complete -c qq -l stats -d 'Report tokens, cost and timing on stderr'
complete -c qq -l dry-run -d 'Print what would be sent, and send nothing'
complete -c qq -l here -d 'Only exchanges from this workspace'
complete -c qq -l last -d 'Print the answer that -c would follow up on'
complete -c qq -l usage -d 'Show tokens and cost by day and model'
complete -c qq -l incognito -d 'Leave no trace'
complete -c qq -l mcp -d 'Serve coding agents by the Model Context Protocol'
complete -c qq -l no-pool -d 'Run the pool inside this process, leaving nothing running'
complete -c qq -l doctor -d 'Check the set-up, and print each setting with its source'
complete -c qq -l man -d 'Print the manual page'
