#compdef perftape
# The words come from perftape's own --help and `list`, so they never go stale.

local program=$words[1] command=$words[2] before=$words[CURRENT-1]
local -a choices

if (( CURRENT == 2 )); then
    choices=(${(f)"$($program --help | sed -n '/^Commands:/,/^$/s/^  \([a-z0-9]*\)  */\1:/p')"})
    _describe command choices
elif [[ $before == --format && $command == export ]]; then
    compadd perfetto openmetrics
elif [[ $before == --format && $command == check ]]; then
    compadd text csv json markdown
elif [[ $before == --format ]]; then
    compadd text csv json markdown html
elif [[ $before == (-e|--event) && $command == (record|stat|bench) ]]; then
    compset -P '*,'
    compadd -- ${(f)"$($program list events --format csv 2>/dev/null | sed '1d; s/,.*//')"}
elif [[ $PREFIX == -* ]]; then
    choices=(${(f)"$($program $command --help 2>/dev/null |
        sed -n 's/^  .\{4\}\(--[-a-z]*\)\( [^ ]\{1,\}\)\{0,1\}   */\1:/p')"})
    _describe option choices
elif [[ $command == list ]] && (( CURRENT == 3 )); then
    compadd events metrics
else
    _files
fi
