#compdef trowel
# The words come from the program's own help, so they are never out of date.

local -a choices
if (( CURRENT == 2 )); then
    choices=(${(f)"$($words[1] --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
    _describe command choices
elif [[ $words[CURRENT-1] == --as ]]; then
    compadd ${(f)"$($words[1] formats --json | sed 's/.*"name":"\([^"]*\)".*/\1/')"}
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($words[1] help $words[2] | sed -n 's/^  .... *\(--[a-z-]*\).*   */\1:/p')"})
    _describe option choices
else
    _files
fi
