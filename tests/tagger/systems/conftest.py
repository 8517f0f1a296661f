"""Tiny encoders with random weights, and tokenisers trained on the tests' corpus."""

import pytest


@pytest.fixture(scope="session")
def tiny_encoder(corpus, tmp_path_factory):
    """Gives the folder of a new `bert`, `modernbert` or `t5`."""
    transformers = pytest.importorskip("transformers")
    import tokenizers
    import torch

    def build(kind, seed=0):
        folder, texts = tmp_path_factory.mktemp(kind), [" ".join(each.forms) for each in corpus]
        special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
        trained = {
            "bert": tokenizers.BertWordPieceTokenizer,
            "modernbert": tokenizers.ByteLevelBPETokenizer,
            "t5": tokenizers.SentencePieceBPETokenizer,
        }[kind]()
        trained.train_from_iterator(texts, special_tokens=[*special.values()], show_progress=False)
        pieces = tokenizers.Tokenizer.from_str(trained.to_str())
        pieces.model.unk_token = "<unk>"
        pieces.post_processor = tokenizers.processors.TemplateProcessing(
            "$A </s>" if kind == "t5" else "</s> $A </s>", special_tokens=[("</s>", 1)]
        )
        tokeniser = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, **special)
        tokeniser.save_pretrained(folder)

        sizes = {"hidden_size": 32, "num_hidden_layers": 6, "num_attention_heads": 2}
        if kind == "t5":
            sizes = {"d_model": 32, "num_layers": 6, "num_heads": 2, "d_ff": 64, "d_kv": 16}
        else:
            sizes |= {"intermediate_size": 64, "max_position_embeddings": 64}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(tokeniser), pad_token_id=0, **sizes
        )
        torch.manual_seed(seed)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return build


@pytest.fixture(scope="session")
def bert(tiny_encoder):
    return tiny_encoder("bert")
