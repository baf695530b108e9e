# Does deciding at every hop help when the congestion is in a dimension that the source cannot see?
# Dimension 0 is corrected last, and all of a row's traffic crosses it on one link: minimal routing is bound to 0.25.
topology: {kind: hyperx, shape: [4, 4, 4], terminals_per_router: 4}
router: {vcs: 8}
routing: {algorithm: dimwar}
traffic: {pattern: dimension_complement, dimension: 0, load: 0.35}
run: {warmup: 1000, measure: 3000}
expect:
  status: ok
  latency.mean: {max: 112.5}  # five times zero-load
  fingerprint: "bd950a4cdca47acf"
