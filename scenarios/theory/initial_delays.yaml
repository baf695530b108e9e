# Do long worms block each other less if each first waits a random time? With initial_delay: 0 they are greedy.
#
# With delays of up to 0, 300 and 1,000 cycles, heads wait 42,832, 23,510 and 3,343 cycles for a VC. The makespan
# is 747, 786 and 1,146: it does not improve, as the delay counts and the busiest link sets the pace.
topology: {kind: mesh, shape: [16, 16]}
router: {vcs: 1, buffer_flits: 5}
traffic: {pattern: transpose, packets_per_terminal: 1, packet_flits: 32, initial_delay: 300}
expect:
  status: ok
  latency.mean: {min: 245}  # the wait counts: 150 on average, and 96 for a lone packet
  makespan: {min: 480}  # 15 packets share the busiest link
