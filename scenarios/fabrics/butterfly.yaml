# How much of a transpose can a butterfly carry, with one path for each pair?
# Its middle links each serve sqrt(N) / 2 = 4 terminals, so the load cannot pass 0.25.
topology: {kind: butterfly, dimensions: 6, degree: 2}
traffic: {pattern: transpose, load: 0.2}
run: {warmup: 500, measure: 2000}
expect:
  status: ok
  hops.mean: 6
  bounds.ideal_throughput: 0.25
  bounds.zero_load_latency: 40  # 5 * 7 routers + 4 flits + 1
