"""Times the attention kernels that come compiled: cuDNN's and PyTorch's own."""

import os
import statistics
import time
from functools import partial
from typing import Any

import harness
import peer
import torch
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

Problem = dict[str, Any]


def sdpa(problem: Problem, backend: SDPBackend) -> harness.Algorithm:
    """Return a back end on a full or a causal mask. It is checked without dropout."""

    def attend(rate: float, q: Tensor, k: Tensor, v: Tensor, mask: None) -> Tensor:
        causal, grouped = "causal" in problem, q.shape[1] != k.shape[1]
        with sdpa_kernel(backend):
            return scaled_dot_product_attention(
                q, k, v, None, rate, causal, enable_gqa=grouped
            )

    timed, checked = partial(attend, problem.get("dropout", 0)), partial(attend, 0)
    return harness.Algorithm(f"SDPA {backend.name}", timed, lambda: None, checked)


def decode(problem: Problem, backend: SDPBackend, stacked: bool) -> harness.Algorithm:
    """Return a back end, which may take the heads of a group as one head's queries.

    It takes no lengths, so it is timed with the mean length in every sequence.
    """
    lengths = problem.get("lengths", [problem["k"][2]])
    mean = sum(lengths) // len(lengths)

    def attend(q: Tensor, k: Tensor, v: Tensor, mask: None) -> Tensor:
        rows = q.view(*k.shape[:2], -1, q.shape[-1]) if stacked else q
        with sdpa_kernel(backend):
            out = scaled_dot_product_attention(
                rows, k[:, :, :mean], v[:, :, :mean], enable_gqa=not stacked
            )
        return out.reshape(q.shape)

    def exact(q: Tensor, k: Tensor, v: Tensor, mask: None) -> Tensor:
        rows = q.view(*k.shape[:2], -1, q.shape[-1])
        outs = [
            scaled_dot_product_attention(
                rows[None, i], k[None, i, :, :n], v[None, i, :, :n]
            )
            for i, n in enumerate(lengths)
        ]
        return torch.cat(outs).reshape(q.shape)

    name = f"SDPA {backend.name}" + (", a group as queries" if stacked else "")
    return harness.Algorithm(name, attend, lambda: None, exact)


class EfficientWindow(torch.autograd.Function):  # type: ignore[misc]
    """The memory-efficient kernel on a window, which its own gradient would forget."""

    CAUSAL = 1

    @staticmethod
    def forward(ctx: Any, q: Tensor, k: Tensor, v: Tensor, keys: int) -> Tensor:
        """Attend, with the heads after the rows."""
        out, *ctx.rest, _, _ = torch.ops.aten._efficient_attention_forward(
            q, k, v, *[None] * 5, 0, EfficientWindow.CAUSAL, True, window_size=keys
        )
        ctx.keys = keys
        ctx.save_for_backward(q, k, v, out)
        return out

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        """Return the gradients of q, k and v."""
        q, k, v, out = ctx.saved_tensors
        log_sum_exp, *random = ctx.rest
        operands = d_out, q, k, v, None, out, None, None, q.shape[1], k.shape[1]
        settings = log_sum_exp, 0, *random, EfficientWindow.CAUSAL, False
        grads = torch.ops.aten._efficient_attention_backward(
            *operands, *settings, window_size=ctx.keys
        )
        return *grads[:3], None


def efficient_window(q: Tensor, k: Tensor, v: Tensor, keys: int) -> Tensor:
    """Attend to a causal window."""
    by_rows = (t.transpose(1, 2) for t in (q, k, v))
    return EfficientWindow.apply(*by_rows, keys).transpose(1, 2)


class CuDNNWindow(harness.Algorithm):
    """cuDNN on a causal window, which only JAX asks of it."""

    def __init__(self, keys: int) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        import jax

        attend = partial(
            jax.nn.dot_product_attention,
            is_causal=True,
            local_window_size=(keys - 1, 0),
            implementation="cudnn",
        )

        def both(q: object, k: object, v: object, d_out: object) -> list[object]:
            out, backward = jax.vjp(attend, q, k, v)
            return [out, *backward(d_out)]

        self.jax = jax
        self.passes = jax.jit(lambda q, k, v, _: [attend(q, k, v)]), jax.jit(both)
        super().__init__("JAX's cuDNN", attend, lambda: None)

    def measure(self, operands: list[Tensor], backward: bool) -> harness.Measurement:
        """Time runs of calls by the wall clock. JAX queues each during the one before."""
        by_rows = [t.detach().transpose(1, 2).contiguous() for t in operands]
        torch.cuda.synchronize()
        arrays = [self.jax.dlpack.from_dlpack(t) for t in by_rows]

        def run(calls: int) -> float:
            begin = time.perf_counter()
            for _ in range(calls):
                results = self.passes[backward](*arrays)
            self.jax.block_until_ready(results)
            return 1000 * (time.perf_counter() - begin)

        results = self.jax.block_until_ready(self.passes[backward](*arrays))
        # The difference leaves out the first launch and the last wait.
        ms = statistics.median((run(4) - run(1)) / 3 for _ in range(3))
        return ms, 0, [torch.from_dlpack(r).transpose(1, 2) for r in results]


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Return the algorithms that compute the problem."""
    problem, single = request["problem"], request["dtype"] == "f32"
    backends = [SDPBackend.FLASH_ATTENTION]
    if peer.DEVICE == "cuda" and single:
        backends = [SDPBackend.EFFICIENT_ATTENTION]
    elif peer.DEVICE == "cuda":
        backends.append(SDPBackend.CUDNN_ATTENTION)
    if not request["backward"]:
        return [decode(problem, b, s) for b in backends for s in (False, True)]
    if "window" not in problem:
        return [sdpa(problem, b) for b in backends]
    keys = problem["window"]
    if single:
        return [harness.Algorithm("memory-efficient", efficient_window, lambda: keys)]
    return [CuDNNWindow(keys)]


if __name__ == "__main__":
    peer.start()
    harness.serve(algorithms)
