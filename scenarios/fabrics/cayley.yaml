# How short are the paths of the star graph, the Cayley graph of the swaps of the first of four symbols?
topology: {kind: cayley, generators: ["(0 1)", "(0 2)", "(0 3)"]}
traffic: {pattern: uniform, load: 0.2}
run: {warmup: 500, measure: 4000}
expect:
  status: ok
  hops.mean: {near: 2.583, within: 2%}  # n - 4 + 2 / n + (1 + 1/2 + ... + 1/n)
