# Does serving the farthest packet first route a permutation of a k x k mesh in 2k - 2 steps?
# Yes, and a transpose needs them all, to get from corner to corner.
#
# With steps.priority=fifo, Valiant routes a random_permutation within two diameters, as means over seeds 1 to 5:
# 2.7k to 3.4k steps for k = 8 to 64. On other topologies of N routers, it takes 1.9 to 2.3 log2 N steps on a
# wrapped_butterfly of 64 to 2,048, and 2.9 to 3.4 log2 N on a shuffle_exchange of 64 to 4,096.
topology: {kind: mesh, shape: [16, 16]}
traffic: {pattern: transpose, packets_per_terminal: 1}
steps: {priority: farthest_first}
expect: {steps: 30}
