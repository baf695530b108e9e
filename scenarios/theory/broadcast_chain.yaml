# Unsplit, a chain takes 15 / 4 times as long as broadcast_hypercube.yaml. How much do eight segments win back?
extends: broadcast_hypercube.yaml
traffic: {algorithm: chain, segments: 8}
expect:
  makespan: 341  # 15 * (11 + 8) + 7 * 8
