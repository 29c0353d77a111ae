# COMPLETIONS
complete -c qq -s r -l recipe -r -F -a '(command qq --list recipes 2>/dev/null)'
complete -c qq -s p -l profile -x -a '(command qq --list profiles 2>/dev/null)'
complete -c qq -s m -l model -x -a '(command qq --list models 2>/dev/null)'
complete -c qq -l from -l show -l forget -l export -x -k -a '(command qq --list ids 2>/dev/null)'

function _qq_to_command
    set -l sentence (commandline | string collect | string replace -r '^qq ' '')
    test -n "$sentence"; or return
    echo
    if set -l written (printf '%s\n' $sentence | SHELL=fish command qq -x -)
        commandline -r -- (string join \n -- $written | string collect)
    end
    commandline -f repaint
end

# Escapes a ? or * that is typed into an unquoted question.
function _qq_insert_wildcard
    set -l before (commandline -pc | string collect)
    if string match -qr '^\s*qq ([^"\'\\\\<>]|\\\\.)*$' -- "$before"; and not string match -qr -- '(-f|--file) \S*$' "$before"
        commandline -i -- \\$argv[1]
    else
        commandline -i -- $argv[1]
    end
end

# An abbreviation is the one hook that runs when `qq ` is typed. Failing leaves the word as it is.
function _qq_warm
    command qq --pool start </dev/null >/dev/null 2>&1
    return 1
end

# Binds a key in a mode, unless the user or another tool has given it a use.
function _qq_bind -a mode key action
    bind --user -M $mode -- $key &>/dev/null; or bind -M $mode -- $key $action
end

if status is-interactive
    abbr --add qq --position command --function _qq_warm
    set -l typing_mode default
    contains -- "$fish_key_bindings" fish_vi_key_bindings fish_hybrid_key_bindings; and set typing_mode insert
    _qq_bind default \cg _qq_to_command
    _qq_bind insert \cg _qq_to_command
    # VS Code and zellij keep Ctrl-G for themselves, and fish copies the line with Ctrl-X.
    _qq_bind $typing_mode \eq _qq_to_command
    _qq_bind $typing_mode '?' '_qq_insert_wildcard "?"'
    _qq_bind $typing_mode '*' '_qq_insert_wildcard "*"'
end

# The rest serves --why and -x. src/shell/command_log.rs describes what qq is given.

function _qq_started --on-event fish_preexec
    set -g _qq_line (string sub -l 16000 -- $argv[1] | string collect)
    set -g _qq_folder $PWD
    _qq_wrap
    # fish can't run a function in the background, or two at once in a pipeline. So the wrapper steps
    # aside for a line that plainly has no use for it.
    if string match -qr '\bqq\s' -- $argv[1]; and not string match -qr -- '--why|--command|\s-\w*x' $argv[1]
        functions -e qq
        functions -q _qq_alias; and functions -c _qq_alias qq
    end
end

function _qq_ended --on-event fish_postexec
    set -l last $status $pipestatus
    _qq_close_line (string join , $last)
    _qq_wrap
end

function _qq_refused --on-event fish_posterror
    set -g _qq_line (string sub -l 16000 -- $argv[1] | string collect)
    set -g _qq_folder $PWD
    _qq_close_line 123
end

function _qq_at_prompt --on-event fish_prompt
    set -g _qq_blanks (math $_qq_blanks + 1)
end

# Adds the running line, with its statuses, to the last lines.
function _qq_close_line -a last
    string match -qr '(?m)^\s*[^\s#]' -- "$_qq_line"; or return 0
    set -q _qq_kind[2]; or set -a _qq_kind $last
    set -ga _qq_lines "$_qq_kind $(math max 0, $_qq_blanks) $_qq_line"
    set -ga _qq_folders "$_qq_folder"
    set -q _qq_lines[20]; and set -e _qq_lines[1]
    set -q _qq_folders[20]; and set -e _qq_folders[1]
    set -g _qq_line ''
    set -g _qq_kind typed
    set -g _qq_blanks -1
end

function _qq_return
    return $argv[1]
end

function _qq_note_question -a last
    set -g _qq_kind asked (string join , $argv)
    # The prompt that matters is the one that followed the command.
    string match -q 'asked *' -- "$_qq_lines[-1]"; and return
    set -l mode (functions -q fish_mode_prompt; and fish_mode_prompt </dev/null)
    set -l rows (_qq_return $last; fish_prompt </dev/null)
    set -g _qq_prompt "$mode$(string join \n -- $rows)"
end

function _qq_add_to_history -a text
    if not string match -q '3.*' $version
        builtin history append -- $text
        return
    end
    # fish 3 can add an entry only through its file.
    set -l name fish
    set -q fish_history; and set name $fish_history
    test -n "$name" -a -z "$fish_private_mode"; or return
    set -l escaped (string replace -a '\\' '\\\\' -- $text | string join '\n')
    builtin history save
    printf '- cmd: %s\n  when: %s\n' $escaped (math (date +%s) - 1) >>$__fish_user_data_dir/$name"_history"
    builtin history merge
end

function _qq_program
    if functions -q _qq_alias
        _qq_alias $argv
    else
        command qq $argv
    end
end

function _qq_call
    set -l _qq_status $status $pipestatus
    set -fx QQ_HOOK_SHELL (status fish-path)
    if contains -- --why $argv
        _qq_note_question $_qq_status
        set -fx QQ_HOOK_PROMPT $_qq_prompt
        set -fx QQ_HOOK_COLUMNS $COLUMNS
        set -fx QQ_HOOK_LINES 0
        set -l folders $_qq_folders "$_qq_folder"
        for _qq_entry in $_qq_lines "$_qq_kind $(math max 0, $_qq_blanks) $_qq_line"
            set QQ_HOOK_LINES (math $QQ_HOOK_LINES + 1)
            set -fx QQ_HOOK_LINE_$QQ_HOOK_LINES $_qq_entry
            set -fx QQ_HOOK_FOLDER_$QQ_HOOK_LINES $folders[$QQ_HOOK_LINES]
        end
    end
    if not isatty stdout; or not string match -qr -- '^(--command$|-\w*x)' $argv
        _qq_program $argv
        return
    end
    # In a pipeline, a function's own stdout can't be redirected.
    begin
        QQ_HOOK_FD=9 _qq_program $argv 9>&1 >/dev/tty
    end | read -gz _qq_approved
    return $pipestatus[1]
end

# Runs inside the `eval` of an approved command, since that hides the statuses of a pipeline.
function _qq_note_outcome
    set -l last $status $pipestatus
    set -g _qq_kind approved (string join , $last)
    return $last[1]
end

# In fish an alias is a function too. One that the user has made, before the hook or after it, goes inside this one.
function _qq_wrap
    functions -q qq; and functions qq | string match -q '*_qq_call*'; and return
    functions -e _qq_alias
    functions -q qq; and functions -c qq _qq_alias
    function qq
        _qq_call $argv; or return
        test -n "$_qq_approved"; or return 0
        set -l _qq_command $_qq_approved
        set -g _qq_approved ''
        _qq_close_line 0
        set -g _qq_line $_qq_command
        set -g _qq_folder $PWD
        set -g _qq_kind approved
        _qq_add_to_history $_qq_command
        eval $_qq_command\n\n_qq_note_outcome </dev/tty
    end
end

if status is-interactive
    _qq_wrap
    if not set -q _qq_kind
        set -g _qq_kind typed
        set -g _qq_blanks -1
    end
end
