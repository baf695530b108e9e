# Does a message outlive a dead link that its sender knows nothing of, if any four of eight pieces rebuild it?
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
