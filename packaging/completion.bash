# Completion for trowel. The words come from the program's own help, so they are never out of date.
# shellcheck shell=bash

_trowel() {
    local current=$2 previous=$3 words=
    if [ "$COMP_CWORD" = 1 ]; then
        words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [ "$previous" = --as ]; then
        words=$("$1" formats --json | sed 's/.*"name":"\([^"]*\)".*/\1/')
    elif [[ $current == -* ]]; then
        words=$("$1" help "${COMP_WORDS[1]}" | sed -n 's/^  .... *\(--[a-z-]*\).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _trowel trowel
