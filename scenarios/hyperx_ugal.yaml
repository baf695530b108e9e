# Can UGAL carry more bit-complement traffic on a HyperX than minimal routing?
# A router's 4 terminals all send to one other router, so dimension order stops at 1/4.
topology: {kind: hyperx, shape: [4, 4], terminals_per_router: 4}
router: {vcs: 4, buffer_flits: 8}
routing: {algorithm: ugal}
traffic: {pattern: bit_complement, load: 0.3}
expect:
  status: ok
  throughput.accepted: {near: 0.3, within: 2%}
  detours.fraction: {min: 0.05}
  latency.mean: {max: 100}  # five times zero-load
