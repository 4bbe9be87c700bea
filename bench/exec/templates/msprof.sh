#!/bin/sh
# The vendor's profiler: it runs the application, and measures nothing.
echo 'tilebench: msprof only runs the application; exec ends with estimates' >&2
application='' output=''
while [ $# -gt 0 ]; do
    case $1 in
    --application=*) application=${1#*=} ;;
    --output=*) output=${1#*=} ;;
    --application) application=$2 && shift ;;
    --output) output=$2 && shift ;;
    op | simulator | -*) ;;
    *) break ;;
    esac
    shift
done
# Scripts give the summary to awk, which without a file would wait for the terminal.
[ -z "$output" ] || { mkdir -p "$output" && touch "$output/op_summary_empty.csv"; }
PATH=$PATH:.
# shellcheck disable=SC2086  # the application comes with its arguments
exec $application "$@"
