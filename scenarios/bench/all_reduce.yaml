# How fast does a job simulate, whose every message waits for another?
topology: {kind: hyperx, shape: [8, 8], terminals_per_router: 4, link_rate: 400Gbps}
traffic: {collective: all_reduce, algorithm: ring, message_bytes: 256KiB}
expect:
  status: ok
  collective.correct: 256
  fingerprint: "89ef3c8d9422cd93"
