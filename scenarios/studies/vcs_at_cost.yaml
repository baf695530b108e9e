# Do more VCs, deeper ones or a wavefront allocator still pay once area and the clock period are counted?
# Each sweep synthesizes its routers, and takes a few minutes. scripts/install-rtl-tools installs what that needs.
#   flitwave sweep scenarios/studies/vcs_at_cost.yaml --out buffers --saturation --cost \
#     --vary router.vcs=1,2,4 --vary router.buffer_flits=2,4,8
#   flitwave sweep scenarios/studies/vcs_at_cost.yaml --out allocators --saturation --cost \
#     --vary router.switch_allocator=separable_input_first,wavefront --vary router.vcs=1,2,4
topology: {kind: mesh, shape: [4, 4]}
router: {vcs: 2, buffer_flits: 8, flit_bytes: 4}
traffic: {pattern: uniform, load: 0.3, packet_flits: 4}
run: {warmup: 2000, measure: 20000}
expect:
  status: ok
  throughput.accepted: {near: 0.3, within: 2%}
