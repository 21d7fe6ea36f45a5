"""Converts a Llama or a BERT model on Hugging Face to GGUF, the format that llama.cpp reads.

llama.cpp's own converter is not in its conda package, and needs PyTorch.
"""

import json
from pathlib import Path

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download

FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]


def weights(folder: Path) -> dict[str, np.ndarray]:
    arrays = {}
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        if tensor["dtype"] == "BF16":  # the upper half of a float
            values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        elif tensor["dtype"] == "F32":
            values = np.frombuffer(tensor["data"], np.float32)
        else:
            continue
        arrays[name] = values.reshape(tensor["shape"])
    return arrays


def interleaved(matrix: np.ndarray, heads: int) -> np.ndarray:
    """llama.cpp rotates neighbouring rows of a head together; the original pairs its two halves."""
    return matrix.reshape(heads, 2, -1, matrix.shape[1]).swapaxes(1, 2).reshape(matrix.shape)


def add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict, word_pieces: bool) -> None:
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if t in special else gguf.TokenType.NORMAL for t in tokens]
    )
    if word_pieces:  # llama.cpp marks the start of a word, and BERT its continuation
        tokens = [t if t in special else t[2:] if t.startswith("##") else "\u2581" + t for t in tokens]
    writer.add_token_list(tokens)


def describe_llama(writer: gguf.GGUFWriter, config: dict, arrays: dict[str, np.ndarray]) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    for name, array in arrays.items():
        for part, heads in {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}.items():
            if part in name:
                arrays[name] = interleaved(array, config[heads])


def describe_bert(writer: gguf.GGUFWriter, config: dict) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")


def convert(repository: str, target: Path) -> None:
    """A Llama model must have SmolLM's tokenizer. Its matrices are quantised to 8 bits."""
    folder = Path(snapshot_download(repository, allow_patterns=FILES))
    config = json.loads((folder / "config.json").read_text())
    kind, layers, arrays = config["model_type"], config["num_hidden_layers"], weights(folder)
    writer = gguf.GGUFWriter(target.with_suffix(".part"), kind)
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    if kind == "llama":
        describe_llama(writer, config, arrays)
    else:
        describe_bert(writer, config)
    add_vocabulary(writer, json.loads((folder / "tokenizer.json").read_text()), word_pieces=kind == "bert")
    gguf.SpecialVocab(folder, load_merges=kind == "llama").add_to_gguf(writer, quiet=True)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH[kind.upper()], layers)
    for name, array in arrays.items():
        if name.startswith("pooler."):
            continue
        form = gguf.GGMLQuantizationType["Q8_0" if kind == "llama" and array.ndim == 2 else "F32"]
        new_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        writer.add_tensor(new_name, gguf.quantize(array, form), raw_dtype=form)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    target.with_suffix(".part").rename(target)
