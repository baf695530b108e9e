# What does sending on one link at a time cost an h-relation? n * h steps, against n + h - 1 with `ports: multi`.
topology: {kind: hypercube, dimensions: 6}
traffic: {pattern: bit_complement, packets_per_terminal: 8}
steps: {ports: single}
expect: {steps: 48, max_link_load: 8}
