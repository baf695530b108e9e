# What latency does an 8 x 8 mesh give at 40% of its ideal throughput?
topology: {kind: mesh, shape: [8, 8]}
traffic: {pattern: uniform, load: 0.2}
expect:
  status: ok
  throughput.accepted: {near: 0.2, within: 2%}
  hops.mean: {near: 5.25, within: 2%}  # (k^2 - 1) / 3k in each dimension
  latency.mean: {min: 36.25, max: 45}  # from the zero-load latency, 5 (hops + 1) + 5
  fingerprint: "5ccd5ee7672e1022"
