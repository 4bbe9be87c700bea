#!/usr/bin/env bash
# Fails if a folder includes one above it. The order is that of the drawing in docs/architecture.md.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

mapfile -t layers < <(sed -n 's|^│ \([a-z/]*/\) .*|\1|p' docs/architecture.md)
status=0
for folder in bench/*/ kernels/*/; do
    if [[ " ${layers[*]} " != *" $folder "* ]]; then
        echo "$folder has no place among the layers of docs/architecture.md" >&2
        status=1
    fi
done
above=()
for layer in "${layers[@]}"; do
    if ((${#above[@]})) && grep -rnF "${above[@]}" "$layer" >&2; then
        echo "$layer may include only the layers below it" >&2
        status=1
    fi
    above+=(-e "#include \"$layer")
done
# Besides the commands, only a lack of memory ends the program. A child process uses _exit().
if grep -rnE '^[^"*/]*\<exit\(' bench --include='*.[ch]' --exclude-dir=cli --exclude=memory.c >&2; then
    echo "below bench/cli/, return an error in place of exit()" >&2
    status=1
fi
exit $status
