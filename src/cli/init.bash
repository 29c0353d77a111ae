# shellcheck shell=bash
# COMPLETIONS

_qq_with_names() {
  local kind
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    -r | --recipe) kind=recipes ;;
    -p | --profile) kind=profiles ;;
    -m | --model) kind=models ;;
    --from | --show | --forget | --export) kind=ids ;;
    *)
      _qq "$@"
      return
      ;;
  esac
  # With no match, as for a recipe's path, `-o default` completes files.
  # Not compgen -W, which would expand the names.
  local name
  COMPREPLY=()
  while IFS=$'\t' read -r name _; do
    [[ $name != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$(printf %q "$name")")
  done < <(command qq --list "$kind" 2>/dev/null)
}
complete -F _qq_with_names -o bashdefault -o default qq

_qq_to_command() {
  local written
  [[ -n $READLINE_LINE ]] || return
  written=$(printf '%s\n' "${READLINE_LINE#qq }" | SHELL=bash command qq -x -) || return
  READLINE_LINE=$written
  READLINE_POINT=${#written}
}

# Escapes a ? or * that is typed into an unquoted question.
_qq_insert_wildcard() {
  local before=${READLINE_LINE:0:READLINE_POINT} typed=$1
  local question='(^|[|;&] *)qq [^|;&<>"'\''\\$`]*(\\.[^|;&<>"'\''\\$`]*)*$' file='(-f|--file) [^ ]*$'
  if [[ $before =~ $question && ! $before =~ $file ]]; then typed=\\$1; fi
  READLINE_LINE=$before$typed${READLINE_LINE:READLINE_POINT}
  READLINE_POINT=$((READLINE_POINT + ${#typed}))
}

# Binds the key $1 to the command $2, unless the user or another tool has given it a use.
_qq_bind() {
  if [[ $_qq_bound != *$'\n'"\"$1\""* || $_qq_bound =~ $'\n'"\"$1\": "(self-insert|abort)$'\n' ]]; then
    # The last argument keeps $_ as it was.
    bind -m "$_qq_keymap" -x "\"$1\": $2 \"\$_\""
  fi
}

# Before bash 5, READLINE_POINT counts bytes, which would misplace text after a wide character.
if [[ $- == *i* && ${BASH_VERSINFO[0]} -ge 5 ]]; then
  for _qq_keymap in emacs vi-insert; do
    _qq_bound=$'\n'$(bind -m "$_qq_keymap" -psX)$'\n'
    _qq_bind '\C-g' _qq_to_command
    # VS Code and zellij keep Ctrl-G for themselves.
    _qq_bind '\C-xq' _qq_to_command
    _qq_bind '?' '_qq_insert_wildcard "?"'
    _qq_bind '*' '_qq_insert_wildcard "*"'
  done
  unset _qq_keymap _qq_bound
fi

# The rest serves --why and -x. src/shell/command_log.rs describes what qq is given.
#
# Reading a line back from the history takes a subshell, so only its number is noted until --why needs
# its text. That won't do once _qq_numbers_shift is set, because entries are erased or read in again.
# Each array has one element for each line that was run, and _qq_count is the last index.
#   _qq_starts   as the line starts: $?, the history's size, and the last simple command of the line before
#   _qq_words    as the line starts: $_, and the statuses of a pipeline
#   _qq_pipes    as the line starts: $PIPESTATUS
#   _qq_folders  as the line starts: $PWD
#   _qq_prompts  STATUS:SIZE for each prompt after the line, where STATUS is $? and $PIPESTATUS with commas
#   _qq_kinds    "asked STATUS" or "approved STATUS", unless it was simply typed
#   _qq_texts    its text, where a number won't do
#   _qq_tops     the history's newest entry at the prompt after it, where a number won't do

_qq_return() {
  return "$1"
}

_qq_newest_entry() {
  local entry
  entry=$(HISTTIMEFORMAT='' builtin history 1)
  printf %s "${entry#*[0-9][* ] }"
}

# Other tools move what PROMPT_COMMAND held into variables of their own.
_qq_list_prompt_commands() {
  _qq_prompt_commands="${PROMPT_COMMAND[*]-} ${precmd_functions[*]-}"
  _qq_prompt_commands+=" ${STARSHIP_PROMPT_COMMAND-} ${__vsc_original_prompt_command-}"
}

# The hook starts in PROMPT_COMMAND's first element. VS Code adopts that one, and takes any other for a command.
# If nobody has adopted it by the first prompt, it moves to an element of its own, where it gets the true $?.
_qq_settle() {
  _qq_is_prompting=1
  _qq_list_prompt_commands
  [[ ${PROMPT_COMMAND[0]-} == *_qq_at_prompt* ]] || return 0
  # shellcheck disable=SC2016
  local keep_status='_qq_return "$?"'
  PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]//_qq_at_prompt/$keep_status}
  # That would change $PIPESTATUS for what follows. It stays if alone, as kitty replaces an array that starts empty.
  PROMPT_COMMAND[0]=${PROMPT_COMMAND[0]#"$keep_status;"}
  PROMPT_COMMAND+=(_qq_at_prompt)
}

_qq_at_prompt() {
  local status=$? pipeline=${PIPESTATUS[*]} size=${HISTCMD-0}
  local previous=${_qq_prompts[_qq_count]-} start=${_qq_starts[_qq_count]-}
  _qq_settle
  previous=${previous##* }
  start=${start#* }
  if [[ -z $previous && -n $start && ${start%% *} != "$size" && -z $_qq_numbers_shift ]]; then
    _qq_numbers_shift=$_qq_count
  fi
  if [[ ${HISTCONTROL-} == *erasedups* || $_qq_prompt_commands == *'history -'[cr]* ]]; then
    : "${_qq_numbers_shift:=$_qq_count}"
  fi
  # A line with a syntax error enters the history without starting.
  if [[ $status == 2 && -n $previous && ${previous#*:} -lt $size ]]; then
    _qq_starts[++_qq_count]="${previous%:*} $size "
    _qq_folders[_qq_count]=${PWD-}
    [[ -z $_qq_numbers_shift ]] || _qq_texts[_qq_count]=$(_qq_newest_entry)
  fi
  _qq_prompts[_qq_count]+=" $status,${pipeline//[^0-9]/,}:$size"
  [[ -z $_qq_numbers_shift ]] || _qq_tops[_qq_count]=$(_qq_newest_entry)
  local old=$((_qq_count - 22))
  ((old < 1)) || unset _qq_{starts,words,pipes,folders,prompts,kinds,texts,tops}"[$old]"
  return "$status"
}

# Whether line $1 made a new entry in the history.
_qq_was_added() {
  local start=${_qq_starts[$1]#* } prompt=${_qq_prompts[$1 - 1]-}
  [[ -n $prompt ]] || prompt=${_qq_starts[$1 - 1]-} prompt=${prompt#* } prompt=${prompt%% *}
  [[ ${start%% *} -gt ${prompt##*:} || ${_qq_texts[$1]-} != "${_qq_tops[$1 - 1]-${_qq_texts[$1]-}}" ]]
}

# Prints the history's newest entry as it was when line $1 started.
_qq_entry_at() {
  local start=${_qq_starts[$1]#* } now=${_qq_starts[_qq_count]#* }
  if [[ -n ${_qq_texts[$1]+set} || -n $_qq_numbers_shift ]]; then
    printf %s "${_qq_texts[$1]-}"
  elif [[ ${start%% *} == "${now%% *}" ]]; then
    _qq_newest_entry
  else
    builtin history -p "!$((${start%% *} - 1))" 2>/dev/null
  fi
}

# The history leaves out both repeated and hidden lines. Line $1 repeats the entry $2 if it ended with
# the simple command that the entry ends with, or that line $3, which made the entry, ended with.
_qq_is_repeat() {
  [[ -o history && ${HISTSIZE-} != 0 ]] || return
  [[ ${HISTCONTROL-} == *ignore[sb]* || -n ${HISTIGNORE-} ]] || return 0
  if (($1 == _qq_count)); then
    [[ $2 == *--why* || ${_qq_kinds[$3]-} == asked* ]]
  elif (($3 > 0)); then
    [[ ${_qq_starts[$1 + 1]#* * } == "${_qq_starts[$3 + 1]#* * }" && ${_qq_words[$1 + 1]-} == "${_qq_words[$3 + 1]-}" ]]
  else
    local last=${_qq_starts[$1 + 1]#* * }
    [[ -n $last && " $2" == *" $last" ]]
  fi
}

# Prints "KIND STATUS BLANKS" for line $1.
_qq_facts() {
  local kind=${_qq_kinds[$1]-typed} next=${_qq_starts[$1 + 1]-0} before after
  IFS=' ' read -ra before <<<"${_qq_prompts[$1 - 1]-}"
  IFS=' ' read -ra after <<<"${_qq_prompts[$1]-}"
  local status="${next%% *} ${_qq_pipes[$1 + 1]-}"
  # Ctrl-C at a prompt has changed it since.
  [[ $status != 130\ * || -z ${after[0]-} ]] || status=${after[0]%:*}
  status=${status//[^0-9]/,}
  [[ $kind == *\ * ]] || kind+=" $status"
  _qq_entry="$kind $((${#before[@]} > 1 ? ${#before[@]} - 1 : 0))"
}

# Runs qq with the last lines in its environment.
_qq_with_lines() {
  local _qq_line _qq_text _qq_entry _qq_adder=0
  local -x QQ_HOOK_LINES=0 QQ_HOOK_PROMPT=$_qq_prompt QQ_HOOK_COLUMNS=${COLUMNS-80}
  for ((_qq_line = _qq_count > 20 ? _qq_count - 19 : 1; _qq_line <= _qq_count; _qq_line++)); do
    _qq_text=$(_qq_entry_at "$_qq_line" || :)
    if [[ ${_qq_kinds[_qq_line]-} == approved* ]] || _qq_was_added "$_qq_line"; then
      _qq_adder=$_qq_line
    elif ! _qq_is_repeat "$_qq_line" "$_qq_text" "$_qq_adder"; then
      _qq_text=
    fi
    _qq_facts "$_qq_line"
    QQ_HOOK_LINES=$((QQ_HOOK_LINES + 1))
    local -x "QQ_HOOK_LINE_$QQ_HOOK_LINES=$_qq_entry ${_qq_text:0:16000}"
    local -x "QQ_HOOK_FOLDER_$QQ_HOOK_LINES=${_qq_folders[_qq_line]-}"
  done
  command qq "$@"
}

_qq_note_question() {
  _qq_kinds[_qq_count]="asked ${1//[^0-9]/,}"
  # The prompt that matters is the one that followed the command.
  [[ ${_qq_kinds[_qq_count - 1]-} != asked* ]] || return 0
  _qq_return "${1%% *}" && :
  _qq_prompt=${PS1@P}
}

_qq_note_approved() {
  # The first `history -s` replaces the line that is running.
  if _qq_was_added "$_qq_count"; then builtin history -s -- "$(_qq_newest_entry)"; fi
  builtin history -s -- "$1"
  _qq_starts[++_qq_count]="0 $((HISTCMD + 1)) "
  _qq_folders[_qq_count]=${PWD-}
  _qq_kinds[_qq_count]=approved
  _qq_texts[_qq_count]=$1
}

# Runs inside the `eval` of an approved command, since that hides the statuses of a pipeline.
_qq_note_outcome() {
  local last="$? ${PIPESTATUS[*]}"
  _qq_kinds[_qq_count]="approved ${last//[^0-9]/,}"
  return "${last%% *}"
}

_qq_call() {
  local _qq_status="$? ${PIPESTATUS[*]}" _qq_word _qq_run=(command qq) _qq_offers='' _qq_approved
  for _qq_word; do
    case $_qq_word in
      --why) _qq_run=(_qq_with_lines) && _qq_note_question "$_qq_status" ;;
      --command | -x* | -[!-]*x*) _qq_offers=1 ;;
    esac
  done
  if [[ -z $_qq_offers && ${_qq_run[0]} == command ]]; then
    # Spelled out, because `jobs` shows this line.
    command qq "$@"
    return
  elif [[ -z $_qq_offers || ! -t 1 || $BASH_SUBSHELL != 0 ]]; then
    QQ_HOOK_SHELL=$BASH "${_qq_run[@]}" "$@"
    return
  fi
  { _qq_approved=$(QQ_HOOK_SHELL=$BASH QQ_HOOK_FD=9 "${_qq_run[@]}" "$@" 9>&1 >&8 8>&-); } 8>&1 || return
  [[ -n $_qq_approved ]] || return 0
  _qq_note_approved "$_qq_approved"
  set --
  eval -- "$_qq_approved"$'\n\n_qq_note_outcome' </dev/tty
}

# PS0 is expanded as a line starts. This looks up a key that doesn't exist, for the assignments in the key.
# shellcheck disable=SC2016
_qq_watch_lines() {
  local key='$((++_qq_count))'
  key+='${_qq_starts[_qq_count]:=$? ${HISTCMD-0} $BASH_COMMAND}'
  key+='${_qq_words[_qq_count]:=$_ ${PIPESTATUS[1]+${PIPESTATUS[*]}}}'
  key+='${_qq_pipes[_qq_count]:=${PIPESTATUS[*]}}'
  # A later line of .bashrc has assigned to PROMPT_COMMAND. The hook comes back, in an element that is surely free.
  key+='${_qq_is_prompting:-${VSCODE_SHELL_INTEGRATION:-${PROMPT_COMMAND[99]:=_qq_at_prompt}}}'
  key+='${_qq_folders[_qq_count]:=${PWD-}}'
  key+='${_qq_numbers_shift:+${_qq_texts[_qq_count]:=$(_qq_newest_entry)}}'
  # A child shell may inherit PS0, but no array.
  [[ ${PS0-} == *_qq_nothing* ]] || PS0=${PS0-}'${_qq_starts+${_qq_nothing['$key']-}}'
}

if [[ $- == *i* ]] && ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) && shopt -q promptvars; then
  function qq { _qq_call "$@"; }
  if [[ -z ${_qq_count-} ]]; then
    declare -g _qq_count=0 _qq_numbers_shift='' _qq_prompt='' _qq_is_prompting=''
    declare -ga _qq_starts=('') _qq_words=() _qq_pipes=() _qq_folders=() _qq_prompts=()
    declare -ga _qq_kinds=() _qq_texts=() _qq_tops=()
    declare -gA _qq_nothing=()
    # Only with a trap on ERR does a ( subshell ) show in BASH_COMMAND.
    [[ -n $(trap -p ERR) ]] || trap '' ERR
  fi
  _qq_watch_lines
  _qq_list_prompt_commands
  if [[ $_qq_prompt_commands == *_qq_at_prompt* ]]; then
    :
  elif [[ ${PROMPT_COMMAND[*]-} == *__bp_interactive_mode ]]; then
    # bash-preexec is running, and needs to stay last.
    precmd_functions+=(_qq_at_prompt)
  elif [[ ${PROMPT_COMMAND[0]-} == __vsc_prompt_cmd* ]]; then
    # VS Code's script came first.
    __vsc_original_prompt_command="_qq_at_prompt;${__vsc_original_prompt_command-}"
    PROMPT_COMMAND[0]=__vsc_prompt_cmd_original
  else
    PROMPT_COMMAND[0]=_qq_at_prompt${PROMPT_COMMAND[0]:+;${PROMPT_COMMAND[0]}}
  fi
fi
