# What does a direct network of 64 routers with four links each carry? Compare ../torus.yaml.
topology: {kind: wrapped_butterfly, dimensions: 4}
traffic: {pattern: uniform, load: 0.2}
run: {warmup: 500, measure: 2000}
expect:
  status: ok
  hops.mean: {max: 4}  # the torus's
  throughput.accepted: {near: 0.2, within: 3%}
