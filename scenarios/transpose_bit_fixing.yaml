# Can bit fixing carry transpose traffic on an 8-cube at load 0.35?
# No: its busiest links serve 8 sources each, which caps those at 1/8. Compare transpose_valiant.yaml.
topology: {kind: hypercube, dimensions: 8}
routing: {algorithm: bit_fixing}
traffic: {pattern: transpose, load: 0.35}
run: {warmup: 1000, measure: 2000}
expect:
  status: saturated
  throughput.min_source: {max: 0.125}
