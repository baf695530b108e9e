# How long does a butterfly take over a transpose? Its middle links each carry half the square root of N packets.
#
# For 4, 6, ..., 12 dimensions it takes 6, 11, 19, 33 and 59 steps.
# Valiant takes 9.8, 14.8, 19.9, 24.6 and 29.45, as means over seeds 1 to 20.
topology: {kind: butterfly, dimensions: 8}
traffic: {pattern: transpose, packets_per_terminal: 1}
expect: {steps: 19, max_link_load: 8, max_hops: 8}
