# Can UGAL carry transpose traffic on the 6-cube, where bit fixing is bound to 0.25?
# Stable means within five times the zero-load latency of 25.
topology: {kind: hypercube, dimensions: 6}
routing: {algorithm: ugal}
traffic: {pattern: transpose, load: 0.45}
expect:
  status: ok
  latency.mean: {max: 125}
