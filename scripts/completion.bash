# shellcheck shell=bash
# Bash completion for tilebench. Commands, flags and values all come from the command itself.

_tilebench_help() {
    ARGP_HELP_FMT=rmargin=2000 "$@" --help 2>/dev/null
}

# The names in the first column of `tilebench list KIND`.
_tilebench_list() {
    "$1" list "$2" 2>/dev/null | awk 'NR > 1 { print $1 }'
}

# _tilebench_values PROGRAM COMMAND FLAG
_tilebench_values() {
    case $3 in
    --op) _tilebench_list "$1" ops ;;
    --policy) _tilebench_list "$1" policies ;;
    --target) _tilebench_list "$1" targets ;;
    --dtype | --out-dtype) _tilebench_list "$1" dtypes ;;
    --by) _tilebench_help "$1" sweep | sed -n 's/^ *--\([a-z-]*\)=LIST.*/\1/p' ;;
    *) # The help gives a flag's values as "--flag=a|b", or after a colon as "a, b".
        _tilebench_help "$1" "$2" | grep -E -- "^ +(-., )?$3=" |
            sed -En 's/^[^=]*=([a-z]+(\|[a-z]+)+).*/\1/p; t; s/ \(default.*//; s/.*: //p' |
            tr ',|' '\n' | grep -Ex ' ?[a-z][a-z0-9_]*'
        ;;
    esac
}

_tilebench() {
    local program=${1/#\~/$HOME} word=$2 command=${COMP_WORDS[1]} flag=$3 words='' before=''
    # Bash splits --flag=value into three words.
    [[ $word == = ]] && word=
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}

    if ((COMP_CWORD == 1)); then
        words="$(_tilebench_help "$program" | awk '/^  [a-z]/ { print $1 }') --help --version"
    elif [[ $word == -* ]]; then
        words=$(_tilebench_help "$program" "$command" | sed -En 's/^ {2,6}(-., )?(--[a-z-]+).*/\2/p')
    elif [[ $flag =~ ^--[a-z-]+$ ]]; then
        words=$(_tilebench_values "$program" "$command" "$flag")
        [[ $word == *,* ]] && before=${word%,*}, word=${word##*,}
    elif ((COMP_CWORD == 2)); then
        words=$(_tilebench_help "$program" "$command" | head -1 | grep -Eo '[a-z]+(\|[a-z]+)+' |
            tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "$word")
}

complete -o default -F _tilebench tilebench
