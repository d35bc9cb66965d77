"""The scores inside PyTorch's fused attention, worked out again once its result has a NaN."""

from typing import Any

import torch
from torch.nn import functional


def scores_of(arguments: dict[str, Any]) -> Any:
    """From a fused operator's arguments by name. The shape is batch, head, query, key."""
    if "qkv_weight" in arguments:
        query, key, mask = _projected(arguments)
    else:
        query, key = arguments["query"], arguments["key"]
        key = key.repeat_interleave(query.shape[-3] // key.shape[-3], -3)  # grouped queries
        mask = arguments.get("attn_mask", arguments.get("attn_bias"))
    scores = query * (arguments.get("scale") or query.shape[-1] ** -0.5) @ key.transpose(-2, -1)
    if arguments.get("is_causal"):
        scores = scores.masked_fill(torch.ones_like(scores, dtype=torch.bool).triu(1), -torch.inf)
    return scores if mask is None else scores + mask


def _projected(arguments: dict[str, Any]) -> tuple[Any, Any, Any]:
    """The fast paths of nn.MultiheadAttention and nn.TransformerEncoderLayer: self-attention."""
    x = arguments["src" if "src" in arguments else "query"]
    if arguments.get("norm_first"):
        norm = arguments["norm_weight_1"], arguments["norm_bias_1"], arguments["eps"]
        x = functional.layer_norm(x, x.shape[-1:], *norm)
    heads = arguments.get("num_heads", arguments.get("num_head"))
    projected = functional.linear(x, arguments["qkv_weight"], arguments["qkv_bias"])
    query, key, _ = projected.unflatten(-1, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    if (mask := arguments.get("mask")) is None:
        return query, key, None
    mask = mask[:, None, None] if arguments.get("mask_type") == 1 else mask  # of padded keys
    return query, key, torch.where(mask.bool(), -torch.inf, 0).to(query.dtype)
