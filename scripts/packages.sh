# shellcheck shell=bash disable=SC2034
# The Debian packages that tilebench needs, and functions that install what is missing.

BUILD_PACKAGES=(
    gcc g++ make pkg-config libhwloc-dev libbenchmark-dev libjansson-dev libinih-dev gnuplot-nox
    libcsv-dev libcminpack-dev python3-numpy
)
TEST_PACKAGES=(
    libcmocka-dev bats jq git patch gdb man-db cmake
    clang-format clang-tidy libomp-dev shellcheck flake8 mypy
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user libsimde-dev
    cmark-gfm libbenchmark-tools python3-scipy python3-pandas python3-pip
)

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian. Make sure that you have its packages' equivalents: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Debian's PyTorch is too old for the tests of torch_npu, so they use conda-forge's.
install_pytorch() {
    [[ -z ${TORCH_PYTHON:-} ]] || return 0
    export TORCH_PYTHON=$PWD/build/pytorch/bin/python3
    "$TORCH_PYTHON" -c 'import torch' 2>/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "The tests need PyTorch. Install micromamba, or set TORCH_PYTHON to the python3 of" \
            "an environment that has PyTorch 2.6 or later, NumPy and setuptools." >&2
        return 2
    fi
    echo "Installing PyTorch in build/pytorch" >&2
    micromamba create -y -q -p "$PWD/build/pytorch" -c conda-forge pytorch-cpu=2.10 numpy setuptools
}
