#!/usr/bin/env bash
# Usage: bash proofs/prove.sh
# Proves the properties of this folder's router for all time, by induction. Keep the router small.
set -euo pipefail
cd "$(dirname "$0")/.."
hash yosys

# Proves the assertions whose labels contain the first name. The other names are lemmas, proved earlier.
# A recent Yosys has no $assert cells until async2sync makes them.
# prove TOP NAME...
prove() {
  local kept
  kept=$(printf 'c:*%s* %%d ' "${@:2}")
  if yosys -q -p "read_verilog -defer -formal -sv $(tr '\r\n' '  ' <files.f) proofs/$1.sv
      hierarchy -check -top $1; proc; flatten; async2sync
      chformal -remove t:\$assert $kept; select -assert-min 1 t:\$assert c:*$2* %i
      memory; opt -fast; wreduce; techmap; opt -fast; dffunmap; check -assert
      sat -tempinduct -prove-asserts -maxsteps $steps -verify"; then
    echo "PROVED $2"
  else
    echo "FAILED $2"
    exit 1
  fi
}

steps=20 # of induction; the router's assertions are strong enough to need few
prove arbiter_proof no_starvation
steps=3
prove router_proof one_hot
prove router_proof credits_conserved one_hot
prove router_proof no_overflow credits_conserved one_hot
