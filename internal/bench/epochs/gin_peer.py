"""Trains GIN on batches of graphs with PyG. Its messages are those of epoch_peer."""

from collections.abc import Iterator

import peer
import torch
from epoch_peer import Request, serve
from torch import Tensor
from torch.nn import BatchNorm1d, Linear, ReLU, Sequential, functional
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader
from torch_geometric.nn import GINConv, global_add_pool


class Network(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """A linear head on the sums of the input and of each layer's output."""

    def __init__(self, problem: Request) -> None:
        super().__init__()
        settings, features = problem["settings"], problem["features"]
        hidden, layers = settings["hidden"], settings["layers"]
        self.dropout: float = settings["dropout"]

        def step(width: int) -> list[torch.nn.Module]:
            return [Linear(width, hidden, bias=False), BatchNorm1d(hidden), ReLU()]

        self.convs = torch.nn.ModuleList(
            GINConv(Sequential(*step(width), *step(hidden)))
            for width in [features] + [hidden] * (layers - 1)
        )
        self.head = Linear(features + layers * hidden, problem["classes"])

    def forward(self, batch: Batch) -> Tensor:
        x, graphs = batch.x, batch.num_graphs
        sums = [global_add_pool(x, batch.batch, graphs)]
        for conv in self.convs:
            x = conv(x, batch.edge_index)
            sums.append(global_add_pool(x, batch.batch, graphs))
        kept = functional.dropout(torch.cat(sums, 1), self.dropout, self.training)
        logits: Tensor = self.head(kept)
        return logits

    def weights(self) -> Iterator[Tensor]:
        """Yield the weights in Edgewise's order, with matrices as in×out."""
        for module in self.modules():
            if isinstance(module, Linear):
                yield from (w.t() for w in module.parameters())
            elif isinstance(module, BatchNorm1d):
                yield from module.parameters()
                yield from (w for w in module.buffers() if w.is_floating_point())


def read_graphs(problem: Request) -> list[Data]:
    """Read the arrays that follow a problem."""
    nodes, count = problem["nodes"], problem["rows"]
    row_ptr = peer.read(torch.int32, nodes + 1).long()
    sources = peer.read(torch.int32, int(row_ptr[-1])).long()
    edges = torch.stack([sources, torch.repeat_interleave(row_ptr.diff())])
    x = peer.read(torch.float32, nodes, problem["features"])
    peer.read(torch.int32, count)  # All the graphs are trained on.
    labels = peer.read(torch.int32, count).long()
    sizes = peer.read(torch.int32, nodes).bincount(minlength=count)
    ends = sizes.cumsum(0).tolist()
    return [
        Data(x[lo:hi], edges[:, row_ptr[lo] : row_ptr[hi]] - lo, y=labels[i : i + 1])
        for i, (lo, hi) in enumerate(zip([0, *ends[:-1]], ends, strict=True))
    ]


class Trainer:
    """A problem, whose graphs PyG's loader joins into batches on the host."""

    def __init__(self, _variant: Request, device: str, problem: Request) -> None:
        self.device, self.settings = device, problem["settings"]
        self.graphs, self.network = read_graphs(problem), Network(problem).to(device)

    def read_weights(self) -> None:
        """Read the weights to start from."""
        with torch.no_grad():
            for weight in self.network.weights():
                weight.copy_(peer.read(torch.float32, *weight.shape))

    def evaluate(self) -> tuple[float, Tensor]:
        """Return the loss and the logits of all the graphs, as in inference."""
        batch = Batch.from_data_list(self.graphs).to(self.device)
        with torch.no_grad():
            logits = self.network.eval()(batch)
        self.network.train()
        return functional.cross_entropy(logits, batch.y).item(), logits.cpu()

    def time(self) -> Request:
        """Return the figures of an epoch."""
        loader = DataLoader(self.graphs, self.settings["batch"], shuffle=True)
        rate = self.settings["rate"]
        adam = torch.optim.Adam(self.network.parameters(), lr=rate, fused=True)

        def epoch() -> float:
            total = 0.0
            for graphs in loader:
                batch = graphs.to(self.device)
                adam.zero_grad()
                loss = functional.cross_entropy(self.network(batch), batch.y)
                torch.autograd.backward(loss)
                adam.step()
                total += loss.item()
            return total

        epoch()
        return {"ms": peer.wall_ms(epoch)}


if __name__ == "__main__":
    serve(Trainer)
