"""Ways to read a text with the default model, each run as a process by benchmark.py.

python scripts/contenders.py NAME PRECISION FILE
"""

import os
import sys
from pathlib import Path

from suspense.reading.language_model import DEFAULT_MODEL, DEFAULT_REVISION, find_model

BLOCK = 1024
LAYERS = 16


def blocks(file: Path, precision: str, **config):
    import torch
    import transformers

    folder = find_model(DEFAULT_MODEL, DEFAULT_REVISION).folder
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    dtype = getattr(torch, precision)
    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype, **config)
    tokens = tokenizer(file.read_text(encoding="utf-8"), return_tensors="pt").input_ids
    torch.set_grad_enabled(False)
    return model, tokenizer, tokens.split(BLOCK, dim=1)


def plain(file: Path, precision: str) -> None:
    """Next-token entropy, as one would first write it."""
    model, _, parts = blocks(file, precision)
    for part in parts:
        logs = model(part, use_cache=False).logits.log_softmax(-1)
        (logs.exp() * logs).sum(-1).neg()


def shallow(file: Path, precision: str) -> None:
    """The same library, stopped at the reader's layer and with no logits."""
    model, _, parts = blocks(file, precision, num_hidden_layers=LAYERS)
    for part in parts:
        model.model(part, use_cache=False)


def minicons(file: Path, precision: str) -> None:
    from minicons.scorer import IncrementalLMScorer

    model, tokenizer, parts = blocks(file, precision)
    scorer = IncrementalLMScorer(model, "cpu", tokenizer=tokenizer)
    for part in parts:
        scorer.token_score(tokenizer.decode(part[0]), surprisal=True)


def ours(file: Path, precision: str) -> None:
    import torch

    import suspense

    # oneDNN obeys this variable, and torch's list of what the processor can do does not.
    if limit := os.environ.get("ONEDNN_MAX_CPU_ISA"):
        torch.cpu.get_capabilities = lambda: {"avx2": True, "avx_vnni": "VNNI" in limit}
    suspense.analyze(suspense.Story.from_file(file), precision=precision, cache=False)


def products(file: Path, precision: str) -> None:
    """Nothing but the reader's weight multiplications, for as many tokens: the limit."""
    from concurrent.futures import ThreadPoolExecutor

    import torch

    from suspense.reading.blocks import as_read
    from suspense.reading.engine.hardware import choose_hardware
    from suspense.reading.engine.linear import Int8Linear

    model = find_model(DEFAULT_MODEL, DEFAULT_REVISION)
    (tokens,) = model.tokenize([as_read(file.read_text(encoding="utf-8"))])
    shapes = [(960, 576), (576, 576), (3072, 576), (576, 1536)] * LAYERS
    limit = choose_hardware("cpu", precision).int8_limit
    layers = [
        Int8Linear(torch.randn(shape), torch.randn(9, shape[1]), True, limit) for shape in shapes
    ]
    inputs = [torch.randint(256, (256, width), dtype=torch.uint8) for _, width in shapes]

    def chunk(_: int) -> None:
        for layer, x in zip(layers, inputs, strict=True):
            layer._multiply(x, None)

    cores = torch.get_num_threads()
    with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        list(pool.map(chunk, range(len(tokens) // 256)))


if __name__ == "__main__":
    contenders = {each.__name__: each for each in (plain, shallow, minicons, ours, products)}
    contenders[sys.argv[1]](Path(sys.argv[3]), sys.argv[2])
