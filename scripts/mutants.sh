#!/usr/bin/env bash
# How many planted bugs does `tilebench check` find, and does it accuse harmless edits?
# Makes each edit of scripts/mutants/edits.txt in a copy of its operator, and checks the copy.
#
# usage: scripts/mutants.sh [-m spec|none|apply] [-k FOLDER] [PATTERN...]
#   -m       check only with the spec, only without it, or just make the edits (default: both checks)
#   -k       keep each edited project in FOLDER/OPERATOR/NAME, with the output of its checks
#   PATTERN  take only the edits that match, as 'BiasAdd/*' or '*/original'
# MUTANTS names another folder of operators with an edits.txt.
set -euo pipefail
shopt -s nullglob
here=$(dirname "$0")
tilebench=${TILEBENCH:-$here/../build/tilebench}
operators=${MUTANTS:-$here/mutants}

fail() {
    echo "mutants.sh: $*" >&2
    exit 2
}

modes='spec none' folder=
while getopts m:k: option; do
    case $option in
    m) modes=$OPTARG ;;
    k) folder=$OPTARG ;;
    *) exit 2 ;;
    esac
done
[[ $modes =~ ^(spec|none|apply|spec\ none)$ ]] || fail "-m takes spec, none or apply, not '$modes'"
patterns=("${@:OPTIND}")
if [[ -z $folder ]]; then
    folder=$(mktemp -d)
    trap 'rm -r "$folder"' EXIT
fi

chosen() {
    local pattern
    for pattern in "${patterns[@]:-*}"; do
        # shellcheck disable=SC2053 # it is a pattern
        [[ $1 != $pattern ]] || return 0
    done
    return 1
}

# start KIND OPERATOR/NAME: copies the operator, for the edit's substitutions to change.
names=()
declare -A kinds
start() {
    name=$2
    chosen "$name" || return 0
    [[ -z ${kinds[$name]:-} ]] || fail "two edits are named $name"
    names+=("$name")
    kinds[$name]=$1
    mkdir -p "$folder/$name"
    cp -r "$operators/${name%/*}/." "$operators/common" "$folder/$name"
}

# substitute OLD NEW
substitute() {
    local file text places=0
    chosen "$name" || return 0
    for file in "$folder/$name"/{op_host,op_kernel,common}/*; do
        text=$(<"$file")
        [[ $text == *"$1"* ]] || continue
        [[ $text == *"$1"*"$1"* ]] && places=2 || places=$((places + 1))
        printf '%s\n' "${text/"$1"/"$2"}" >"$file"
    done
    ((places == 1)) || fail "$name: '$1' must stand exactly once in the sources"
}

for spec in "$operators"/*/spec.py; do
    start original "$(basename "$(dirname "$spec")")/original"
done
while read -r word rest; do
    case $word in
    bug | harmless) start "$word" "${rest%%:*}" ;;
    -) old=$rest ;;
    +) substitute "$old" "$rest" ;;
    '' | '#') ;;
    *) fail "edits.txt has a line that starts with '$word'" ;;
    esac
done <"$operators/edits.txt"
((${#names[@]})) || fail "no edit matches ${patterns[*]}"
if [[ $modes == apply ]]; then
    echo "made ${#names[@]} projects"
    exit
fi

# Only exit status 1 is a finding. A check that could not run finds no bug, and clears no edit.
declare -A outcomes=([bug 0]=MISSED [bug 1]=found [harmless 0]=passed [harmless 1]=ALARM
    [original 0]=passed [original 1]=ALARM)
summaries=()
for mode in $modes; do
    [[ $mode == spec ]] && flags=() title=with || flags=(--spec none) title=without
    declare -A count=([bug]=0 [harmless]=0 [original]=0 [found]=0 [ALARM]=0 [ERROR]=0)
    for name in "${names[@]}"; do
        kind=${kinds[$name]} status=0
        "$tilebench" check --ascendc "$folder/$name" "${flags[@]}" \
            &>"$folder/$name/$mode.log" || status=$?
        outcome=${outcomes[$kind $status]:-ERROR}
        count[$kind]=$((${count[$kind]} + 1))
        count[$outcome]=$((${count[$outcome]:-0} + 1))
        printf '%-4s  %-8s  %-6s  %s\n' "$mode" "$kind" "$outcome" "$name"
    done
    summaries+=("$(printf '%s a spec: found %d of %d bugs (%d%%); false alarms: %d of %d; errors: %d' \
        "$title" "${count[found]}" "${count[bug]}" \
        $((count[bug] ? 100 * count[found] / count[bug] : 0)) \
        "${count[ALARM]}" $((count[harmless] + count[original])) "${count[ERROR]}")")
done
printf '%s\n' "${summaries[@]}"
