# How long does bit fixing take over a transpose? Half the square root of N packets share one link.
#
# With `flitwave steps`, 4, 6, ..., 16 dimensions take 4, 7, 12, 21, 38, 71 and 136 steps.
# A random_permutation stays within its bound of 4n: a mean of 12.05 steps on the 12-cube, over seeds 1 to 20.
# With `flitwave run`, the 12-cube's routers take 183 cycles, or 111 under Valiant.
topology: {kind: hypercube, dimensions: 10}
traffic: {pattern: transpose, packets_per_terminal: 1}
steps: {ports: multi, priority: fifo}
expect: {steps: 21, max_link_load: 16}
