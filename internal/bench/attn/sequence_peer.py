"""Times FlexAttention on a mask.

On the CPU FlexAttention has no backward pass, so there the mask is also given to
scaled_dot_product_attention.
"""

import dataclasses
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple
from unittest import mock

import harness
import peer
import torch
from torch import Tensor
from torch._inductor.choices import InductorChoices
from torch.nn.attention.flex_attention import (
    BlockMask,
    create_block_mask,
    flex_attention,
)
from torch.nn.functional import pad, scaled_dot_product_attention

Allows = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
ScoreMod = Callable[[Tensor, Tensor, Tensor, Tensor, Tensor], Tensor]


class Tiling(NamedTuple):
    """The kernels for a block that is smaller than the default."""

    step: int  # in which the backward pass crosses a block
    forward_stages: int
    backward_stages: int
    warps: int

    def name(self, block: int) -> str:
        """Return a description."""
        return "blocks of {}, steps of {}, {}+{} stages, {} warps".format(block, *self)

    def options(self, block: int) -> dict[str, int]:
        """Return the kernel options."""
        return {
            "fwd_BLOCK_M": block,
            "fwd_BLOCK_N": block,
            "fwd_num_stages": self.forward_stages,
            "bwd_BLOCK_M1": self.step,
            "bwd_BLOCK_N1": block,
            "bwd_BLOCK_M2": block,
            "bwd_BLOCK_N2": self.step,
            "bwd_num_stages": self.backward_stages,
            "num_warps": self.warps,
        }


# For blocks of 64.
TILINGS = [Tiling(64, 3, 3, 4), Tiling(64, 3, 2, 4), Tiling(32, 2, 2, 4)]


class Retiled(peer.Compiled):
    """A function whose kernel options set the tiles of FlexAttention's backward pass.

    Inductor drops its default tiles if they do not divide the block, before it reads
    the options that replace them, and then has no kernel. So they are made small.
    """

    def prepare(self, *args: object) -> None:
        """Compile a call with small defaults."""
        defaults = InductorChoices.get_flex_attention_bwd_configs
        tiles = dict.fromkeys(["block_m1", "block_n1", "block_m2", "block_n2"], 16)

        def small(*args: object) -> list[Any]:
            return [dataclasses.replace(defaults(*args)[0], **tiles)]

        with mock.patch.object(InductorChoices, defaults.__name__, small):
            super().prepare(*args)


def mask_function(problem: dict[str, Any], tile: int) -> Allows:
    """Return the cheapest test of whether query i attends to key j."""
    if "causal" in problem:
        return lambda batch, head, i, j: j <= i
    if "window" in problem:
        keys = problem["window"]
        return lambda batch, head, i, j: (j <= i) & (j > i - keys)
    if "documents" in problem:
        lengths = torch.tensor(problem["documents"], device=peer.DEVICE)
        first = (lengths.cumsum(0) - lengths).repeat_interleave(lengths).int()
        return lambda batch, head, i, j: (j <= i) & (j >= first[i])
    rows = problem["tiles"]
    present = [[j in row for j in range(len(rows))] for row in rows]
    layout = torch.tensor(present, device=peer.DEVICE)
    return lambda batch, head, i, j: layout[i // tile, j // tile]


def score_function(problem: dict[str, Any]) -> Callable[..., ScoreMod | None]:
    """Return what makes the score_mod, given the learned table if there is one."""
    heads = problem["q"][1]
    slopes = torch.exp2(-8 * torch.arange(1, heads + 1, device=peer.DEVICE) / heads)

    def relative(learned: Tensor) -> ScoreMod:
        bias = learned.float()
        return lambda score, batch, head, i, j: score + bias[head, i - j + 128]

    makers: dict[str, Callable[..., ScoreMod | None]] = {
        "": lambda: None,
        "soft-cap": lambda: lambda score, b, h, i, j: 50 * torch.tanh(score / 50),
        "alibi": lambda: lambda score, _, head, i, j: score - slopes[head] * (i - j),
        "relative-bias": relative,
    }
    return makers[problem.get("score", "")]


def flex(
    allows: Allows,
    score_mod: Callable[..., ScoreMod | None],
    tokens: int,
    block: int,
    tiling: Tiling | None,
) -> harness.Algorithm:
    """Return FlexAttention with its default kernels, or with those of a tiling."""
    options = tiling.options(block) if tiling else None

    def attend(q: Tensor, k: Tensor, v: Tensor, *rest: object) -> Tensor:
        *learned, mask = rest
        return flex_attention(
            q, k, v, score_mod(*learned), block_mask=mask, kernel_options=options
        )

    mask = cache(
        partial(create_block_mask, allows, 1, 1, tokens, tokens, peer.DEVICE, block)
    )
    if not tiling:
        return harness.Algorithm(f"blocks of {block}", peer.Compiled(attend), mask)
    return harness.Algorithm(tiling.name(block), Retiled(attend), mask)


class Choosing(Retiled):
    """A function that is given the blocks that each block chooses, and makes the mask."""

    BLOCK = 64

    def masked(self, *args: Any) -> list[Any]:
        """Return the arguments, with the mask in place of the choices."""
        *operands, (counts, index) = args
        none = torch.zeros_like(counts)  # Every block is full.
        mask = BlockMask.from_kv_blocks(none, index, counts, index, self.BLOCK)
        return [*operands, mask]

    def __call__(self, *args: object) -> Tensor:
        return super().__call__(*self.masked(*args))

    def prepare(self, *args: object) -> None:
        """Compile a call."""
        super().prepare(*self.masked(*args))


def choosing(problem: dict[str, Any]) -> list[harness.Algorithm]:
    """Read the chosen blocks, and return FlexAttention with the making of their mask."""
    batch, heads, tokens, _ = problem["k"]
    blocks, chosen = tokens // Choosing.BLOCK, problem["chosen"]
    index = peer.read(torch.int32, batch, heads, blocks, chosen)

    def choices() -> tuple[Tensor, Tensor]:
        padded = pad(index, (0, blocks - chosen)).to(peer.DEVICE)
        return torch.full_like(padded[..., 0], chosen), padded

    def tiled(tiling: Tiling) -> harness.Algorithm:
        options = tiling.options(Choosing.BLOCK)

        def attend(q: Tensor, k: Tensor, v: Tensor, mask: BlockMask) -> Tensor:
            return flex_attention(q, k, v, block_mask=mask, kernel_options=options)

        return harness.Algorithm(tiling.name(Choosing.BLOCK), Choosing(attend), choices)

    return [tiled(t) for t in TILINGS]


def densely_masked(allows: Allows, tokens: int, causal: bool) -> harness.Algorithm:
    """Return scaled_dot_product_attention, with a number for each pair unless causal."""

    def attend(q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Tensor:
        return scaled_dot_product_attention(q, k, v, mask, is_causal=causal)

    def additive() -> Tensor | None:
        i = torch.arange(tokens)
        return None if causal else allows(i, i, i[:, None], i).float().log()

    return harness.Algorithm("SDPA", attend, additive)


def algorithms(request: harness.Request) -> list[harness.Algorithm]:
    """Return the algorithms that compute the problem."""
    problem, tile = request["problem"], request["problem"]["tile"]
    on_cpu = peer.DEVICE == "cpu"
    if "chosen" in problem:
        return choosing(problem)
    allows, score_mod = mask_function(problem, tile), score_function(problem)
    masked = partial(flex, allows, score_mod, problem["q"][-2])
    if on_cpu:
        dense = densely_masked(allows, problem["q"][-2], "causal" in problem)
        return [dense, masked(tile if "tiles" in problem else 128, None)]
    if "tiles" in problem:
        tilings = [Tiling(32, 2, 2, 1), Tiling(32, 3, 2, 1), Tiling(32, 4, 1, 1)]
        return [masked(tile, t) for t in tilings]
    return [masked(128, None)] + [masked(64, t) for t in TILINGS]


if __name__ == "__main__":
    peer.start()
    harness.serve(algorithms)
