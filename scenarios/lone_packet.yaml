# How long does one packet take through an empty fabric?
# Bit fixing takes it from 11011 to 10101 by routers 27, 19, 23 and 21; --packets - shows the path.
topology: {kind: hypercube, dimensions: 5}
traffic:
  packets: [{at: 0, from: 27, to: 21, flits: 4}]
expect:
  status: ok
  hops.mean: 3
  latency.max: 25  # 5R + L + 1, for R = 4 routers and L = 4 flits
