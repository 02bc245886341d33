"""Convert a SmolLM2 model to GGUF, so that llama.cpp can serve the very model that runs locally.

The weights are float32, which a portable build of llama.cpp runs fastest on a CPU.

Usage: python scripts/make_gguf.py OUT.gguf [MODEL]
"""

import json
import sys
from pathlib import Path

import gguf

from suspense.reading.language_model import (
    DEFAULT_MODEL,
    DEFAULT_REVISION,
    LanguageModel,
    find_model,
)


def convert(model: LanguageModel, path: Path) -> None:
    config = model.config
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_block_count(model.depth)
    writer.add_context_length(model.context_length)
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, model)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, model.depth)
    for name, view in model.weights().items():
        weight = view[:].float().numpy()
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring pairs, where transformers pairs a head's two halves.
            halves = weight.reshape(count, 2, -1, weight.shape[1])
            weight = halves.swapaxes(1, 2).reshape(weight.shape)
        writer.add_tensor(names.get_name(name, [".weight"]), weight)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer: gguf.GGUFWriter, model: LanguageModel) -> None:
    described = json.loads(model.tokenizer.to_str())
    tokens = sorted(described["model"]["vocab"], key=described["model"]["vocab"].get)
    special = {token["content"] for token in described["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [kinds.CONTROL if token in special else kinds.NORMAL for token in tokens]
    )
    writer.add_token_merges([" ".join(pair) for pair in described["model"]["merges"]])
    writer.add_bos_token_id(model.bos)
    writer.add_eos_token_id(model.bos)
    writer.add_add_bos_token(True)


if __name__ == "__main__":
    out, *name = sys.argv[1:]
    convert(find_model(name[0]) if name else find_model(DEFAULT_MODEL, DEFAULT_REVISION), Path(out))
