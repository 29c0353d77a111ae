# COMPLETIONS
complete -c qq -s r -l recipe -x -a '(command qq --list recipes 2>/dev/null)'
complete -c qq -s p -l profile -x -a '(command qq --list profiles 2>/dev/null)'
complete -c qq -s m -l model -x -a '(command qq --list models 2>/dev/null)'
complete -c qq -l from -l show -l forget -x -k -a '(command qq --list ids 2>/dev/null)'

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

if status is-interactive
    abbr --add qq --position command --function _qq_warm
    for mode in default insert
        bind -M $mode \cg _qq_to_command
    end
    set -l typing_mode default
    contains -- "$fish_key_bindings" fish_vi_key_bindings fish_hybrid_key_bindings; and set typing_mode insert
    bind -M $typing_mode '?' '_qq_insert_wildcard "?"'
    bind -M $typing_mode '*' '_qq_insert_wildcard "*"'
end
