"""Trains one of the networks of `edgewise bench train` with one variant of PyG.

The first request is {"variant", "device", "threads"}, and is answered once PyG is ready.
The second is a problem with its arrays, and is answered once all is compiled. The third
is {"check"} with the weights. Its answer is {"ms", "peak_bytes"}, and if
asked to check, {"loss"} with the logits, both without dropout and before any update.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol
from unittest import mock

import peer
import torch
import torch_geometric
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv
from torch_geometric.nn.conv.gcn_conv import gcn_norm
from torch_geometric.utils import add_remaining_self_loops, to_torch_csr_tensor

Request = dict[str, Any]


class Network(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Layers that are given their loops and normalisation ready-made."""

    def __init__(self, problem: Request) -> None:
        super().__init__()
        settings = problem["settings"]
        self.gat: bool = settings["model"] == "gat"
        self.dropout: float = settings["dropout"]
        self.autocast: bool = settings["dtype"] == "bf16"
        self.convs = torch.nn.ModuleList()
        width = problem["features"]
        hidden = [(settings["hidden"], max(settings["heads"], 1))]
        for out, heads in hidden * (settings["layers"] - 1) + [(problem["classes"], 1)]:
            self.convs.append(
                GATConv(width, out, heads, dropout=self.dropout, add_self_loops=False)
                if self.gat
                else GCNConv(width, out, normalize=False)
            )
            width = out * heads

    def forward(self, x: Tensor, graph: list[Tensor]) -> Tensor:
        with torch.autocast(x.device.type, torch.bfloat16, enabled=self.autocast):
            for i, conv in enumerate(self.convs):
                if i > 0:
                    x = functional.elu(x) if self.gat else functional.relu(x)
                x = conv(functional.dropout(x, self.dropout, self.training), *graph)
        return x.float()

    def read_weights(self) -> None:
        """Read each layer's weights, of which the first is in×out."""
        with torch.no_grad():
            for conv in self.convs:
                scores = [conv.att_src, conv.att_dst] if self.gat else []
                for weight in [conv.lin.weight.T, *scores, conv.bias]:
                    weight.copy_(peer.read(torch.float32, *weight.shape))


@dataclass
class Data:
    """A problem's arrays, on the host."""

    row_ptr: Tensor
    col_idx: Tensor
    x: Tensor
    rows: Tensor
    labels: Tensor

    @classmethod
    def read(cls, problem: Request) -> "Data":
        """Read the arrays that follow a problem."""
        nodes = problem["nodes"]
        row_ptr = peer.read(torch.int32, nodes + 1)
        col_idx = peer.read(torch.int32, int(row_ptr[-1]))
        x = peer.read(torch.float32, nodes, problem["features"])
        rows = peer.read(torch.int32, problem["rows"]).long()
        labels = peer.read(torch.int32, nodes)[rows].long()
        return cls(row_ptr, col_idx, x, rows, labels)

    def graph(self, device: str, network: Network, csr: bool) -> list[Tensor]:
        """Return the arguments of a layer that follow its features."""
        nodes = len(self.x)
        targets = torch.repeat_interleave(self.row_ptr.to(device).long().diff())
        edges = torch.stack([self.col_idx.to(device).long(), targets])
        if network.gat:
            return [add_remaining_self_loops(edges, num_nodes=nodes)[0]]
        edges, weights = gcn_norm(edges, num_nodes=nodes)
        if csr:
            if network.autocast:  # The sparse product takes no mix of types.
                weights = weights.bfloat16()
            return [to_torch_csr_tensor(edges.flip(0), weights, size=(nodes, nodes))]
        return [edges, weights]


def peak_bytes() -> int:
    """Return the peak of GPU memory, less the workspaces of cuBLAS."""
    peak, held = torch.cuda.max_memory_allocated(), torch.cuda.memory_allocated()
    torch._C._cuda_clearCublasWorkspaces()
    return int(peak - (held - torch.cuda.memory_allocated()))


class Trainer:
    """A problem. Until it is timed, it keeps its arrays off the GPU."""

    def __init__(self, variant: Request, device: str, problem: Request) -> None:
        self.csr: bool = variant["csr"]
        self.replayed = "triton.cudagraphs" in (variant["inductor"] or {})
        self.device, self.settings = device, problem["settings"]
        self.data, self.network = Data.read(problem), Network(problem).to(device)
        self.loss: Callable[..., Tensor] = self.eager_loss
        if variant["compiled"]:
            self.loss = peer.Compiled(self.loss, variant["inductor"])
            self.loss.prepare(*self.arguments())
            torch.cuda.empty_cache()

    def eager_loss(
        self, x: Tensor, graph: list[Tensor], rows: Tensor, labels: Tensor
    ) -> Tensor:
        """Return the loss on the training nodes."""
        return functional.cross_entropy(self.network(x, graph)[rows], labels)

    def arguments(self) -> tuple[Tensor, list[Tensor], Tensor, Tensor]:
        """Return those of the loss, on the device."""
        data, device = self.data, self.device
        graph = data.graph(device, self.network, self.csr)
        return data.x.to(device), graph, data.rows.to(device), data.labels.to(device)

    def read_weights(self) -> None:
        """Read the weights to start from."""
        self.network.read_weights()

    def evaluate(self) -> tuple[float, Tensor]:
        """Return the loss and the logits, without dropout.

        They are in float32, as the sparse product rounds its partial sums to bfloat16.
        """
        with mock.patch.object(self.network, "autocast", False), torch.no_grad():
            x, graph, rows, labels = self.arguments()
            logits = self.network.eval()(x, graph)
        self.network.train()
        return functional.cross_entropy(logits[rows], labels).item(), logits.cpu()

    def time(self) -> Request:
        """Return the figures of an epoch."""
        arguments, gpu = self.arguments(), self.device == "cuda"
        adam = torch.optim.Adam(
            self.network.parameters(),
            lr=self.settings["rate"],
            weight_decay=self.settings["weight-decay"],
            fused=True,
        )

        def epoch() -> float:
            if self.replayed:
                torch.compiler.cudagraph_mark_step_begin()
            adam.zero_grad()
            loss = self.loss(*arguments)
            torch.autograd.backward(loss)
            adam.step()
            return float(loss.item())

        if not gpu:
            epoch()
            return {"ms": peer.wall_ms(epoch)}
        peer.make_room_for_tuning()
        epoch()
        torch.cuda.reset_peak_memory_stats()
        epoch()  # With CUDA graphs this one records, and later ones allocate nothing.
        return {"ms": peer.wall_ms(epoch), "peak_bytes": peak_bytes()}


class Problem(Protocol):
    """What a script trains."""

    def read_weights(self) -> None: ...
    def evaluate(self) -> tuple[float, Tensor]: ...
    def time(self) -> Request: ...


def serve(prepare: Callable[[Request, str, Request], Problem]) -> None:
    """Answer the three requests."""
    request = peer.receive()
    torch.set_float32_matmul_precision("highest")  # No TF32.
    torch.set_num_threads(request["threads"])
    torch.empty(1, device=request["device"])  # It fails if there is no such device.
    peer.send(f"PyTorch {torch.__version__}, PyG {torch_geometric.__version__}")
    trainer = prepare(request["variant"], request["device"], peer.receive())
    peer.send(True)

    check = peer.receive()["check"]
    trainer.read_weights()
    answer: Request = {}
    logits = []
    if check:
        answer["loss"], logit = trainer.evaluate()
        logits.append(logit)
    peer.send(answer | trainer.time(), *logits)
    peer.receive()


if __name__ == "__main__":
    serve(Trainer)
