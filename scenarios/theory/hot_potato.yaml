# With no queues at all, do k packets leave an n-cube within 2k + n steps, even if all want one router?
#
# That is Hajek's bound. With 4, 6 and 8 dimensions it takes 6, 20 and 60 steps, against 36, 134 and 520.
topology: {kind: hypercube, dimensions: 6}
traffic: {pattern: hotspot, hotspots: [0], hotspot_share: 1, packets_per_terminal: 1}
steps: {switching: hot_potato}
expect: {status: ok, steps: {max: 134}, max_queue: 0, deflected_hops: {min: 1}}
