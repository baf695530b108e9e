# Do random splitters carry the transpose that limits butterfly.yaml to a load of 0.25?
extends: butterfly.yaml
topology: {kind: multibutterfly, multiplicity: 2, seed: 1}
traffic: {load: 0.6}
expect:
  bounds.ideal_throughput: 1
  throughput.accepted: {near: 0.6, within: 2%}
