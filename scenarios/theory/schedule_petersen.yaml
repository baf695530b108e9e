# Is the directed Petersen graph of Chishwashwa, Faber and Streib vertex transitive? Ask `flitwave schedule`.
# It is a one-way pentagon and a one-way pentagram, joined by two-way spokes.
#
# It is not, yet it has tree-like spanning words, which the test Schedule.ChecksThePapersWords lists.
# Words take 20 steps against a bound of 11, and with schedule.factorize=false it takes 14.
topology:
  kind: graph
  directed: true
  edges: [[0, 1], [1, 2], [2, 3], [3, 4], [4, 0], [5, 8], [6, 9], [7, 5], [8, 6], [9, 7],
          [0, 5], [1, 6], [2, 7], [3, 8], [4, 9], [5, 0], [6, 1], [7, 2], [8, 3], [9, 4]]
traffic: {collective: all_to_all, algorithm: scheduled}
expect:
  status: ok
  collective: {received: 90, slots: {max: 20}, late: 0}
  stalls: {no_vc: 0, no_credit: 0, lost_switch: 0}
