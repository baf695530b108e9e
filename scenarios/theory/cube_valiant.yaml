# How long does Valiant take over a transpose, with a barrier between its phases?
# Each phase takes about one step for each dimension, whatever the permutation.
#
# Means over seeds 1 to 20, for 4, 6, ..., 12 dimensions:
#   with the barrier  8.15  12.65  16.6   20.65  24.95
#   without it        6.7   10.75  14.15  17.6   21.35
# Without it, on the 12-cube, routing.random_bits of 0, 1, 2, 3 and 4 give 38, 29.9, 25.4, 23.1 and 21.4 steps over
# seeds 1 to 40. That is the trend for one permutation; Upfal's Theorem 5 says nothing below 2^22 terminals.
topology: {kind: hypercube, dimensions: 8}
routing: {algorithm: valiant, barrier: true}
traffic: {pattern: transpose, packets_per_terminal: 1}
expect:
  steps: {min: 15, max: 18}
  hops.mean: {near: 8, within: 5%}  # two legs, each crossing half the dimensions
