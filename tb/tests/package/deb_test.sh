#!/usr/bin/env bash
# Usage: deb_test.sh BUILD_FOLDER
# Packs the build as a .deb, unpacks that elsewhere, and uses it as a user would.
# shellcheck source=tb/tests/package/scratch.sh
source "$(dirname "$0")/scratch.sh"

cpack --config "$1/CPackConfig.cmake" -B packed
depends=$(dpkg-deb --field packed/flitwave_*.deb Depends)
for package in libsystemc-dev libfmt-dev pkg-config python3-matplotlib libyaml-cpp libglib libpugixml libstdc++; do
  [[ $depends == *"$package"* ]]
done
[[ $(dpkg-deb --field packed/flitwave_*.deb Recommends) == gtkwave ]]
dpkg -x packed/flitwave_*.deb unpacked
prefix=$PWD/unpacked/usr
checkout=$(sed -n 's/^flitwave_SOURCE_DIR:STATIC=//p' "$1/CMakeCache.txt")
if grep -rF -e "$checkout/" -e "$1/" "$prefix"/lib*/cmake "$prefix/include"; then exit 1; fi

"$prefix/bin/flitwave" run "$prefix/share/flitwave/scenarios/lone_packet.yaml" --waves run.fst --report run.html
fst2vcd run.fst >run.vcd
grep -q "scope module router_27 " run.vcd
grep -q '<svg\|<img' run.html
"$prefix/bin/flitwave" sweep "$prefix/share/flitwave/scenarios/hypercube.yaml" --out study \
  --vary traffic.load=0.1,0.2 --set run.warmup=100 --set run.measure=500
grep -q '<svg\|<img' study/report.html

echo '{topology: {kind: mesh, shape: [2]}, router: {vcs: 1, flit_bytes: 1}}' >tiny.yaml
"$prefix/bin/flitwave" rtl tiny.yaml --out rtl
"$prefix/bin/flitwave" run tiny.yaml --twin rtl
"$prefix/bin/flitwave" cost tiny.yaml

# Every installed header compiles from there alone, and both libraries fit into a shared one.
read -ra systemc <<<"$(pkg-config --cflags systemc)"
find "$prefix/include" -name '*.hpp' -printf '#include "%P"\n' >headers.cpp
"$CXX" -std=c++20 -fsyntax-only -I"$prefix/include" "${systemc[@]}" headers.cpp
"$CXX" -shared -o whole.so -Wl,--whole-archive "$prefix"/lib*/libflitwave_{hw,models}.a -Wl,--no-whole-archive

for example in "$prefix"/share/flitwave/examples/*/; do
  [[ -e $example/main.cpp ]] || continue  # plugin_test.sh runs the plug-ins
  folder=build-$(basename "$example")
  build_project "$example" "$folder" -DCMAKE_PREFIX_PATH="$prefix"
  grep -qF "flitwave_DIR:PATH=$prefix/" "$folder/CMakeCache.txt"
  mapfile -t programs < <(find "$folder" -maxdepth 1 -type f -executable)
  ((${#programs[@]} > 0))
  for program in "${programs[@]}"; do "$program"; done
done
