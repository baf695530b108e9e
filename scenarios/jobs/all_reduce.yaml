# How near does a ring all-reduce come to the rate of its links?
topology: {kind: torus, shape: [8], link_rate: 400Gbps}
traffic: {collective: all_reduce, algorithm: ring, message_bytes: 256KiB}
expect:
  collective.correct: 8
  makespan: 28826  # 2 * 7 steps of 11 + 2048 cycles
  job.bus_gbps: {near: 400, within: 1%}
