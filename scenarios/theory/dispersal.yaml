# Does a message outlive a dead link that its sender knows nothing of, if any four of eight pieces rebuild it?
#
# Of 512 messages, with faults.random_links of 1, 5% and 10%, 512, 493 and 399 arrive.
# Uncoded, with traffic.pieces=1, 495, 374 and 286 do, but each takes 65 flits instead of 136.
topology: {kind: hypercube, dimensions: 6}
faults: {random_links: 1}
traffic: {collective: dispersal, pattern: transpose, packets_per_terminal: 8, message_bytes: 1024, pieces: 8}
expect:
  status: ok
  packets.lost: {min: 1}
  collective:
    rebuilt: 512
    lost: 0
    flits_per_message: 136  # 8 * (1 + 1024 / 4 / 16)
