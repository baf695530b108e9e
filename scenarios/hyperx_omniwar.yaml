# Does the freedom to take dimensions in any order keep up with DimWAR on its pattern?
extends: hyperx_dimwar.yaml
routing: {algorithm: omniwar}
expect:
  status: ok
  fingerprint: "885bf5d9263080d8"
