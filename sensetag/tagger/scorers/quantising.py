"""Runs a transformer's matrix products in 8-bit integers, where a CPU has instructions for them."""

from __future__ import annotations

from sensetag.core.errors import needs_extra
from sensetag.tagger.scorers.transformer import Transformer
from sensetag.wordspace.sentence_encoder import SentenceEncoder

with needs_extra("encoder"):
    import torch
    from torch import nn

# Shows which components of each layer's input are outliers. Any varied text would do.
_SAMPLE = (
    'The jury praised the mayor of New York, who didn\'t resign in 1961. "Where is my old hat?" '
    "she cried, running down to the river. Il sindaco ha lodato la città; los niños comen pan. "
    "lol thanks @sam, that's great!! Enzymes (such as amylase) break starch into 3.5% sugars."
)
# Without VNNI, a processor adds pairs of products in 16 bits, which larger weights would overflow.
_HIGHEST_WEIGHT = 63


def has_integer_kernels(transformer: Transformer | SentenceEncoder) -> bool:
    capability = torch.backends.cpu.get_cpu_capability()
    return transformer.device.type == "cpu" and capability in ("AVX2", "AVX512")


@torch.no_grad()
def quantise(transformer: Transformer | SentenceEncoder) -> None:
    body, inputs = transformer.body, {}
    layers = {name: each for name, each in body.named_modules() if isinstance(each, nn.Linear)}
    hooks = [
        layer.register_forward_pre_hook(lambda layer, given: inputs.update({layer: given[0]}))
        for layer in layers.values()
    ]
    options = {"return_tensors": "pt", "truncation": True, "max_length": transformer.room}
    body(input_ids=transformer.tokeniser(_SAMPLE, **options).input_ids)
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        # T5 reads the weights of its layers itself, and a pooler sees one vector only.
        if layer in inputs and inputs[layer].dim() == 3 and not name.endswith(".wo"):
            body.set_submodule(name, IntegerLinear(layer, inputs[layer][0]))


class IntegerLinear(nn.Module):
    """Each token has a scale of its own, so its result does not depend on the batch.

    As in SmoothQuant (Xiao et al. 2023), inputs hand part of their range to the weights.
    """

    def __init__(self, layer: nn.Linear, sample: torch.Tensor) -> None:
        super().__init__()
        centre = sample.mean(dim=0)
        spread = (sample - centre).abs().amax(dim=0)
        spread = spread.clamp_min(spread.median().clamp_min(1e-3))
        self.smoothing = (layer.weight.abs().amax(dim=0).clamp_min(1e-6) / spread).sqrt()
        self.shift, self.bias = -centre * self.smoothing, layer(centre)
        weights = layer.weight / self.smoothing
        self.scales = weights.abs().amax(dim=1).clamp_min(1e-12) / _HIGHEST_WEIGHT
        levels = (weights / self.scales[:, None]).round().to(torch.int8)
        self.levels = torch.ops.onednn.qlinear_prepack(levels, None)
        self.weight_zeros = torch.zeros(len(levels), dtype=torch.int64)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = torch.addcmul(self.shift, inputs.flatten(0, -2), self.smoothing)
        steps = torch.maximum(rows.amax(dim=1), -rows.amin(dim=1))[:, None].clamp_min_(1e-12) / 127
        # Bytes whose zero is 128. The extra half makes the conversion round.
        levels = rows.mul_(1 / steps).add_(128.5).to(torch.int16).to(torch.uint8)
        weights = self.levels, self.scales, self.weight_zeros, None
        outputs: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs.mul_(steps).add_(self.bias).view(*inputs.shape[:-1], -1)
