# How long does recursive doubling take to reach 16 nodes? Four rounds, each a lone packet's trip to a neighbour.
#
# On a d-cube, with N flits in K segments, where a packet of L flits takes h + L cycles to a neighbour (h = 11):
#   unsplit                      d (h + N)
#   split, with N - N/K >= h     d N + h
#   with all_port                d (h + N/K) + (K - 1) N/K
# So segments hardly help a node with one port: 64 of them give 268 cycles here, and 112 with all_port.
topology: {kind: hypercube, dimensions: 4}
traffic: {collective: broadcast, algorithm: hypercube, message_flits: 64}
expect:
  status: ok
  collective.missed: 0
  makespan: 300  # 4 * (11 + 64)
