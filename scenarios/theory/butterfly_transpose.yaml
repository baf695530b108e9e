# How long does a butterfly take over a transpose? Its middle links each carry half the square root of N packets.
topology: {kind: butterfly, dimensions: 8}
traffic: {pattern: transpose, packets_per_terminal: 1}
expect: {steps: 19, max_link_load: 8, max_hops: 8}
