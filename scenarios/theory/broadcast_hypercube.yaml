# How long does recursive doubling take to reach 16 nodes? Four rounds, each a lone packet's trip to a neighbour.
topology: {kind: hypercube, dimensions: 4}
traffic: {collective: broadcast, algorithm: hypercube, message_flits: 64}
expect:
  status: ok
  collective.missed: 0
  makespan: 300  # 4 * (11 + 64)
