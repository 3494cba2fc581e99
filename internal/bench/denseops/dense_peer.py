"""Times the functions of `edgewise bench dense` in PyTorch, eager and compiled.

A problem names a function of this file.
"""

from typing import Any

import harness
import peer
import torch
from torch import Tensor


def softmax(x: Tensor, axis: int) -> Tensor:
    """Return the softmax along an axis."""
    return torch.softmax(x, axis)


def log_softmax(x: Tensor, axis: int) -> Tensor:
    """Return the logarithm of the softmax along an axis."""
    return torch.log_softmax(x, axis)


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Return the mean loss of the rows."""
    return torch.nn.functional.cross_entropy(logits, labels)


def total(x: Tensor, axis: int) -> Tensor:
    """Return the sums along an axis."""
    return x.sum(axis)


def top_k(x: Tensor, k: int) -> Tensor:
    """Return the largest elements of each row."""
    return x.topk(k).values


def arg_sort(x: Tensor) -> Tensor:
    """Return the indices of a stable sort of each row."""
    return x.argsort(stable=True)


def running_sum(x: Tensor, axis: int) -> Tensor:
    """Return the running sums along an axis."""
    return x.cumsum(axis)


def swiglu(a: Tensor, b: Tensor) -> Tensor:
    """Return the gated unit of LLaMA's feed-forward layers."""
    return torch.nn.functional.silu(a) * b


def gated(a: Tensor, b: Tensor) -> Tensor:
    """Return a gated update."""
    g = torch.exp(-b * b)
    return g * torch.sin(a) + (1 - g) * b


def gated_loss(a: Tensor, b: Tensor) -> Tensor:
    """Return the sum of its squares."""
    return gated(a, b).square().sum()


def film(x: Tensor, scale: Tensor, shift: Tensor, gate: Tensor) -> Tensor:
    """Return x with an affine map for each column, and a gate for each row."""
    return torch.tanh(x * scale + shift) * gate


def distance(a: Tensor, b: Tensor) -> Tensor:
    """Return a robust distance between rows."""
    return torch.log1p((a - b).square()).sum(-1, keepdim=True)


def gru(*operands: Tensor) -> Tensor:
    """Return the new state of a GRU cell, given its products."""
    xr, hr, xz, hz, xn, hn, h = operands
    z = torch.sigmoid(xz + hz)
    return z * h + (1 - z) * torch.tanh(xn + torch.sigmoid(xr + hr) * hn)


def gaussians(m: Tensor, s: Tensor, n: Tensor, t: Tensor) -> Tensor:
    """Return a long formula of two means and two log-variances."""
    u, v, d = torch.exp(s), torch.exp(t), m - n
    spread = (u + d * d) / v + (v + d * d) / u
    return spread / 2 - torch.sqrt(u + v) * torch.cos(d) + s * t


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Return the problem's function with its arguments, eager and compiled."""
    problem = request["problem"]
    function = globals()[problem["function"]]
    arguments = problem["arguments"] or {}
    labels = {"labels": torch.tensor(problem["labels"])} if problem["labels"] else {}

    def call(*operands: Any) -> Tensor:
        return function(*operands[:-1], **operands[-1], **arguments)

    return harness.eager_and_compiled(
        call, lambda: {name: t.cuda() for name, t in labels.items()}
    )


if __name__ == "__main__":
    peer.start()
    harness.serve(algorithms)
