# Unsplit, a chain takes 15 / 4 times as long as broadcast_hypercube.yaml. How much do eight segments win back?
#
# With p nodes and the terms of that file, a chain takes (p - 1)(h + N/K) + (K - 1) N/K cycles. One-flit segments
# take a cycle more, as two meet on a VC. Store-and-forward routers add 2 (N/K - 1) to h.
# Broadcasts overlap unless they are acknowledged: ten unsplit ones take 1,701 cycles, or 11,370 with acknowledge.
extends: broadcast_hypercube.yaml
traffic: {algorithm: chain, segments: 8}
expect:
  makespan: 341  # 15 * (11 + 8) + 7 * 8
