# What round trip does a memory read see, with 4 reads outstanding per terminal?
# Each one-flit request is answered, 10 cycles after it arrives, by a 4-flit reply on VCs of its own.
topology: {kind: hypercube, dimensions: 4}
traffic:
  pattern: uniform
  load: 0.03
  packet_flits: 1
  reply: {flits: 4, outstanding: 4, delay: 10}
expect:
  status: ok
  round_trip.mean: {min: 47, max: 56}  # an empty fabric takes 17 + 10 + 20
  fingerprint: "6a4ecc5be7b5fa8f"
