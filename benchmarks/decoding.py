"""Sentences a second at beam 5, ours beside stock fairseq's generation with the same model.

    OMP_NUM_THREADS=1 PYTHONPATH=workflow/scripts:tests \
        cache/envs/by-name/fairseq/bin/python benchmarks/decoding.py

Unless it is given a model, it first trains the demo's. Both sides decode in float32, on a GPU where
PyTorch sees one. The time is from text to text, without loading the model. A translation that never
ends is cut at a length that depends on its batch, so a weak model has fewer equal lines.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from operator import eq
from pathlib import Path

import torch
from fairseq import checkpoint_utils, utils
from fairseq.dataclass.configs import GenerationConfig

from isomt.specs import Direction
from isomt.storage.bitext import Pair, read_pairs
from isomt.translation.fairseq_models.arguments import make_task
from isomt.translation.fairseq_models.subwords import Subwords
from isomt.translation.model_files import ModelCard, load_translator
from isomt.translation.model_folder import ModelFolder
from isomt.translation.training.job import train_model
from isomt.translation.translator import longest_translation
from processes import cpu_time, timed
from support.text import clean_pairs
from training_setups import SETUPS, prepare

Decoder = Callable[[list[Pair]], list[str]]

BEAM, WARM_UP_SENTENCES = 5, 8
_STOCK_BATCH_TOKENS = 12_000  # the default of `fairseq-generate`
_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def our_decoder(files: list[Path], direction: Direction) -> Decoder:
    card = ModelCard("benchmark", "fairseq", ["checkpoint", "sentencepiece", "dictionary"])
    translator = load_translator(card, files, _DEVICE)
    return lambda pairs: translator.translate(translator.examples(pairs, direction), BEAM)


def stock_decoder(files: list[Path], direction: Direction) -> Decoder:
    """The loader, batches and search of `fairseq-generate`, with our limit on length."""
    checkpoint, sentencepiece, dictionary = files
    subwords = Subwords.load(sentencepiece, dictionary, [])
    task = make_task(subwords.dictionary, subwords.dictionary)
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # our loader has vetted the file by now
    (model,), config = checkpoint_utils.load_model_ensemble([str(checkpoint)], task=task)
    model.to(_DEVICE).prepare_for_inference_(config)
    least = longest_translation(0)
    search = GenerationConfig(beam=BEAM, max_len_a=longest_translation(1) - least, max_len_b=least)
    generator = task.build_generator([model], search)
    tag, eos = subwords.tag(direction.source_tag), subwords.dictionary.eos()

    def decode(pairs: list[Pair]) -> list[str]:
        sources = [torch.tensor([*tag, *subwords.encode(source), eos]) for source, _ in pairs]
        dataset = task.build_dataset_for_inference(sources, list(map(len, sources)))
        batches = task.get_batch_iterator(
            dataset, max_tokens=_STOCK_BATCH_TOKENS, required_batch_size_multiple=8
        )
        lines = [""] * len(pairs)
        for batch in batches.next_epoch_itr(shuffle=False):
            sample = utils.move_to_cuda(batch) if _DEVICE == "cuda" else batch
            beams = task.inference_step(generator, [model], sample)
            for row, (best, *_) in zip(batch["id"].tolist(), beams, strict=True):
                lines[row] = " ".join(subwords.decode(best["tokens"].tolist()).split())
        return lines

    return decode


def lines_and_rate(decode: Decoder, pairs: list[Pair]) -> tuple[list[str], float]:
    decode(pairs[:WARM_UP_SENTENCES])
    lines, seconds = timed(lambda: decode(pairs), time.monotonic if _DEVICE == "cuda" else cpu_time)
    return lines, len(pairs) / seconds


def compare(files: list[Path], direction: Direction, pairs: list[Pair]) -> None:
    our_lines, ours = lines_and_rate(our_decoder(files, direction), pairs)
    their_lines, theirs = lines_and_rate(stock_decoder(files, direction), pairs)
    place = torch.cuda.get_device_name() if _DEVICE == "cuda" else "a CPU"
    rates = f"fairseq {theirs:,.1f}\tisomt {ours:,.1f}\t{ours / theirs:.2f} times"
    equal = sum(map(eq, our_lines, their_lines)) / len(pairs)
    print(f"decoding on {place}\t{rates}\t{equal:.1%} of {len(pairs):,} lines equal", flush=True)


def demo_model(folder: Path, updates: int) -> list[Path]:
    setup, record = SETUPS["demo"], folder / "model.json"
    binaries, sentencepiece = prepare(setup, folder)
    training = replace(setup.training, max_updates=updates)
    train_model("demo", binaries, sentencepiece, training, {}, folder, record, device=_DEVICE)
    weights = ModelFolder.of_record(record).weights(updates)
    return [weights, sentencepiece, binaries[0] / "dict.en.txt"]


def main(model: list[Path] | None, text: Path | None, sentences: int, updates: int) -> None:
    pairs = (list(read_pairs(text)) if text else clean_pairs("dev", "ru"))[:sentences]
    with tempfile.TemporaryDirectory() as folder:
        direction = Direction("en-ru", source_tag=None if model else "<2ru>")
        compare(model or demo_model(Path(folder), updates), direction, pairs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    files = ("CHECKPOINT", "SENTENCEPIECE", "DICTIONARY")
    parser.add_argument("--model", nargs=3, type=Path, metavar=files, help="a bilingual model")
    parser.add_argument("--text", type=Path, help="an evaluation set, as the workflow stores it")
    parser.add_argument("--sentences", type=int, default=1000, help="at most this many")
    parser.add_argument("--updates", type=int, default=1200, help="for the demo's model")
    main(**vars(parser.parse_args()))
