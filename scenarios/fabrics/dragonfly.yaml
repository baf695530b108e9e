# Does UGAL get round the one global link that minimal routing gives a whole group?
# Eight terminals share that link, so minimal routing cannot pass a load of 0.125.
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
