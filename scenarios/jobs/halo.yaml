# How long does a halo exchange take on a line of routers that also carries other traffic?
topology: {kind: mesh, shape: [6]}
traffic: {job: halo.goal, packet_bytes: 256, background: [{load: 0.3}]}
units: cycles
expect:
  job: {ranks: 6, messages: 18, bytes: 288000}
