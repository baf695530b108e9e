plugins: [build/west_first.so]
topology: {kind: mesh, shape: [4, 4]}
routing: {algorithm: west_first}
traffic: {pattern: transpose, load: 0.2}
