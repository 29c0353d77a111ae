# The completions are defined on first use, so that they cost nothing at start-up.
_qq_with_names() {
  local kind
  case $words[CURRENT-1] in
    -r|--recipe) kind=recipes ;;
    -p|--profile) kind=profiles ;;
    -m|--model) kind=models ;;
    --from|--show|--forget|--export) kind=ids ;;
    *)
      if (( ! $+_qq_loaded )); then
        eval "$(command qq --completions zsh)"
        compdef _qq_with_names qq
        typeset -g _qq_loaded=1
      fi
      _qq "$@"
      return
      ;;
  esac
  local -a names=(${(f)"$(command qq --list $kind 2>/dev/null)"})
  names=("${(@)${(@)names//:/\\:}/$'\t'/:}")
  _describe -V $kind names || { [[ $kind == recipes ]] && _files }
}

# compinit may run later in .zshrc than this does.
_qq_register() {
  emulate -L zsh
  (( $+functions[compdef] )) || return 0
  compdef _qq_with_names qq
  precmd_functions=(${precmd_functions:#_qq_register})
}
autoload -Uz add-zsh-hook
add-zsh-hook precmd _qq_register

# The user's own alias stays.
[[ ${aliases[qq]-} == noglob\ * ]] || alias qq="noglob ${aliases[qq]-qq}"

_qq_to_command() {
  [[ -n $BUFFER ]] || return
  local written
  zle -I
  if written=$(print -r -- "${BUFFER#qq }" | SHELL=zsh command qq -x -); then
    BUFFER=$written
    CURSOR=$#BUFFER
  fi
}

_qq_warm() {
  emulate -L zsh
  if [[ $BUFFER != 'qq '* ]]; then
    typeset -g _qq_warmed=
  elif [[ -z ${_qq_warmed-} ]]; then
    typeset -g _qq_warmed=1
    (command qq --pool start </dev/null >/dev/null 2>&1 &)
  fi
}

# Takes only the keys that neither the user nor another tool has given a use. VS Code and zellij keep Ctrl-G.
_qq_bind() {
  emulate -L zsh
  local keymap key
  for keymap key in emacs '^G' viins '^G' emacs '^Xq' viins '^Xq'; do
    if [[ $(bindkey -M $keymap $key) == *\ (send-break|list-expand|undefined-key) ]]; then
      bindkey -M $keymap $key _qq_to_command
    fi
  done
}

if [[ -o zle ]]; then
  zle -N _qq_to_command
  _qq_bind
  autoload -Uz add-zle-hook-widget
  add-zle-hook-widget line-pre-redraw _qq_warm
fi

# The rest serves --why and -x. src/shell/command_log.rs describes what qq is given.

# Unlike preexec, this also sees a line with a syntax error.
_qq_entered() {
  emulate -L zsh
  [[ $1 == '#'* || -z ${1//[[:space:]]} ]] || _qq_line=${1%$'\n'}
  _qq_folder=$PWD
}

_qq_started() {
  _qq_line=${1:-$3}
  _qq_folder=$PWD
}

# Adds the running line, with the statuses $1, to the last lines.
_qq_close_line() {
  emulate -L zsh
  _qq_lines+=("${_qq_asked:-$_qq_kind ${_qq_outcome:-$1}} $_qq_blanks ${_qq_line[1,16000]}")
  _qq_folders+=("$_qq_folder")
  (( $#_qq_lines < 20 )) || shift _qq_lines _qq_folders
  [[ -n $_qq_asked || $_qq_line == *--why* ]] || _qq_prompt=
  _qq_line= _qq_kind=typed _qq_asked= _qq_outcome= _qq_blanks=0
}

_qq_at_prompt() {
  local last="$?,${(j:,:)pipestatus[@]}"
  if [[ -n $_qq_line ]]; then
    _qq_close_line $last
  else
    (( ++_qq_blanks ))
  fi
  return 0
}

_qq_return() {
  return $1
}

_qq_note_question() {
  _qq_asked="asked $1"
  # The prompt that matters is the one that followed the command.
  [[ -z $_qq_prompt || $_qq_line == ?*[\;\|]*qq* ]] || return 0
  _qq_return ${1%%,*} && :
  _qq_prompt=${(%%)PS1}
}

# Runs qq with the last lines in its environment.
_qq_with_lines() {
  emulate -L zsh
  local -x QQ_HOOK_LINES=0 QQ_HOOK_PROMPT=$_qq_prompt QQ_HOOK_COLUMNS=$COLUMNS
  local _qq_entry
  for _qq_entry in $_qq_lines "$_qq_asked $_qq_blanks ${_qq_line[1,16000]}"; do
    (( ++QQ_HOOK_LINES ))
    local -x "QQ_HOOK_LINE_$QQ_HOOK_LINES=$_qq_entry"
    local -x "QQ_HOOK_FOLDER_$QQ_HOOK_LINES=${_qq_folders[QQ_HOOK_LINES]-$_qq_folder}"
  done
  command qq "$@"
}

# Runs inside the `eval` of an approved command, since that hides the statuses of a pipeline.
_qq_note_outcome() {
  _qq_outcome="$?,${(j:,:)pipestatus[@]}"
  return ${_qq_outcome%%,*}
}

_qq_call() {
  local _qq_status="$?,${(j:,:)pipestatus[@]}" _qq_word= _qq_offers= _qq_approved=
  local -a _qq_run=(command qq)
  for _qq_word; do
    case $_qq_word in
      --why) _qq_run=(_qq_with_lines) && _qq_note_question $_qq_status ;;
      --command|-x*|-[^-]*x*) _qq_offers=1 ;;
    esac
  done
  if [[ -z $_qq_offers || ! -t 1 || $ZSH_SUBSHELL != 0 ]]; then
    QQ_HOOK_SHELL=$_qq_shell "${_qq_run[@]}" "$@"
    return
  fi
  { _qq_approved=$(unsetopt multios; QQ_HOOK_SHELL=$_qq_shell QQ_HOOK_FD=9 "${_qq_run[@]}" "$@" 9>&1 >&8 8>&-) } 8>&1 || return
  [[ -n $_qq_approved ]] || return 0
  _qq_close_line 0
  _qq_line=$_qq_approved _qq_folder=$PWD _qq_kind=approved
  print -rs -- "$_qq_approved"
  set --
  eval "$_qq_approved"$'\n\n_qq_note_outcome' </dev/tty
}

if [[ -o interactive ]]; then
  function qq { _qq_call "$@" }
  if [[ -z ${_qq_kind-} ]]; then
    typeset -g _qq_line= _qq_folder= _qq_kind=typed _qq_asked= _qq_outcome= _qq_blanks=0 _qq_prompt= _qq_shell=zsh
    typeset -ga _qq_lines=() _qq_folders=()
    [[ ${SHELL-} != */zsh ]] || _qq_shell=$SHELL
  fi
  add-zsh-hook zshaddhistory _qq_entered
  add-zsh-hook preexec _qq_started
  add-zsh-hook precmd _qq_at_prompt
fi
