# With 32 flits of buffer per port, are they better spent on more VCs or on deeper ones?
#   flitwave sweep scenarios/studies/vcs_or_depth.yaml --out vcs --saturation --vary traffic.packet_flits=2,16 \
#     --vary 'router={vcs: 1, buffer_flits: 32},{vcs: 2, buffer_flits: 16},{vcs: 4, buffer_flits: 8},{vcs: 8, buffer_flits: 4},{vcs: 16, buffer_flits: 2}'
topology: {kind: mesh, shape: [8, 8]}
router: {vcs: 4, buffer_flits: 8}
traffic: {pattern: uniform, load: 0.3, packet_flits: 16}
run: {warmup: 2000, measure: 6000}
expect:
  status: ok
