# The completions are defined on first use, so that they cost nothing at start-up.
_qq_with_names() {
  local kind
  case $words[CURRENT-1] in
    -r|--recipe) kind=recipes ;;
    -p|--profile) kind=profiles ;;
    -m|--model) kind=models ;;
    --from|--show|--forget) kind=ids ;;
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
  _describe -V $kind names
}

# compinit may run later in .zshrc than this does.
_qq_register() {
  (( $+functions[compdef] )) || return 0
  compdef _qq_with_names qq
  precmd_functions=(${precmd_functions:#_qq_register})
}
precmd_functions+=(_qq_register)

alias qq='noglob qq'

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
  if [[ $BUFFER != 'qq '* ]]; then
    typeset -g _qq_warmed=
  elif [[ -z ${_qq_warmed-} ]]; then
    typeset -g _qq_warmed=1
    (command qq --pool start </dev/null >/dev/null 2>&1 &)
  fi
}

if [[ -o zle ]]; then
  zle -N _qq_to_command
  bindkey -M emacs '^G' _qq_to_command
  bindkey -M viins '^G' _qq_to_command
  autoload -Uz add-zle-hook-widget
  add-zle-hook-widget line-pre-redraw _qq_warm
fi
