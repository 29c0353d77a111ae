
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'qq' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'qq'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'qq' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'Attach a file, a folder or a pattern')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'Attach a file, a folder or a pattern')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The model, such as sonnet (default), opus or haiku')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The model, such as sonnet (default), opus or haiku')
            [CompletionResult]::new('-r', '-r', [CompletionResultType]::ParameterName, 'commit, pr, review, summarize, ... or ./FILE.md')
            [CompletionResult]::new('--recipe', '--recipe', [CompletionResultType]::ParameterName, 'commit, pr, review, summarize, ... or ./FILE.md')
            [CompletionResult]::new('--schema', '--schema', [CompletionResultType]::ParameterName, 'Answer in checked JSON: ''name, age int'' or a file')
            [CompletionResult]::new('--history', '--history', [CompletionResultType]::ParameterName, 'List past exchanges, or search them')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Run CMD, and explain it if it fails')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Act as if started in DIR')
            [CompletionResult]::new('--max-input', '--max-input', [CompletionResultType]::ParameterName, 'Most content in one request [default: 200KiB]')
            [CompletionResult]::new('--overflow', '--overflow', [CompletionResultType]::ParameterName, 'For large input: auto (default), digest, split, truncate, error')
            [CompletionResult]::new('--max-total', '--max-total', [CompletionResultType]::ParameterName, 'Most text that one run may send [default: 4MiB]')
            [CompletionResult]::new('--encoding', '--encoding', [CompletionResultType]::ParameterName, 'The input''s encoding, such as windows-1252')
            [CompletionResult]::new('--separator', '--separator', [CompletionResultType]::ParameterName, 'The table''s separator, such as '';'' or tab')
            [CompletionResult]::new('--effort', '--effort', [CompletionResultType]::ParameterName, 'How hard it thinks: low (default), medium, high, xhigh or max')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'Replace the style part of the system prompt')
            [CompletionResult]::new('--system', '--system', [CompletionResultType]::ParameterName, 'Replace the style part of the system prompt')
            [CompletionResult]::new('-p', '-p', [CompletionResultType]::ParameterName, 'Use a profile from config.toml')
            [CompletionResult]::new('--profile', '--profile', [CompletionResultType]::ParameterName, 'Use a profile from config.toml')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Time limit for one request, at most 30m [default: 15m]')
            [CompletionResult]::new('--max-cost', '--max-cost', [CompletionResultType]::ParameterName, 'Most that one run may cost, in US dollars')
            [CompletionResult]::new('--then', '--then', [CompletionResultType]::ParameterName, 'Run CMD on stdin''s bytes if the gate opens')
            [CompletionResult]::new('--start', '--start', [CompletionResultType]::ParameterName, 'A record is a matching line and the lines up to the next one')
            [CompletionResult]::new('--field', '--field', [CompletionResultType]::ParameterName, 'Send only this column or key; repeatable')
            [CompletionResult]::new('--label', '--label', [CompletionResultType]::ParameterName, 'The answer is one of these; also for a single question')
            [CompletionResult]::new('--top', '--top', [CompletionResultType]::ParameterName, 'Print the N records that best fit the question, best first')
            [CompletionResult]::new('--sample', '--sample', [CompletionResultType]::ParameterName, 'Try N records, then say what all would cost and take')
            [CompletionResult]::new('--against', '--against', [CompletionResultType]::ParameterName, 'Score the answers against this column or key')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'Requests in flight, at most 64 [default: 5]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'Requests in flight, at most 64 [default: 5]')
            [CompletionResult]::new('--batch', '--batch', [CompletionResultType]::ParameterName, 'Records in one request [default: 50]')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'auto (default), always or never; NO_COLOR is honoured')
            [CompletionResult]::new('--from', '--from', [CompletionResultType]::ParameterName, 'Follow up on that exchange')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'Most exchanges to list [default: 20]')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only exchanges since then, such as 7d or 2027-01-31')
            [CompletionResult]::new('--show', '--show', [CompletionResultType]::ParameterName, 'Print a stored answer')
            [CompletionResult]::new('--export', '--export', [CompletionResultType]::ParameterName, 'Print a whole conversation as Markdown')
            [CompletionResult]::new('--forget', '--forget', [CompletionResultType]::ParameterName, 'Erase these exchanges, or all, from the files too')
            [CompletionResult]::new('--pool', '--pool', [CompletionResultType]::ParameterName, 'The background pool: status, start or stop')
            [CompletionResult]::new('--completions', '--completions', [CompletionResultType]::ParameterName, 'Print completions: bash, zsh, fish, elvish, powershell, nushell')
            [CompletionResult]::new('--init', '--init', [CompletionResultType]::ParameterName, 'Print the hook for bash, zsh or fish: eval "$(qq --init zsh)"')
            [CompletionResult]::new('--list', '--list', [CompletionResultType]::ParameterName, 'Print the recipes, profiles, models or ids, for completion')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Follow up on the last question asked here')
            [CompletionResult]::new('--continue', '--continue', [CompletionResultType]::ParameterName, 'Follow up on the last question asked here')
            [CompletionResult]::new('--why', '--why', [CompletionResultType]::ParameterName, 'Explain this shell''s last command; needs --init')
            [CompletionResult]::new('-x', '-x', [CompletionResultType]::ParameterName, 'Write a shell command, and offer to run it')
            [CompletionResult]::new('--command', '--command', [CompletionResultType]::ParameterName, 'Write a shell command, and offer to run it')
            [CompletionResult]::new('--if', '--if', [CompletionResultType]::ParameterName, 'Pass stdin on only if the answer is yes')
            [CompletionResult]::new('--unless', '--unless', [CompletionResultType]::ParameterName, 'Pass stdin on only if the answer is no')
            [CompletionResult]::new('--each', '--each', [CompletionResultType]::ParameterName, 'Ask about every line; --csv does so for rows')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'Leave stdin alone, for `while read` loops and ssh')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'Leave stdin alone, for `while read` loops and ssh')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help; --help has every option, --man more')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help; --help has every option, --man more')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print the version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print the version')
            [CompletionResult]::new('--no-header', '--no-header', [CompletionResultType]::ParameterName, 'The table''s first row is data')
            [CompletionResult]::new('--send-secrets', '--send-secrets', [CompletionResultType]::ParameterName, 'Send keys and passwords as they are, not as placeholders')
            [CompletionResult]::new('--cache', '--cache', [CompletionResultType]::ParameterName, 'Reuse stored answers, so that a stopped run resumes')
            [CompletionResult]::new('-q', '-q', [CompletionResultType]::ParameterName, 'Give the exit code only; no reason is generated')
            [CompletionResult]::new('--quiet', '--quiet', [CompletionResultType]::ParameterName, 'Give the exit code only; no reason is generated')
            [CompletionResult]::new('--csv', '--csv', [CompletionResultType]::ParameterName, 'A record is a row of a table or a workbook')
            [CompletionResult]::new('--jsonl', '--jsonl', [CompletionResultType]::ParameterName, 'A record is a JSON value on a line, or in an array')
            [CompletionResult]::new('--files', '--files', [CompletionResultType]::ParameterName, 'A record is the file that a line names')
            [CompletionResult]::new('-0', '-0', [CompletionResultType]::ParameterName, 'Records end in NUL, not in a newline')
            [CompletionResult]::new('--null', '--null', [CompletionResultType]::ParameterName, 'Records end in NUL, not in a newline')
            [CompletionResult]::new('--stream', '--stream', [CompletionResultType]::ParameterName, 'Stream into a pipe too')
            [CompletionResult]::new('--raw', '--raw', [CompletionResultType]::ParameterName, 'Do not render Markdown')
            [CompletionResult]::new('--code', '--code', [CompletionResultType]::ParameterName, 'Print only the first code block')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print a JSON envelope; JSON Lines for records and lists')
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Show the answer, and ask before it goes down the pipe')
            [CompletionResult]::new('--interactive', '--interactive', [CompletionResultType]::ParameterName, 'Show the answer, and ask before it goes down the pipe')
            [CompletionResult]::new('--stats', '--stats', [CompletionResultType]::ParameterName, 'Report tokens, cost and timing on stderr')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print what would be sent, and send nothing')
            [CompletionResult]::new('--here', '--here', [CompletionResultType]::ParameterName, 'Only exchanges from this workspace')
            [CompletionResult]::new('--last', '--last', [CompletionResultType]::ParameterName, 'Print the answer that -c would follow up on')
            [CompletionResult]::new('--usage', '--usage', [CompletionResultType]::ParameterName, 'Show tokens and cost by day and model')
            [CompletionResult]::new('--incognito', '--incognito', [CompletionResultType]::ParameterName, 'Leave no trace')
            [CompletionResult]::new('--mcp', '--mcp', [CompletionResultType]::ParameterName, 'Serve coding agents by the Model Context Protocol')
            [CompletionResult]::new('--no-pool', '--no-pool', [CompletionResultType]::ParameterName, 'Run the pool inside this process, leaving nothing running')
            [CompletionResult]::new('--doctor', '--doctor', [CompletionResultType]::ParameterName, 'Check the set-up, and print each setting with its source')
            [CompletionResult]::new('--man', '--man', [CompletionResultType]::ParameterName, 'Print the manual page')
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
