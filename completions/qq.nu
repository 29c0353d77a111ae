module completions {

  def "nu-complete qq overflow" [] {
    [ "split" "truncate" "error" ]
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
    --file(-f): path          # Attach a file; repeatable
    --no-stdin(-n)            # Leave stdin alone, for `while read` loops and ssh
    --continue(-c)            # Follow up on the last question asked here
    --model(-m): string       # The model, such as sonnet (default), opus or haiku
    --recipe(-r): string      # commit, pr, review, summarize, criteria, triage
    --command(-x)             # Write a shell command, and offer to run it
    --if                      # Pass stdin on only if the answer is yes
    --unless                  # Pass stdin on only if the answer is no
    --each                    # Ask about every line; with a gate, filter lines
    --schema: path            # Answer in checked JSON: 'name, age int' or a file
    --history: string         # List past exchanges, or search them
    --help(-h)                # Print help; --help has every option
    --version(-V)             # Print the version
    -C: directory             # Act as if started in DIR
    --max-input: string       # Most content in one request [default: 200KiB; for a gate, --max-total]
    --overflow: string@"nu-complete qq overflow" # What to do past --max-input; a gate is never split or truncated [default: split]
    --max-total: string       # Most text that one run may send, prompts and repeats included [default: 4MiB]
    --effort: string@"nu-complete qq effort" # How hard the model thinks [default: low]
    --system(-s): string      # Replace the style part of the system prompt
    --profile(-p): string     # Use a profile from config.toml
    --timeout: string         # Time limit for one request, at most 30m [default: 15m]
    --quiet(-q)               # Give the exit code only; no reason is generated
    --then: string            # Run CMD in sh with stdin's bytes if the gate opens, and exit with its status
    --null(-0)                # Records end in NUL, not in a newline
    --jobs(-j): string        # Requests in flight, for --each and split input; at most 64 [default: 5]
    --batch: string           # Records in one request; 1 keeps records from seeing each other [default: 25]
    --cache                   # Reuse the stored answer to an identical request or record, so a stopped run resumes
    --stream                  # Stream into a pipe too; exit 10 if a restarted answer differs from what was printed
    --raw                     # Do not render Markdown
    --color: string@"nu-complete qq color" # When to use colour; NO_COLOR is honoured [default: auto]
    --code                    # Print only the first code block
    --json                    # Print a JSON envelope; JSON Lines for --each and lists
    --interactive(-i)         # Show the answer on the terminal, and ask before it goes down the pipe
    --stats                   # Report tokens, cost and timing on stderr
    --dry-run                 # Print what would be sent, and send nothing
    --from: string            # Follow up on that exchange
    --limit: string           # Most exchanges to list [default: 20]
    --since: string           # Only exchanges since then, such as 7d or 2027-01-31
    --here                    # Only exchanges from this workspace
    --last                    # Print the answer that -c would follow up on
    --show: string            # Print a stored answer
    --forget: string          # Erase one exchange, or all, from the files too
    --usage                   # Show tokens and cost by day and model
    --incognito               # Leave no trace
    --pool: string@"nu-complete qq pool" # Look at, start or stop the background pool
    --no-pool                 # Run the pool inside this process, leaving nothing running
    --doctor                  # Check the set-up, and print each setting with its source
    --completions: string@"nu-complete qq completions" # Print completions
    --man                     # Print the manual page
    --init: string@"nu-complete qq init" # Print the shell integration: eval "$(qq --init zsh)"
    --list: string@"nu-complete qq list" # Print the names that the shell integration completes
    ...question: string       # What to ask. Options go before it, or after it if it is quoted
  ]

}

export use completions *
