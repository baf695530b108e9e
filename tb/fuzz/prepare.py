"""Usage: prepare.py READER FOLDER

Fills FOLDER with `seeds/`, a `dictionary` of the words that the reader's sources quote, and the small files
that seeds name.
"""
import bz2
import re
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    "scenario": ["tb/scenario/**/*pp", "models/*/*.hpp", "hw/*/*params.hpp", "tb/stats/results_json.cpp"],
    "trace": ["tb/trace/*", "tb/io/csv_rows.cpp"],
    "goal": ["tb/job/goal_*.cpp"],
    "edges": ["tb/scenario/sections/edge_*.cpp", "tb/scenario/sections/durations.cpp"],
    "booksim": ["tb/import/*"],
}
NUMBERS = "0 1 -1 64 65 255 256 257 65535 65536 100000 262144 4294967296 9223372036854775807 1e12 1e-300 0.5"

TRACES = [b"at,from,to,flits\n0,0,1,4\n3,2,1,1\n", b"at from to flits\r\n0 0 1 4\r\n9 1 0 2\r\n",
          b'\xef\xbb\xbfA title\nid;from;to;flits;at;path\n7;1;2;3;4;"1\n2"\n']
EDGES = [b"0 1\n1 2 40 ns\n2 0 {}\n2 -> 3\n(3, 4)\n4: 0 1\n",
         b"A ring\nfrom,to,delay,note\n0,1,5ns,a\n1,2,20m,\n2,3,,b\n3,0,1 # x\n",
         b'src;dst;latency\r\n0;1;"2,5 ns"\r\n1;2;3\r\n']
TOPOLOGIES = [
    "hypercube, dimensions: 3", "hyperx, shape: [3, 2], links_per_pair: [1, 2], link_delay: [5ns, 2m]",
    "torus, shape: [3, 3], links: [{between: [0, 1], delay: 4}]", "graph, file: ring.edges",
    "butterfly, dimensions: 2, degree: 2", "multibutterfly, dimensions: 2, multiplicity: 2",
    "fat_tree, levels: 2, degree: 3", "wrapped_butterfly, dimensions: 2, directed: true",
    "shuffle_exchange, dimensions: 3", "dragonfly, routers_per_group: 2, global_links: 2, groups: 3",
    "slim_fly, q: 3", "cayley, generators: ['(0 1)', [1, 2, 0]], subgroup: []", "mesh, shape: [3]",
    "graph, edges: [[0, 1], [1, 2, 5], {from: 2, to: 0}], directed: true", "single_router",
]
SECTIONS = [
    "traffic: {trace: packets.csv}", "extends: base.yaml", "faults: {random_links: 1, seed: 2}",
    "faults: {links: [[0, 1]], routers: [2], reroute: true}", "schedule: {search_steps: 100}",
    "steps: {queue_limit: 2}\ntraffic: {packets_per_terminal: 1}",
    "router: {<<: &a {vcs: 4}, pipeline: {route: 0}}\nwaves: {routers: [0], to: 9}",
    "traffic: {collective: broadcast, algorithm: chain, segments: 2, all_port: true}",
    "traffic: {collective: all_to_all}\nschedule: {search_steps: 100, factorize: true}",
    "traffic: {collective: all_reduce, ranks: 2, placement: random, background: [{load: 0.1}]}",
    "traffic: {collective: dispersal, pieces: 4}\nfaults: {random_routers: 10%}",
    "routing: {algorithm: valiant}\nrouter: {vcs: 2}\nfaults: {random_links: 2}",
    "router: {switching: deflection}\nsteps: {switching: hot_potato}\nexpect: {steps: {max: 9}}",
]


def netrace() -> bytes:
    header = struct.pack("<4sf30sBxQQII8x", b"UTJH", 1, b"seed", 4, 9, 2, 2, 1) + b"n\0" + bytes(24)
    packet = struct.Struct("<QIIBBBBB")
    awaited = packet.pack(0, 0, 0, 1, 0, 1, 0, 1) + struct.pack("<I", 1)
    return header + awaited + packet.pack(5, 1, 0, 2, 1, 0, 0, 0)


def examples_in_docs(language: str) -> list[str]:
    pages = (page.read_text() for page in sorted(ROOT.glob("docs/*.md")))
    return [block for page in pages for block in re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)]


def scenarios() -> list[bytes]:
    texts = [path.read_text() for path in sorted(ROOT.glob("scenarios/**/*.yaml"))] + examples_in_docs("yaml")
    texts += [f"topology: {{kind: {kind}}}\n{section}\n" for kind in TOPOLOGIES for section in SECTIONS]
    texts = [re.sub(r"(?m)^extends: .*", "extends: base.yaml", text) for text in texts]
    return [re.sub(r"(?m)^#.*\n", "", text).encode() for text in texts]


def booksim_configs() -> list[bytes]:
    texts = [path.read_text() for path in sorted(ROOT.glob("scenarios/**/*.cfg"))]
    texts += [f"topology = {kind}; k = 4; n = 2; routing_function = dim_order; num_vcs = 4; // a remark\n"
              "traffic = hotspot({{1,2},{1,3}}); packet_size = {{1,4}}; sw_allocator = islip(2);"
              for kind in ("mesh", "torus")]
    texts += ["topology = flatfly; k = 2; c = 4; x = 2; y = 2; xr = 2; yr = 2; routing_function = ran_min;\n"
              "traffic = tornado; injection_process = on_off; burst_alpha = -1; burst_r1 = 0.3;\n"
              "num_vcs = 4; buffer_policy = shared; buf_size = 20; private_buf_size = 2;"]
    return [text.encode() for text in texts]


def seeds(reader: str) -> list[bytes]:
    if reader == "scenario":
        return scenarios()
    if reader == "booksim":
        return booksim_configs()
    if reader == "goal":
        return [text.encode() for text in examples_in_docs("goal")]
    plain = TRACES + [netrace()] if reader == "trace" else EDGES
    return plain + [bz2.compress(plain[-1], 1)]


def dictionary(reader: str) -> str:
    words = set(NUMBERS.split())
    for pattern in SOURCES[reader]:
        for path in ROOT.glob(pattern):
            words.update(re.findall(r'"([\w.#!]{1,30})"', path.read_text(), re.ASCII))
    endings = {"scenario": ["", ": "], "booksim": ["", " = 1;"]}.get(reader, [""])
    return "".join(f'"{word}{ending}"\n' for word in sorted(words) for ending in endings)


def main(reader: str, folder: Path) -> None:
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(reader)):
        (folder / "seeds" / str(number)).write_bytes(seed)
    (folder / "dictionary").write_text(dictionary(reader))
    (folder / "packets.csv").write_bytes(TRACES[0])
    (folder / "ring.edges").write_bytes(EDGES[1])
    (folder / "base.yaml").write_text("topology: {kind: hypercube, dimensions: 4}\n")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
