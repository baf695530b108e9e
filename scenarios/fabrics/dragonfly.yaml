# Does UGAL get round the one global link that minimal routing gives a whole group?
# Eight terminals share that link, so minimal routing cannot pass a load of 0.125.
#
# Minimal, Valiant and UGAL routing saturate at 0.12, 0.34 and 0.36, or 0.67, 0.33 and 0.64 under uniform traffic:
#   flitwave sweep scenarios/fabrics/dragonfly.yaml --out study --saturation \
#     --vary traffic.pattern=next_group,uniform --vary routing.algorithm=minimal,valiant,ugal
topology:
  kind: dragonfly
  routers_per_group: 4
  global_links: 2
  terminals_per_router: 2
  local_delay: 2
  global_delay: 10
routing: {algorithm: ugal}
traffic: {pattern: next_group, load: 0.27}
run: {warmup: 1500, measure: 3000}
expect:
  status: ok
  throughput.accepted: {near: 0.27, within: 3%}
  detours.fraction: {min: 0.4}
