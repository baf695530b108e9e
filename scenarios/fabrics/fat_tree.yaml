# Does a fat tree carry traffic that all has to climb to the top?
topology: {kind: fat_tree, levels: 3, degree: 4}
traffic: {pattern: bit_complement, load: 0.5}
run: {warmup: 500, measure: 2000}
expect:
  status: ok
  hops.mean: 4  # twice the level of the common ancestor
  bounds.ideal_throughput: 1
