# shellcheck shell=bash
# Completion for perftape. The words come from its own --help and `list`, so they never go stale.

_perftape() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]}
    local words='' start=''
    if ((COMP_CWORD == 1)); then
        words=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z0-9]*\) .*/\1/p')
    elif [[ $before == --format && $command == export ]]; then
        words='perfetto openmetrics'
    elif [[ $before == --format && $command == check ]]; then
        words='text csv json markdown'
    elif [[ $before == --format ]]; then
        words='text csv json markdown html'
    elif [[ $before == -e || $before == --event ]] && [[ $command =~ ^(record|stat|bench)$ ]]; then
        start=${word%"${word##*,}"}
        # Only plain names: compgen would expand anything else.
        words=$("$1" list events --format csv 2>/dev/null | sed -n '2,$s/^\([-_./[:alnum:]]*\),.*/\1/p')
    elif [[ $word == -* ]]; then
        words=$("$1" "$command" --help 2>/dev/null | sed -n 's/^  .\{4\}\(--[-a-z]*\).*/\1/p')
    elif [[ $command == list ]] && ((COMP_CWORD == 2)); then
        words='events metrics'
    fi
    mapfile -t COMPREPLY < <(compgen -P "$start" -W "$words" -- "${word#"$start"}")
}

complete -o default -o bashdefault -F _perftape perftape
