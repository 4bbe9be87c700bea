# shellcheck shell=bash disable=SC2034
# The Debian packages that tilebench needs, and a function that installs the missing ones.

BUILD_PACKAGES=(
    gcc g++ make pkg-config libhwloc-dev libbenchmark-dev libjansson-dev libinih-dev gnuplot-nox
    libcsv-dev libcminpack-dev
)
TEST_PACKAGES=(
    libcmocka-dev bats jq git gdb man-db cmake
    clang-format clang-tidy libomp-dev shellcheck flake8 mypy
    gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user libsimde-dev
    cmark-gfm libbenchmark-tools python3-scipy python3-pandas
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
