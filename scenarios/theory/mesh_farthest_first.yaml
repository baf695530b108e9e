# Does serving the farthest packet first route a permutation of a k x k mesh in 2k - 2 steps?
# Yes, and a transpose needs them all, to get from corner to corner.
topology: {kind: mesh, shape: [16, 16]}
traffic: {pattern: transpose, packets_per_terminal: 1}
steps: {priority: farthest_first}
expect: {steps: 30}
