# Does a multibutterfly route a transpose in O(log N) steps with room for one packet in each router?
# Yes. With the same buffers, a butterfly takes 38 steps.
topology: {kind: multibutterfly, dimensions: 8}
traffic: {pattern: transpose, packets_per_terminal: 1}
steps: {router_limit: 1}
expect: {status: ok, steps: {max: 16}, max_held: 1}
