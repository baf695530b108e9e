# Does a schedule move every pair's data across a 4-cube with no contention, in the 8 slots of its lower bound?
#
# With algorithm=unscheduled it takes 925 cycles. With 4 flits a pair the slots are mostly latency, and the
# schedule loses: 120 cycles against 66.
topology: {kind: hypercube, dimensions: 4, terminals_per_router: 4}
traffic: {collective: all_to_all, algorithm: scheduled, message_flits: 64}
expect:
  status: ok
  collective: {received: 240, missed: 0, slots: 8, late: 0}
  stalls: {no_vc: 0, no_credit: 0, lost_switch: 0}
  makespan: 600  # 8 * (11 + 64)
