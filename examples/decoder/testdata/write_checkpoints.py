"""Saves tiny decoders with random weights, and their logits, with transformers 5.17.

Each folder beside this file gets a checkpoint, and logits.json with some tokens, the
logits after each in float32, and the likeliest tokens to follow.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM

SIZES: dict[str, Any] = {
    "vocab_size": 20,
    "hidden_size": 12,
    "intermediate_size": 20,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "max_position_embeddings": 128,
    "eos_token_id": None,
}
TOKENS = [3, 1, 4, 1, 5, 9, 2, 6, 15, 13, 18, 19, 7]


def write(name: str, kind: str, dtype: torch.dtype, **options: Any) -> None:
    """Save a model of the given kind, with its weights in dtype."""
    folder = Path(__file__).parent / name
    shutil.rmtree(folder, ignore_errors=True)
    torch.manual_seed(1)
    config = AutoConfig.for_model(kind, **(SIZES | options))
    model = AutoModelForCausalLM.from_config(config, dtype=dtype)
    for weight in model.parameters():  # large enough for the caps to matter
        torch.nn.init.normal_(weight, std=0.5)
    model.save_pretrained(folder, max_shard_size=3500)
    (folder / "generation_config.json").unlink()

    # Only the eager attention applies Gemma's soft cap.
    model = AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager"
    )
    tokens = torch.tensor([TOKENS])
    logits = model(tokens).logits.flatten().tolist()
    text = model.generate(tokens, max_new_tokens=8, do_sample=False)
    results = {
        "tokens": TOKENS,
        "logits": [round(logit, 6) for logit in logits],
        "next": text[0, len(TOKENS) :].tolist(),
    }
    (folder / "logits.json").write_text(json.dumps(results) + "\n")


write(
    "gemma2",
    "gemma2",
    torch.bfloat16,
    sliding_window=4,
    query_pre_attn_scalar=12,
    attn_logit_softcapping=3.0,
    final_logit_softcapping=5.0,
)
write(
    "llama3",
    "llama",
    torch.float16,
    rope_parameters={
        "rope_type": "llama3",
        "rope_theta": 50.0,
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 32,
    },
)
write(
    "yarn",
    "llama",
    torch.float32,
    num_hidden_layers=1,
    tie_word_embeddings=True,
    rope_parameters={
        "rope_type": "yarn",
        "rope_theta": 50.0,
        "factor": 4.0,
        "original_max_position_embeddings": 32,
    },
)
