import shutil

import pytest

from suspense import FittedReader, Story


@pytest.fixture(scope="session")
def smol():
    return FittedReader.load().language_model


@pytest.fixture(scope="session")
def story():
    return Story.from_scenes(
        [
            "Ines set the kettle on the stove and fed the cat, as she did on every other morning.",
            "The door burst open. A man stood there with a knife, and she screamed and ran.",
        ]
    )


@pytest.fixture(scope="session")
def tiny(smol, tmp_path_factory):
    """A random GPT-2 with a context of 384, whose tokenizer adds a BOS of its own."""
    import torch
    from tokenizers import Tokenizer, processors
    from transformers import GPT2Config, GPT2LMHeadModel

    folder = tmp_path_factory.mktemp("models") / "tiny"
    torch.manual_seed(0)
    sizes = {"n_positions": 384, "n_embd": 8, "n_layer": 2, "n_head": 2, "initializer_range": 0.5}
    config = GPT2Config(vocab_size=49152, bos_token_id=0, eos_token_id=0, **sizes)
    GPT2LMHeadModel(config).save_pretrained(folder)
    tokenizer = Tokenizer.from_file(str(smol.folder / "tokenizer.json"))
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<|endoftext|> $A", special_tokens=[("<|endoftext|>", 0)]
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    shutil.copy(smol.folder / "tokenizer_config.json", folder)
    return folder
