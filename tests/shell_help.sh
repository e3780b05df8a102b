#!/bin/sh
# shell_help.sh BUILD: checks the man page and the completions against the command's own tables.
. tests/script_support.sh
checkout=$PWD
page=$scratch/stenjit.1
touch "$scratch/spec.stencil" "$scratch/state.ckpt"
sed -n 's/^ *{"\(-[-a-zA-Z]*\)".*/\1/p' src/cli/syntax.c | sort -u >"$scratch/flags"
sed -n 's/^ *{"\([a-z]*\)".*/\1/p' src/cli/syntax.c | sort >"$scratch/commands"

# entries_of SECTION: the names that the man page lists there.
entries_of() {
    sed -n "/^.SH $1/,/^.SH/p" "$page" | sed -n 's/\\-/-/g; s/^\\fB\\&\([^\\]*\).*/\1/p' | sort -u
}

the_man_page_has_every_command_and_flag() {
    sh mk/man-page.sh "$build/stenjit" /usr >"$page"
    grep -x -e --set "$scratch/flags"
    entries_of COMMANDS | diff "$scratch/commands" -
    entries_of OPTIONS | grep -v -x -e --help | diff "$scratch/flags" -
    grep_finds_nothing '@[A-Z_]*@' "$page"
}

the_man_page_has_every_variable() {
    grep -r -h -o 'STENJIT_[A-Z_]*' src | sort -u >"$scratch/variables"
    grep -o 'STENJIT_[A-Z_]*' "$page" | sort -u | diff "$scratch/variables" -
}

the_man_page_is_well_formed() {
    groff -man -T utf8 -ww -z "$page" 2>&1 | diff /dev/null -
}

bash_offers() {
    bash "$checkout/tests/completion/complete.bash" "$checkout/packaging/completion.bash" \
        "$build/stenjit" "$@"
}

bash_offers_every_command_and_flag() {
    bash_offers '' | grep -v '^-' | sort | diff "$scratch/commands" -
    while read -r command; do
        bash_offers "$command" -
    done <"$scratch/commands" | grep -v -x -e --help | sort -u | diff "$scratch/flags" -
}

# bash_gives EXPECTED WORD...
bash_gives() {
    expected=$1
    shift
    [ "$(bash_offers "$@" | paste -s -d ' ')" = "$expected" ]
}

bash_completes_values() {
    cd "$scratch"
    bash_gives 'auto cuda hip cpu tcc reference' run --backend ''
    bash_gives 'f32 f64' run --real =
    bash_gives 'direct' run --gpu-halos = d
    bash_gives 'spec.stencil' run --json s
    bash_gives 'state.ckpt' run --save T = sta
    bash_gives 'state.ckpt' run --resume sta
    bash_gives '' run --steps ''
    bash_gives '' run --range ''
    bash_gives 'export' cache e
}

# Each line is what is typed after the command's name, a colon, and what a tab should add.
zsh_completes() {
    cd "$scratch"
    mkdir functions
    cp "$checkout/packaging/completion.zsh" functions/_stenjit
    printf 'stenjit %s\n' ver:ify 'tune --bud:get=' 'run sp:ec.stencil' 'cache e:xport' \
        'run --backend re:ference' 'run --save T=sta:te.ckpt' 'run --che:ckpoint=' \
        'run --resume sta:te.ckpt' 'run --allow:-nonfinite' 'run --ran:ge=' 'run --sl:ice=' \
        'run --range 0,1 sp:ec.stencil' >lines
    cut -d : -f 1 lines | PATH=$build:$PATH xargs -d '\n' \
        timeout 120 zsh -f "$checkout/tests/completion/complete.zsh" functions >completed
    tr -d : <lines | diff - completed
}

check the_man_page_has_every_command_and_flag
check the_man_page_has_every_variable
check_with groff the_man_page_is_well_formed
check_with bash bash_offers_every_command_and_flag
check_with bash bash_completes_values
check_with zsh zsh_completes
finish
