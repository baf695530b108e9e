# Of two paths with equally many hops, does a packet take the shorter cable?
topology: {kind: graph, file: two_racks.edges}
traffic:
  packets: [{from: 1, to: 5}]
expect:
  hops.mean: 3
  latency.max: 74  # 4 routers * 4 + (1 + 50 + 1) + 2 + 4 flits
