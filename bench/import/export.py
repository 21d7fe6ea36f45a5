"""Exports pretrained networks to ONNX in a folder, each with PyTorch's own count of its MACs."""

import sys
from dataclasses import dataclass
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode
from transformers import AutoModel

IMAGE = (1, 3, 224, 224)


@dataclass
class Network:
    source: str
    shape: tuple[int, ...]
    opset: int
    traced: bool = False  # by the TorchScript exporter, which leaves shape arithmetic in the graph


NETWORKS = {
    "resnet-50": Network("microsoft/resnet-50", IMAGE, 21),
    "dinov2-small": Network("facebook/dinov2-small", IMAGE, 17, traced=True),
    "whisper-tiny": Network("openai/whisper-tiny", (1, 80, 3000), 18),
    "vit-base": Network("google/vit-base-patch16-224", IMAGE, 20),
}


class Encoder(torch.nn.Module):
    def __init__(self, source: str) -> None:
        super().__init__()
        model = AutoModel.from_pretrained(source, attn_implementation="eager")
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model

    def forward(self, features: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return self.model(features).to_tuple()


def export(network: Network, path: Path) -> None:
    model = Encoder(network.source).eval()
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        model(torch.zeros(network.shape))
    # A batch of 1 would be taken for a constant.
    example = torch.zeros(network.shape if network.traced else (2, *network.shape[1:]))
    torch.onnx.export(
        model,
        (example,),
        path,
        input_names=["features"],
        opset_version=network.opset,
        dynamo=not network.traced,
        dynamic_axes={"features": {0: "batch"}} if network.traced else None,
        dynamic_shapes=None if network.traced else ({0: "batch"},),
        verbose=False,
    )
    path.with_suffix(".macs").write_text(f"{counter.get_total_flops() // 2}\n")


if __name__ == "__main__":
    torch.set_num_threads(1)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, network in NETWORKS.items():
        if not (folder / f"{name}.macs").exists():
            export(network, folder / f"{name}.onnx")
