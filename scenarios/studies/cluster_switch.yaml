# Which architecture, speed-up and buffer depth does a 64-port 400 Gb/s switch need?
# It has 22 hosts and 14 trunks of 3 links, in a cluster of 1,408 hosts. Each sweep takes several minutes.
#   flitwave sweep scenarios/studies/cluster_switch.yaml --out depth --set traffic.load=400Gbps \
#     --set 'run={warmup: 20us, measure: 30us, drain: false}' \
#     --vary router.queueing=input,virtual_output,combined,output --vary router.buffer_flits=16,32,64,128
#   flitwave sweep scenarios/studies/cluster_switch.yaml --out speedup --set traffic.load=400Gbps \
#     --set 'run={warmup: 20us, measure: 30us, drain: false}' \
#     --vary router.output_buffer_flits=16,32,64 --vary router.speedup=1,1.25,1.5,2
topology:
  kind: hyperx
  shape: [8, 8]
  terminals_per_router: 22
  links_per_pair: 3
  link_rate: 400Gbps
  link_delay: [2m, 30m]
  terminal_delay: 2m
router: {flit_bytes: 128, buffer_flits: 128, switch_allocator: islip, queueing: combined, speedup: 1.5}
traffic: {pattern: uniform, load: 100Gbps, packet_bytes: 4KiB}
run: {warmup: 2us, measure: 5us}
expect:
  status: ok
  physical.latency_ns.mean: {max: 350}
