# Is `adaptive` ever the wrong choice? scripts/routing-study sweeps this over fabrics, patterns and routings.
topology: {kind: hypercube, dimensions: 6}
router: {vcs: 8}
routing: {algorithm: adaptive}
traffic: {pattern: transpose, load: 0.8}
run: {warmup: 4000, measure: 6000}
expect:
  status: ok  # bit fixing is bound to 0.25, and UGAL carries about 0.65
