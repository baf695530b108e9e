# Can a fixed bias do the work of the propagation term, on benign and adversarial traffic at once?
# The fabric and the adversarial map are those of propagation_delay.yaml: short links of 5 ns, long ones of 200.
#   flitwave sweep scenarios/studies/bias.yaml --out bias --vary traffic.pattern=uniform,map,bit_complement \
#     --vary routing.weight=hops,propagation,fading --vary routing.bias=0,8,32,128,512
extends: ../propagation_delay.yaml
routing: {candidates: both}
traffic: {load: 0.35}
expect:
  status: ok
  throughput.accepted: {near: 0.35, within: 2%}
