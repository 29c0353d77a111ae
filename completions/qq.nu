module completions {

  def "nu-complete qq overflow" [] {
    [ "auto" "digest" "split" "truncate" "error" ]
  }

  def "nu-complete qq effort" [] {
    [ "low" "medium" "high" "xhigh" "max" ]
  }

  def "nu-complete qq color" [] {
    [ "auto" "always" "never" ]
  }

  def "nu-complete qq pool" [] {
    [ "status" "start" "stop" ]
  }

  def "nu-complete qq completions" [] {
    [ "bash" "zsh" "fish" "elvish" "powershell" "nushell" ]
  }

  def "nu-complete qq init" [] {
    [ "bash" "zsh" "fish" ]
  }

  def "nu-complete qq list" [] {
    [ "recipes" "profiles" "models" "ids" ]
  }

  # Ask a model something, the Unix way
  export extern qq [
    --file(-f): path          # Attach a file, a folder or a pattern
    --continue(-c)            # Follow up on the last question asked here
    --why                     # Explain this shell's last command; needs --init
    --command(-x)             # Write a shell command, and offer to run it
    --model(-m): string       # The model, such as sonnet (default), opus or haiku
    --recipe(-r): path        # commit, pr, review, summarize, ... or ./FILE.md
    --if                      # Pass stdin on only if the answer is yes
    --unless                  # Pass stdin on only if the answer is no
    --each                    # Ask about every line; --csv does so for rows
    --schema: path            # Answer in checked JSON: 'name, age int' or a file
    --no-stdin(-n)            # Leave stdin alone, for `while read` loops and ssh
    --history: string         # List past exchanges, or search them
    --help(-h)                # Print help; --help has every option, --man more
    --version(-V)             # Print the version
    --run: string             # Run CMD, and explain it if it fails
    -C: directory             # Act as if started in DIR
    --max-input: string       # Most content in one request [default: 200KiB]
    --overflow: string@"nu-complete qq overflow" # For large input: auto (default), digest, split, truncate, error
    --max-total: string       # Most text that one run may send [default: 4MiB]
    --encoding: string        # The input's encoding, such as windows-1252
    --separator: string       # The table's separator, such as ';' or tab
    --no-header               # The table's first row is data
    --send-secrets            # Send keys and passwords as they are, not as placeholders
    --effort: string@"nu-complete qq effort" # How hard it thinks: low (default), medium, high, xhigh or max
    --system(-s): string      # Replace the style part of the system prompt
    --profile(-p): string     # Use a profile from config.toml
    --timeout: string         # Time limit for one request, at most 30m [default: 15m]
    --max-cost: string        # Most that one run may cost, in US dollars
    --cache                   # Reuse stored answers, so that a stopped run resumes
    --quiet(-q)               # Give the exit code only; no reason is generated
    --then: string            # Run CMD on stdin's bytes if the gate opens
    --csv                     # A record is a row of a table or a workbook
    --jsonl                   # A record is a JSON value on a line, or in an array
    --files                   # A record is the file that a line names
    --start: string           # A record is a matching line and the lines up to the next one
    --null(-0)                # Records end in NUL, not in a newline
    --field: string           # Send only this column or key; repeatable
    --label: string           # The answer is one of these; also for a single question
    --top: string             # Print the N records that best fit the question, best first
    --sample: string          # Try N records, then say what all would cost and take
    --against: string         # Score the answers against this column or key
    --jobs(-j): string        # Requests in flight, at most 64 [default: 5]
    --batch: string           # Records in one request [default: 50]
    --stream                  # Stream into a pipe too
    --raw                     # Do not render Markdown
    --color: string@"nu-complete qq color" # auto (default), always or never; NO_COLOR is honoured
    --code                    # Print only the first code block
    --json                    # Print a JSON envelope; JSON Lines for records and lists
    --interactive(-i)         # Show the answer, and ask before it goes down the pipe
    --stats                   # Report tokens, cost and timing on stderr
    --dry-run                 # Print what would be sent, and send nothing
    --from: string            # Follow up on that exchange
    --limit: string           # Most exchanges to list [default: 20]
    --since: string           # Only exchanges since then, such as 7d or 2027-01-31
    --here                    # Only exchanges from this workspace
    --last                    # Print the answer that -c would follow up on
    --show: string            # Print a stored answer
    --export: string          # Print a whole conversation as Markdown
    --forget: string          # Erase these exchanges, or all, from the files too
    --usage                   # Show tokens and cost by day and model
    --incognito               # Leave no trace
    --mcp                     # Serve coding agents by the Model Context Protocol
    --pool: string@"nu-complete qq pool" # The background pool: status, start or stop
    --no-pool                 # Run the pool inside this process, leaving nothing running
    --doctor                  # Check the set-up, and print each setting with its source
    --completions: string@"nu-complete qq completions" # Print completions: bash, zsh, fish, elvish, powershell, nushell
    --man                     # Print the manual page
    --init: string@"nu-complete qq init" # Print the hook for bash, zsh or fish: eval "$(qq --init zsh)"
    --list: string@"nu-complete qq list" # Print the recipes, profiles, models or ids, for completion
    ...question: string       # What to ask. Options and paths to attach may follow it if it is quoted
  ]

}

export use completions *
