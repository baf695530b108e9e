# How much do wrap-around links save over mesh.yaml, under the same traffic?
topology: {kind: torus, shape: [8, 8]}
traffic: {pattern: uniform, load: 0.2}
expect:
  status: ok
  throughput.accepted: {near: 0.2, within: 2%}
  hops.mean: {near: 4, within: 2%}  # k / 4 in each dimension
  latency.mean: {min: 30, max: 36.25}  # from its own zero-load latency to the mesh's
  fingerprint: "bf1a3e2deee4b25f"
