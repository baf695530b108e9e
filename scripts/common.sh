# shellcheck shell=bash
# Sourced by the other scripts: the Debian packages that each job needs, and how to build.
# Installing and building print to standard error, and leave standard input and output to the program.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")

declare -A packages=(
  [build]="g++ cmake make ninja-build pkg-config libsystemc-dev libyaml-cpp-dev libcli11-dev libfmt-dev
           nlohmann-json3-dev libboost-iostreams-dev libglib2.0-dev libpugixml-dev libisal-dev
           python3-matplotlib"
  [test]="libgtest-dev libgmock-dev libxml2-utils python3 gtkwave xvfb xauth dpkg-dev file git bzip2"
  [rtl]="verilator make g++ yosys opensta qflow-tech-osu018"
  [lint]="clang-format-16 clang-tidy-16 shellcheck flake8 mypy"
  [slurm]="slurmctld slurmd slurm-client"
  [tlm_examples]="libsystemc-doc"
  [fuzz]="clang-16 libclang-rt-16-dev llvm-16 python3"
  [bench]="python3 time"
)

# A conda environment with a compiler, as from environment.yml, takes the place of apt. One without, such as base,
# does not.
conda_has_compiler() {
  [[ -n ${CONDA_PREFIX:-} && -x $CONDA_PREFIX/bin/c++ ]]
}

uses_apt() {
  ! conda_has_compiler && command -v apt-get >/dev/null
}

# CMake looks for libraries beside the PATH's folders, and would take base's fmt and yaml-cpp before Debian's.
if uses_apt && [[ -n ${CONDA_PREFIX:-} ]]; then PATH=${PATH//"$CONDA_PREFIX/bin:"/}; fi

# Debian's matplotlib is for Debian's Python, which may not be the first on the PATH.
if uses_apt; then interpreter=/usr/bin/python3; else interpreter=python3; fi
interpreter=${FLITWAVE_PYTHON:-$interpreter}

# give_up LINE...
give_up() {
  printf '%s\n' "$@"
  ! conda_has_compiler || echo "The conda environment $CONDA_PREFIX has its own compiler, so apt is not used."
  echo "$root/docs/install.md has the steps for Debian, for a machine without root, and for other systems."
  exit 2
} >&2

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# These only ask. A command that sudo refuses would be reported to the administrator.
can_be_root() {
  ((EUID == 0)) || { command -v sudo && { sudo -n -l 2>&1 || sudo -v; }; }
} >/dev/null

# install_packages PURPOSE...
install_packages() {
  uses_apt || return 0 # CMake will name whatever is missing
  local purpose package missing=() as_root=()
  for purpose; do
    for package in ${packages[$purpose]}; do
      is_installed "$package" || missing+=("$package")
    done
  done
  ((${#missing[@]} > 0)) || return 0

  local by_hand="As root, run: apt-get update && apt-get install ${missing[*]}"
  can_be_root || give_up "Some packages are missing, and you cannot use sudo." "$by_hand"
  echo "Installing missing packages: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update || true # one unreachable source need not stop the installation
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" || give_up "Could not install them." "$by_hand"
} >&2 </dev/null

# The Slurm test starts daemons of its own, so the services that come with this installation are turned off.
# Those that were already here are left alone.
install_slurm() {
  uses_apt || return 0
  local service new=() as_root=()
  for service in slurmd slurmctld munge; do
    is_installed "$service" || new+=("$service")
  done
  install_packages slurm
  ((EUID == 0)) || as_root=(sudo)
  for service in "${new[@]}"; do
    is_installed "$service" || continue
    "${as_root[@]}" invoke-rc.d "$service" stop || true # it may not have started
    "${as_root[@]}" update-rc.d "$service" disable
  done
} >&2 </dev/null

# A test compiles the TLM examples of libsystemc-doc. They are unpacked rather than installed, because slim
# images drop whatever a package puts in /usr/share/doc.
fetch_tlm_examples() {
  local folder=$root/build/libsystemc-doc examples=usr/share/doc/libsystemc/examples/tlm/common/src
  uses_apt || return 0
  [[ ! -d /$examples && ! -d $folder/$examples ]] || return 0
  mkdir -p "$folder"
  if (cd "$folder" && apt-get -q download libsystemc-doc); then
    dpkg -x "$folder"/libsystemc-doc_*.deb "$folder"
  else
    install_packages tlm_examples # which also fetches the package lists
    [[ -d /$examples ]] || (cd "$folder" && apt-get -q download libsystemc-doc && dpkg -x ./*.deb .)
  fi
} >&2 </dev/null

# Scripts started side by side take turns in a build folder.
# in_turn FOLDER COMMAND...
in_turn() {
  mkdir -p "$root/$1"
  flock --close "$root/$1" "${@:2}"
} >&2 </dev/null

# A folder that was configured by hand keeps its generator.
# configure FOLDER [CMAKE_OPTION...]
configure() {
  command -v cmake >/dev/null || give_up "CMake is missing."
  if command -v ninja >/dev/null; then local -x CMAKE_GENERATOR=Ninja; fi
  in_turn "$1" cmake -S "$root" -B "$root/$1" --log-level=WARNING "${@:2}" ||
    give_up "CMake failed, as it says above. After a change of compiler or environment, delete $root/$1."
}

# build FOLDER TARGET
build() {
  in_turn "$1" cmake --build "$root/$1" --target "$2" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

build_program() {
  [[ -f $root/build/build.ninja || -f $root/build/Makefile ]] || configure build -DFLITWAVE_TESTS=OFF
  build build flitwave
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  build "$1" all
  ctest --test-dir "$root/$1" --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"
}
