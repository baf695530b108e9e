plugins: [build/ideas.so]
topology: {kind: hypercube, dimensions: 4}
router: {vc_allocator: greedy, switch_allocator: greedy, period: 4}
traffic: {pattern: shift, stride: 3, load: 0.3}
