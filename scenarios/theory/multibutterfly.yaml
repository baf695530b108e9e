# Does a multibutterfly route a transpose in O(log N) steps with room for one packet in each router?
# Yes. With the same buffers, a butterfly takes 38 steps.
#
# For 4, 6, ..., 12 dimensions it takes 6, 9.2, 12, 15.2 and 18 steps, as means over seeds 1 to 5.
# Faults cut off few terminals: 4, 16 and 64 faults.random_routers lose 1.2, 4.8 and 15.8 packets, and the rest
# take at most 14 steps. Random faults are not the worst case.
topology: {kind: multibutterfly, dimensions: 8}
traffic: {pattern: transpose, packets_per_terminal: 1}
steps: {router_limit: 1}
expect: {status: ok, steps: {max: 16}, max_held: 1}
