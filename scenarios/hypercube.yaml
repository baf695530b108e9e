# What latency and throughput does a 64-router hypercube give under uniform traffic?
# A place to start: try --set traffic.load=0.7, --set traffic.pattern=transpose or --set routing.algorithm=ugal.
topology: {kind: hypercube, dimensions: 6}
router: {vcs: 4, buffer_flits: 8}
routing: {algorithm: minimal}
traffic: {pattern: uniform, load: 0.3, packet_flits: 4}
run: {seed: 1, warmup: 2000, measure: 20000}
expect:  # loose, and with no fingerprint, so that it still holds under --set
  packets.delivered: {min: 1}
