# How does a shuffle-exchange network, with three links a router, carry the pattern that it is wired for?
topology: {kind: shuffle_exchange, dimensions: 6}
traffic: {pattern: shuffle, load: 0.5}
run: {warmup: 500, measure: 2000}
expect:
  status: ok
  hops.mean: {near: 0.96875, within: 1%}  # one, except from the two fixed points
