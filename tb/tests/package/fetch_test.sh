#!/usr/bin/env bash
# Usage: fetch_test.sh SOURCE_FOLDER
# Builds a project that fetches the working tree from a git URL, with only SystemC and fmt to be found.
# shellcheck source=tb/tests/package/scratch.sh
source "$(dirname "$0")/scratch.sh"

# Neither the user's git settings nor a hook that runs this test may reach the scratch repository.
mapfile -t variables < <(git rev-parse --local-env-vars)
unset "${variables[@]}"
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main origin
cp -r "$1"/{CMakeLists.txt,cmake,models,hw,tb,examples} origin
git -C origin add .
git -C origin -c user.name=test -c user.email= commit --quiet --message "The working tree"

build_project "$1/tb/tests/package/consumer" build -DFLITWAVE_URL="file://$PWD/origin" \
  -DCMAKE_DISABLE_FIND_PACKAGE_{yaml-cpp,CLI11,nlohmann_json,Boost,GTest,verilator}=ON
build/my_platform

cmake --install build --prefix installed
[[ ! -e installed && ! -e build/compile_commands.json && ! -e build/CPackConfig.cmake ]]
