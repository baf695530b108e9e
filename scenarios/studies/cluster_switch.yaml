# Which architecture, speed-up and buffer depth does a 64-port 400 Gb/s switch need, to carry 90% of its line rate?
# It has 22 hosts and 14 trunks of 3 links, in a cluster of 1,408 hosts.
#   flitwave sweep scenarios/studies/cluster_switch.yaml --out depth --set traffic.load=400Gbps --set run.drain=false \
#     --vary router.queueing=input,virtual_output,combined,output --vary router.buffer_flits=16,32,64,128,256
#   flitwave sweep scenarios/studies/cluster_switch.yaml --out speedup --set traffic.load=400Gbps --set run.drain=false \
#     --vary router.output_buffer_flits=16,32,64,128 --vary router.speedup=1,1.25,1.5,2,3
#   flitwave sweep scenarios/studies/cluster_switch.yaml --out latency \
#     --vary router.queueing=input,virtual_output,combined,output --vary traffic.load=40Gbps:360Gbps:40Gbps
topology:
  kind: hyperx
  shape: [8, 8]
  terminals_per_router: 22
  links_per_pair: 3
  link_rate: 400Gbps
  link_delay: [2m, 30m]
  terminal_delay: 2m
router: {flit_bytes: 128, buffer_flits: 64, queueing: combined, speedup: 2}
traffic: {pattern: uniform, load: 200Gbps, packet_bytes: 4KiB}
run: {warmup: 15us, measure: 10us}
expect:
  status: ok
