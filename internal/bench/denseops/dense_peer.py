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
