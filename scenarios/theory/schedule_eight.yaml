# Can a digraph that is not vertex transitive have a spanning 1-factorization? Ask `flitwave schedule`.
# This is the example of Chishwashwa, Faber and Streib: modulo 8, i leads to i + 1, an odd i to i + 2, and an
# even i to i + 4.
#
# Searched words take 8 steps, and with schedule.factorize=false it reaches the bound of 7. The paper's own words,
# which the test Schedule.ChecksThePapersWords lists, take 30.
topology:
  kind: graph
  directed: true
  edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [5, 6], [6, 7], [7, 0],
          [1, 3], [3, 5], [5, 7], [7, 1], [0, 4], [2, 6], [4, 0], [6, 2]]
traffic: {collective: all_to_all, algorithm: scheduled}
expect:
  status: ok
  collective: {received: 56, slots: {max: 8}, late: 0}
  stalls: {no_vc: 0, no_credit: 0, lost_switch: 0}
