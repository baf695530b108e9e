# How long does bit fixing take over a transpose? Half the square root of N packets share one link.
topology: {kind: hypercube, dimensions: 10}
traffic: {pattern: transpose, packets_per_terminal: 1}
steps: {ports: multi, priority: fifo}
expect: {steps: 21, max_link_load: 16}
