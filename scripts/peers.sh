#!/usr/bin/env bash
# Times tilebench beside PyTorch, torch.compile, NumPy, ONNX Runtime and likwid-bench; --help lists
# the sections and filters.
# With `differential` as its first argument, compares random calls with PyTorch's results instead.
# PEERS_PYTHON names a Python that has those packages; without it, micromamba creates one.
# PEERS_NUMPY_PYTHON may name another for NumPy. The one that micromamba creates has OpenBLAS,
# which is twice as fast on AMD's CPUs as the MKL that comes with PyTorch.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
BUILD=$(cd "$root" && realpath -m "${BUILD:-build}")
export BUILD

fail() {
    echo "peers: $*" >&2
    exit 2
}

packages=(torch numpy onnx onnxruntime)
python=${PEERS_PYTHON:-$BUILD/peers/env/bin/python}
if [[ -z ${PEERS_PYTHON:-} && ! -x $python ]]; then
    command -v micromamba >/dev/null ||
        fail "set PEERS_PYTHON to a Python that has ${packages[*]}, or install micromamba"
    micromamba create -y -q -p "$BUILD/peers/env" -c conda-forge pytorch-cpu "${packages[@]:1}" >&2
fi
if [[ -z ${PEERS_PYTHON:-}${PEERS_NUMPY_PYTHON:-} ]]; then
    export PEERS_NUMPY_PYTHON=$BUILD/peers/openblas/bin/python
    [[ -x $PEERS_NUMPY_PYTHON ]] ||
        micromamba create -y -q -p "$BUILD/peers/openblas" -c conda-forge numpy 'libblas=*=*openblas' >&2
fi
"$python" -c 'import importlib.util, sys
sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))' "${packages[@]}" 2>/dev/null ||
    fail "'$python' is not a Python that has ${packages[*]}"

make -s -C "$root" -j"$(nproc)" BUILD="$(realpath --relative-base="$root" "$BUILD")" peers >&2
program=main
if [[ ${1:-} == differential ]]; then
    program=differential
    shift
fi
exec "$python" "$root/scripts/peers/$program.py" "$@"
