# What does a mesh with no buffers carry, when a flit that loses its port takes another? Compare ../mesh.yaml.
#
# It carries this load with no flit ever stored, and 0.31 when it is overloaded.
topology: {kind: mesh, shape: [8, 8]}
router: {switching: deflection}
traffic: {pattern: uniform, load: 0.2}
run: {warmup: 500, measure: 2000}
expect:
  status: ok
  throughput.accepted: {near: 0.2, within: 3%}
  occupancy.max: 0
  deflection.fraction: {min: 0.01}
  bounds.zero_load_latency: 30  # 3 * 6.25 routers + 5.25 links + 2 + 4 flits
