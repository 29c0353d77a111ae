# shellcheck shell=bash
# COMPLETIONS

_qq_with_names() {
  local kind
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    -r | --recipe) kind=recipes ;;
    -p | --profile) kind=profiles ;;
    -m | --model) kind=models ;;
    --from | --show | --forget) kind=ids ;;
    *)
      _qq "$@"
      return
      ;;
  esac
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

# Before bash 5, READLINE_POINT counts bytes, which would misplace text after a wide character.
if [[ $- == *i* && ${BASH_VERSINFO[0]} -ge 5 ]]; then
  for _qq_keymap in emacs vi-insert; do
    bind -m "$_qq_keymap" -x '"\C-g": _qq_to_command'
    bind -m "$_qq_keymap" -x '"?": _qq_insert_wildcard "?"'
    bind -m "$_qq_keymap" -x '"*": _qq_insert_wildcard "*"'
  done
  unset _qq_keymap
fi
