# How long does Valiant take over a transpose, with a barrier between its phases?
# Each phase takes about one step for each dimension, whatever the permutation.
topology: {kind: hypercube, dimensions: 8}
routing: {algorithm: valiant, barrier: true}
traffic: {pattern: transpose, packets_per_terminal: 1}
expect:
  steps: {min: 15, max: 18}
  hops.mean: {near: 8, within: 5%}  # two legs, each crossing half the dimensions
