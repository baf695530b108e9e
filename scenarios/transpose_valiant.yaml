# Does a detour by a random router carry the traffic that saturates transpose_bit_fixing.yaml?
# Yes, for twice the hops.
topology: {kind: hypercube, dimensions: 8}
routing: {algorithm: valiant}
traffic: {pattern: transpose, load: 0.35}
run: {warmup: 1000, measure: 2000}
expect:
  status: ok
  throughput.accepted: {near: 0.35, within: 2%}
  hops.mean: {near: 8, within: 2%}  # two legs, each crossing half the dimensions
