#!/bin/sh
# The vendor's compiler, as `tilebench cxx`.
exec "$(dirname "$0")/tilebench" cxx "$@"
