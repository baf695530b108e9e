# How short are the paths of a Slim Fly, with 50 routers of seven links each?
topology: {kind: slim_fly, q: 5, terminals_per_router: 2}
traffic: {pattern: uniform, load: 0.4}
run: {warmup: 500, measure: 2000}
expect:
  status: ok
  hops.mean: {near: 1.82, within: 1%}  # (7 * 1 + 42 * 2) / 50
