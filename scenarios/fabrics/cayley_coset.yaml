# How short are the paths of a Cayley coset digraph? This one is the Kautz digraph: 12 routers with 3 links out.
# A router is an ordered pair of four symbols; the subgroup swaps the two that are left over.
topology:
  kind: cayley
  generators: [[1, 0, 2, 3], [2, 0, 1, 3], [3, 0, 1, 2]]
  subgroup: ["(2 3)"]
traffic: {pattern: uniform, load: 0.2}
run: {warmup: 500, measure: 8000}
expect:
  status: ok
  hops.mean: {near: 1.583, within: 2%}  # (3 * 1 + 8 * 2) / 12
