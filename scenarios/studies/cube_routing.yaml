# What does each routing give up on benign traffic, and gain on adversarial traffic, on a hypercube?
#   flitwave sweep scenarios/studies/cube_routing.yaml --out cube --saturation \
#     --vary traffic.pattern=uniform,transpose --vary routing.algorithm=bit_fixing,valiant,ugal
topology: {kind: hypercube, dimensions: 6}
router: {vcs: 4, buffer_flits: 8}
routing: {algorithm: ugal}
traffic: {pattern: transpose, load: 0.3}
run: {warmup: 2000, measure: 6000}
expect:
  status: ok  # bit fixing is bound to 0.25
