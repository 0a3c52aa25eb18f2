"""Steps 1 to 5 in pairs a CPU second, beside OpusFilter with the same text, rules and models.

    OMP_NUM_THREADS=1 POLARS_MAX_THREADS=1 PYTHONPATH=workflow/scripts:tests \
        cache/envs/by-name/embed/bin/python benchmarks/filtering.py
"""

import tempfile
from pathlib import Path

import numpy as np

from isomt.corpus.preparing.vocabulary import train_length_model
from isomt.specs import Language
from isomt.storage import bitext
from opusfilter_peer import run_pipeline, show, write_sides
from processes import timed
from support.filtering import paper_rules, run_filters
from support.text import EN, RU, ZH, lid_176
from synthetic_text import synthetic_pairs

PAIRS = 100_000


def steps_1_to_5(folder: Path, language: Language) -> None:
    pairs = list(synthetic_pairs(language.code, PAIRS))
    bitext.write_pairs(folder / "sample", pairs[:10_000])
    train_length_model([folder / "sample"], 16_000, folder, folder / "length.model")
    rules, models = paper_rules(EN, language), (folder / "length.model", lid_176())
    write_sides(folder / "peer", pairs)
    theirs, their_time = timed(lambda: run_pipeline(folder / "peer", rules, *models, None))
    # Ours also pays for compression, splitting, merging and the audit.
    ours, our_time = timed(lambda: run_filters(folder, [pairs], rules, models).kept)
    characters = np.mean([len(source) for source, _ in pairs])
    agreement = f"same {len(ours):,} kept: {ours == theirs}; {characters:.0f} characters a source"
    show(f"steps 1-5, en-{language.code}", PAIRS, their_time, our_time, agreement)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for target in (RU, ZH):
            steps_1_to_5(Path(name), target)
