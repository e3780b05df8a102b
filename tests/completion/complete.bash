# complete.bash FILE WORD...: prints what the completion in FILE offers for the last word.
# shellcheck disable=SC1090,SC2034
source "$1"
shift
COMP_WORDS=("$@")
COMP_CWORD=$(($# - 1))
_stenjit
printf '%s\n' "${COMPREPLY[@]}"
