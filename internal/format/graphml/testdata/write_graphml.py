"""Writes the files in this folder, with NetworkX 3 and igraph."""

import igraph
import networkx as nx

g = nx.DiGraph(name="friends", node_default={"city": "Oslo"})
g.add_node("Zoë", city="Lima", member=True)
g.add_edge("Zoë", "a&b", weight=2)
g.add_edge("a&b", "Zoë", weight=0.5)
nx.write_graphml(g, "networkx.graphml")

g = igraph.Graph(
    [(0, 1)],
    vertex_attrs={"name": ["x", "y"], "id": [7, 8]},
    edge_attrs={"weight": [1.5]},
)
g.write_graphml("igraph.graphml")
