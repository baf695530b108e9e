# Do random splitters carry the transpose that limits butterfly.yaml to a load of 0.25?
#
# They also survive faults. With 8 dimensions and 5% of links dead, 99.6% of pairs stay connected, against a
# butterfly's 66.2%. Each is 1 - cut_off.share from `analyze`, as a mean over seeds 1 to 5.
extends: butterfly.yaml
topology: {kind: multibutterfly, multiplicity: 2, seed: 1}
traffic: {load: 0.6}
expect:
  bounds.ideal_throughput: 1
  throughput.accepted: {near: 0.6, within: 2%}
