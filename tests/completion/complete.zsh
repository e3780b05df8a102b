# complete.zsh FOLDER LINE...: types each line and a tab into an interactive zsh that has the
# completions of FOLDER, and prints what the line has become.
zmodload zsh/zpty
export COMPLETIONS=$1
shift
zpty shell zsh -f -i
zpty -w shell 'fpath=($COMPLETIONS $fpath); autoload compinit; compinit -u -D; bindkey -e'
zpty -w shell 'show() { print -r -- "<<$BUFFER>>"; BUFFER=; }; zle -N show; bindkey "^T" show'
zpty -w shell 'print ready$((1 + 1))'
zpty -r shell seen '*ready2*'
for line; do
    zpty -w -n shell "$line"$'\t\C-T'
    zpty -r shell seen '*<<*>>*'
    print -r -- ${${${seen##*<<}%%>>*}% }
done
zpty -d shell
