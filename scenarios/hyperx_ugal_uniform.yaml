# Does UGAL give up uniform throughput for its ability to detour?
# Minimal routing is stable to about 0.63 here. Stable means within five times the zero-load latency of 17.5.
topology: {kind: hyperx, shape: [4, 4], terminals_per_router: 4}
router: {vcs: 4, buffer_flits: 8}
routing: {algorithm: ugal}
traffic: {pattern: uniform, load: 0.58}
expect:
  status: ok
  latency.mean: {max: 87.5}
  detours.fraction: {max: 0.2}
