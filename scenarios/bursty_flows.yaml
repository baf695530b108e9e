# Do bursts cost latency, at the same mean load?
# Two flows share a 4-cube. One is steady; the other sends at four times its load for a quarter of the time.
topology: {kind: hypercube, dimensions: 4}
traffic:
  flows:
    - {name: steady, sources: [0, 2, 4, 6, 8, 10, 12, 14], load: 0.24}
    - {name: bursty, sources: [1, 3, 5, 7, 9, 11, 13, 15], load: 0.24, burst: {on_cycles: 100, off_cycles: 300}}
run: {measure: 40000}
expect:
  status: ok
  flows.steady.throughput.accepted: {near: 0.24, within: 3%}
  flows.bursty.throughput.accepted: {near: 0.24, within: 10%}
  flows.steady.latency.mean: {max: 25}  # zero-load latency is 20
  flows.bursty.latency.mean: {min: 25}
  fingerprint: "23c83a2abcedd6de"
