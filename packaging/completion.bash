# Completion of stenjit for bash. Commands and flags are read from the command's help.

# _stenjit_entries HEADING [COMMAND]: the lines of the help under that heading.
_stenjit_entries() {
    STENJIT_MPI=0 "${COMP_WORDS[0]/#\~\//$HOME/}" ${2:+"$2"} --help 2>/dev/null |
        sed -n "/^$1:\$/,/^\$/s/^  //p"
}

_stenjit_offer() {
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$@" -- "$current")
}

_stenjit_offer_names() {
    _stenjit_offer -W "$(_stenjit_entries "$@" | cut -d ' ' -f 1)"
}

_stenjit_offer_paths() {
    compopt -o filenames 2>/dev/null
    _stenjit_offer "$@"
}

# _stenjit_offer_values VALUE SUMMARY, as the help shows them.
_stenjit_offer_values() {
    case $1 in
    *FILE*) _stenjit_offer_paths -f ;;
    DIR) _stenjit_offer_paths -d ;;
    *'|'*) _stenjit_offer -W "${1//|/ }" ;;
    esac
    if [[ $2 == *'(the default),'* ]]; then
        _stenjit_offer -W "$(sed -E 's/,? or /, /; s/([^ ,]+)[^,]*,?/\1/g' <<<"$2")"
    fi
}

# Prints the flag that the current word may be the value of. bash makes each = a word of its own.
_stenjit_flag() {
    local index=$COMP_CWORD
    [[ ${COMP_WORDS[index]} == = ]] && index=$((index + 1))
    while [[ ${COMP_WORDS[index - 1]} == = && ${COMP_WORDS[index - 2]} != -* ]]; do
        index=$((index - 2))
    done
    [[ ${COMP_WORDS[index - 1]} == = ]] && index=$((index - 1))
    printf '%s\n' "${COMP_WORDS[index - 1]}"
}

_stenjit_offer_operands() {
    local actions
    actions=$(_stenjit_entries Actions "$1")
    if [[ -z $actions ]]; then
        _stenjit_offer_paths -d
        _stenjit_offer_paths -f -X '!*.stencil'
    elif ((COMP_CWORD == 2)); then
        _stenjit_offer_names Actions "$1"
    else
        _stenjit_offer_paths -f
    fi
}

_stenjit() {
    local current=${COMP_WORDS[COMP_CWORD]#=} command=${COMP_WORDS[1]}
    local valued_flag=$'\n'"$(_stenjit_flag | tr -c -d 'A-Za-z-')"$' ([^ ]+) +([^\n]*)'
    COMPREPLY=()
    if ((COMP_CWORD == 1)); then
        _stenjit_offer_names Commands
        _stenjit_offer -W '--help --version'
    elif [[ $'\n'$(_stenjit_entries Flags "$command") =~ $valued_flag ]]; then
        _stenjit_offer_values "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
    elif [[ $current == -* ]]; then
        _stenjit_offer_names Flags "$command"
    else
        _stenjit_offer_operands "$command"
    fi
}

complete -F _stenjit stenjit
