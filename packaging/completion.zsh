#compdef stenjit
# Completion of stenjit for zsh. Commands and flags are read from the command's help.

# _stenjit_entries HEADING [COMMAND]: the lines of the help under that heading.
_stenjit_entries() {
    STENJIT_MPI=0 ${program/#\~\//$HOME/} $2 --help 2>/dev/null | sed -n "/^$1:\$/,/^\$/s/^  //p"
}

_stenjit_describe() {
    local -a names=(${(f)"$(_stenjit_entries $@ | sed -E 's/ [^ ]* +/:/')"})
    _describe ${1:l} names
}

_stenjit_file_after_name() {
    compset -P 1 '*=' && _files
}

# _stenjit_action VALUE SUMMARY, as the help shows them: prints what _arguments should offer.
_stenjit_action() {
    case "$1 $2" in
    *=FILE*) print _stenjit_file_after_name ;;
    FILE*) print _files ;;
    'DIR '*) print '_files -/' ;;
    *'(the default),'*) print "($(sed -E 's/,? or /, /; s/([^ ,]+)[^,]*,?/\1/g' <<<$2))" ;;
    *) [[ $1 == *'|'* ]] && print "(${1//|/ })" ;;
    esac
}

_stenjit_arguments() {
    local line name value summary
    local -a forms match mbegin mend
    for line in ${(f)"$(_stenjit_entries Flags $1)"}; do
        [[ $line == (#b)([^\ ]##)\ ([^\ ]#)\ ##(*) ]] || continue
        name=$match[1] value=$match[2] summary=$match[3]
        [[ -n $value && $name == --* ]] && name+==
        value=${value:+":${value//:/\\:}:$(_stenjit_action $value $summary)"}
        forms+=("*${name}[${summary//\]/\\]}]$value")
    done
    if [[ -n $(_stenjit_entries Actions $1) ]]; then
        forms+=("1: :{_stenjit_describe Actions $1}" '2::file:_files')
    else
        forms+=('1:spec:_files -g "*.stencil(-.)"')
    fi
    _arguments -S $forms
}

local program=$words[1]
if ((CURRENT == 2)); then
    _stenjit_describe Commands
    compadd -- --help --version
else
    shift words
    ((CURRENT--))
    _stenjit_arguments $words[1]
fi
