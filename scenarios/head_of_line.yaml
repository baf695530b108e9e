# How much throughput does head-of-line blocking cost a router with one queue per input?
# Routing and VC allocation take no cycle here, so that only the blocking is left. Try --set router.vcs=4.
topology: {kind: single_router, terminals_per_router: 8}
router:
  vcs: 1
  pipeline: {route: 0, vc_alloc: 0}
traffic: {pattern: uniform, load: 1, packet_flits: 1}
run: {measure: 20000, drain: false}
expect:
  status: saturated
  throughput.accepted: {near: 0.618, within: 0.01}  # queueing theory's figure for 8 ports
