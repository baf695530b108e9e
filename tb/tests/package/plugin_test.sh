#!/usr/bin/env bash
# Usage: plugin_test.sh BUILD_FOLDER
# Installs the build, builds the example plug-ins against that, and sweeps the routing against UGAL.
# shellcheck source=tb/tests/package/scratch.sh
source "$(dirname "$0")/scratch.sh"

prefix=$PWD/prefix
cmake --install "$1" --prefix "$prefix" >/dev/null
export PATH=$prefix/bin:$PATH FLITWAVE_PYTHON=/bin/false # which spares the reports
cp -r "$prefix"/share/flitwave/examples/{custom_routing_plugin,allocator_and_pattern} .

build_project allocator_and_pattern allocator_and_pattern/build -DCMAKE_PREFIX_PATH="$prefix"
flitwave regress allocator_and_pattern/ideas.yaml

# A later fmt that is found first, as in conda's base environment, must be passed over.
mkdir -p conda/{bin,lib/cmake/fmt}
echo 'message(FATAL_ERROR "This is the wrong fmt")' >conda/lib/cmake/fmt/fmt-config.cmake
printf '%s\n' 'include(CMakePackageConfigHelpers)' 'write_basic_package_version_file(
  conda/lib/cmake/fmt/fmt-config-version.cmake VERSION 99.0 COMPATIBILITY AnyNewerVersion)' >version.cmake
cmake -P version.cmake
PATH=$PWD/conda/bin:$PATH

cd custom_routing_plugin
cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
cmake --build build
needed=$(ldd build/west_first.so)
[[ $needed != *systemc* ]]
flitwave analyze west_first.yaml --json safe.json
flitwave analyze west_first.yaml --set routing.any_turn=true --json unsafe.json || true
flitwave sweep west_first.yaml --out study --vary routing.algorithm=west_first,ugal --vary traffic.load=0.1,0.3 \
  --set run.warmup=1000 --set run.measure=8000

python3 - <<'PYTHON'
import csv, json
assert json.load(open("safe.json"))["deadlock_free"] is True
assert json.load(open("unsafe.json"))["deadlock_free"] is False
rows = list(csv.DictReader(open("study/results.csv")))
assert [row["routing.algorithm"] for row in rows] == 2 * ["west_first"] + 2 * ["ugal"]
for row in rows:
    assert abs(float(row["throughput.accepted"]) / float(row["traffic.load"]) - 1) < 0.05, row
for row in rows[:2]:  # on shortest paths, a transpose takes 2|x - y| hops, whose mean is 2.5
    assert abs(float(row["hops.mean"]) - 2.5) < 0.1, row
PYTHON
