# How fast does a large fabric of routers with a speed-up and output queues simulate?
topology: {kind: hyperx, shape: [8, 8, 8], terminals_per_router: 8, link_delay: [2, 10, 40]}
router: {vcs: 4, queueing: combined, speedup: 2}
routing: {algorithm: ugal}
traffic: {pattern: uniform, load: 0.3, packet_flits: 4}
run: {warmup: 200, measure: 500, drain: false}
expect:
  status: ok
  throughput.accepted: {near: 0.3, within: 2%}
  fingerprint: "9ea5c4fc78973b89"
