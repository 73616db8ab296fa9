"""Downloads a SmolLM2 model and writes it as GGUF (Q8_0), without PyTorch.

usage: to_gguf.py HUB_NAME OUT.gguf
"""

import json
import struct
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

Json = dict[str, Any]


def read_json(model: str, name: str) -> Json:
    document: Json = json.loads(Path(hf_hub_download(model, name)).read_text(encoding="utf-8"))
    return document


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def add_tokenizer(writer: gguf.GGUFWriter, config: Json, tokenizer: Json) -> None:
    ids = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(ids, key=ids.get))
    writer.add_token_types(
        [gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(ids))]
    )
    writer.add_token_merges([m if isinstance(m, str) else " ".join(m) for m in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_tensors(writer: gguf.GGUFWriter, config: Json, safetensors: str) -> None:
    raw = np.memmap(safetensors, mode="r")
    (header_size,) = struct.unpack("<Q", raw[:8].tobytes())
    index = json.loads(raw[8 : 8 + header_size].tobytes())
    index.pop("__metadata__", None)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    q8 = gguf.GGMLQuantizationType.Q8_0

    for name, entry in index.items():
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if entry["dtype"] != "BF16" or gguf_name is None:
            sys.exit(f"{name} is not a BF16 tensor of a Llama model")
        start, end = (8 + header_size + offset for offset in entry["data_offsets"])
        # BF16 is the upper half of an F32.
        tensor = (np.asarray(raw[start:end]).view("<u2").astype("<u4") << 16).view("<f4")
        tensor = tensor.reshape(entry["shape"])
        if heads := rotated.get(name.split(".")[-2]):
            # llama.cpp rotates pairs where Transformers rotates halves.
            tensor = tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        if tensor.ndim == 1:
            writer.add_tensor(gguf_name, tensor)
        else:
            writer.add_tensor(gguf_name, gguf.quants.quantize(tensor, q8), raw_dtype=q8)


def main(model: str, out: str) -> None:
    config = read_json(model, "config.json")
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_name(model)
    add_architecture(writer, config)
    add_tokenizer(writer, config, read_json(model, "tokenizer.json"))
    writer.add_chat_template(read_json(model, "tokenizer_config.json")["chat_template"])
    add_tensors(writer, config, hf_hub_download(model, "model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
