# Why does a torus need a second VC?
# With one, packets fill a ring and each waits for the next. The run prints that cycle.
topology: {kind: torus, shape: [8, 8]}
router: {vcs: 1}
routing: {algorithm: minimal, allow_deadlock: true}
traffic: {pattern: tornado, load: 0.8, packet_flits: 16}
expect:
  status: deadlock
