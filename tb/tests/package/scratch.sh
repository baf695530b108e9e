# shellcheck shell=bash
# Sourced by the package tests: moves into an empty folder outside the checkout, which goes when they end.
set -euxo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# build_project SOURCE FOLDER [CMAKE_OPTION...]
build_project() {
  cmake -S "$1" -B "$2" -G Ninja -DCMAKE_CXX_FLAGS=-O0 "${@:3}"
  cmake --build "$2" --parallel "$(nproc)"
}
