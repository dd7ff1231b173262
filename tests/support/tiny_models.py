"""Hugging Face models and notes small enough to build inside a test."""

import random

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors
from transformers import (
    BertConfig,
    BertForTokenClassification,
    BertModel,
    PreTrainedTokenizerFast,
)

from tests.support.markup import note

SPECIALS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
WORDS = ["Ana", "Ruiz", "Zuri", "Luis", "Lugo", "vino", "hoy", "sin", "fiebre", "NHC", "desde"]
ENDINGS = ["ñe", "123", "45"]
CHARACTERS = "abcdefghijklmnopqrstuvwxyzáéíóúñABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.,:-()[]"


def tokenizer(family="wordpiece", longest=24):
    backend = {"wordpiece": _wordpiece, "bpe": _bpe, "sentencepiece": _unigram}[family]()
    if family == "bpe":
        backend.post_processor = processors.RobertaProcessing(("[SEP]", 3), ("[CLS]", 2))
    else:
        backend.post_processor = processors.TemplateProcessing(
            single="[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
        )
    # As in many published tokenizers, which would cut a long note short.
    backend.enable_truncation(8)
    names = dict(zip(("pad_token", "unk_token", "cls_token", "sep_token"), SPECIALS, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=backend, model_max_length=longest, **names)


def _numbered(pieces):
    return {piece: index for index, piece in enumerate(dict.fromkeys([*SPECIALS, *pieces]))}


def _wordpiece():
    pieces = [*WORDS, *ENDINGS, *CHARACTERS, *(f"##{each}" for each in (*ENDINGS, *CHARACTERS))]
    backend = Tokenizer(models.WordPiece(_numbered(pieces), unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=False)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    backend.decoder = decoders.WordPiece()
    return backend


def _bpe():
    as_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False)
    words = [as_bytes.pre_tokenize_str(word)[0][0] for word in (*WORDS, *ENDINGS)]
    merges = [(word[:at], word[at]) for word in words for at in range(1, len(word))]
    merges = list(dict.fromkeys(merges + [("Ġ", word) for word in words if word != "Luis"]))
    pieces = [*sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    backend = Tokenizer(models.BPE(_numbered(pieces), merges))
    backend.pre_tokenizer = as_bytes
    backend.decoder = decoders.ByteLevel()
    return backend


def _unigram():
    starts = [f"▁{word}" for word in WORDS if word != "Luis"]
    pieces = _numbered([*starts, *WORDS, *ENDINGS, ":123", "▁", *CHARACTERS])
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=1))
    backend.normalizer = normalizers.Replace("\n", " ")
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.decoder = decoders.Metaspace()
    return backend


def save_lookup_model(folder, tags_by_piece, family="wordpiece", names=None):
    """A real BERT with no layers, whose weights give each piece the tag that it is listed with.

    A tag may also be a mapping from tags to probabilities.
    """
    vocabulary = tokenizer(family)
    wanted = {
        piece: tag if isinstance(tag, dict) else {tag: 1.0} for piece, tag in tags_by_piece.items()
    }
    names = names or sorted({"O"}.union(*wanted.values()))
    rows = [{"O": 1.0}, *wanted.values()]
    config = _config(vocabulary, hidden_size=2 * len(rows), num_hidden_layers=0)
    config.id2label = dict(enumerate(names))
    model = BertForTokenClassification(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.fill_(1.0 if name.endswith("LayerNorm.weight") else 0.0)
        for piece, index in vocabulary.get_vocab().items():
            text = vocabulary.convert_tokens_to_string([piece]).strip().removeprefix("##")
            row = list(wanted).index(text) + 1 if text in wanted else 0
            # A pair of +1 and -1 leaves the layer norm as +-sqrt(len(rows)).
            embedding = model.bert.embeddings.word_embeddings.weight[index]
            embedding[2 * row], embedding[2 * row + 1] = 1, -1
        for row, shares in enumerate(rows):
            logits = torch.tensor([shares.get(name, 1e-9) for name in names]).log()
            model.classifier.weight[:, 2 * row] = logits / len(rows) ** 0.5
    return _saved(folder, model, vocabulary)


def save_encoder(folder, family="wordpiece", seed=0, kind=BertModel):
    """Untrained, and without a token-classification head."""
    torch.manual_seed(seed)
    vocabulary = tokenizer(family)
    config = _config(vocabulary, hidden_size=32, num_hidden_layers=2, intermediate_size=32)
    return _saved(folder, kind(config), vocabulary)


def _config(vocabulary, **sizes):
    return BertConfig(
        vocab_size=len(vocabulary), max_position_embeddings=24, num_attention_heads=2, **sizes
    )


def _saved(folder, model, vocabulary):
    model.save_pretrained(folder)
    vocabulary.save_pretrained(folder)
    return folder


def easy_notes(count, prefix="n", visits=1):
    """Two notes a patient."""
    draw = random.Random(prefix)

    def visit():
        return (
            f"[NAME {draw.choice(['Ana', 'Luis', 'Zuriñe'])} Ruiz] vino"
            f"{' hoy' * draw.randrange(1, 5)}.\nsin fiebre.\n"
            f"NHC:[ID {draw.randrange(1000, 10_000)}] desde [CITY Lugo]."
        )

    return [
        note(
            "\n".join(visit() for _ in range(visits)),
            id=f"{prefix}{index}",
            patient_id=f"{prefix}-patient{index // 2}",
        )
        for index in range(count)
    ]
