# What gets through a 4-cube with a dead link and a dead router?
# Of the 16 packets, the one from router 9 and the one to it have no path. The rest go round.
topology: {kind: hypercube, dimensions: 4}
faults: {links: [[0, 8]], routers: [9]}
traffic: {pattern: bit_complement, packets_per_terminal: 1}
expect:
  status: ok
  packets: {created: 16, delivered: 14, unroutable: 2}
  hops.mean: 4
