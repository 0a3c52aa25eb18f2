"""The filter jobs in a row, as the workflow runs them."""

from dataclasses import dataclass, replace

from isomt.corpus.filtering.shards import filter_shard, merge_shards, split_corpus
from isomt.corpus.filtering.steps import FilterRules, known_steps, steps_that_are_on
from isomt.storage import bitext
from isomt.storage.files import read_tsv, write_json


def paper_rules(*languages):
    keys = (key for step in known_steps().values() for key in step.keys.items())
    defaults = {key: field.default for key, (_, field) in keys}
    return FilterRules(list(languages), steps_that_are_on(defaults | {"language_id": True}))


def without_a_filter(*languages):
    return FilterRules(list(languages), steps_that_are_on({}))


@dataclass
class Filtered:
    kept: list
    steps: list
    examples: list

    @property
    def rejected(self):
        counts = {}
        for row in self.steps:
            if lost := int(row["pairs_in"]) - int(row["pairs_out"]):
                counts[row["step"]] = counts.get(row["step"], 0) + lost
        return counts


def run_filters(
    folder, parts, rules, models=(), dev=(), shards=1, score=None, dropped=(), **limits
):
    """`models` is the length model and the identifier; `score(shard, output)` is step 6."""
    given = dict(zip(("length", "language"), [*models, None, None], strict=False))
    steps = {name: settings for name, settings in rules.steps.items() if given.get(name, True)}
    rules = replace(rules, steps=steps)
    files, records = ([folder / f"{i}.{end}" for i in range(len(parts))] for end in ("zst", "json"))
    for index, pairs in enumerate(parts):
        count = bitext.write_pairs(files[index], pairs)
        record = {"part": f"part{index}", "pairs": count, "dropped": dict(dropped), "repaired": {}}
        write_json(records[index], record)
    bitext.write_pairs(folder / "dev.zst", dev)
    split_corpus(files, [f"part{i}" for i in range(len(parts))], rules, shards, folder / "raw")
    kept, tallies, scores = (
        [folder / f"shard{index}.{end}" for index in range(shards)]
        for end in ("zst", "json", "npy")
    )
    for index in range(shards):
        outputs = (kept[index], tallies[index])
        filter_shard(folder / "raw", index, rules, folder / "dev.zst", records, *outputs, *models)
        if score:
            score(kept[index], scores[index])
    outputs = [folder / name for name in ("kept.zst", "kept.json", "steps.tsv", "rejected.tsv")]
    merge_shards(
        "corpus", "en-xx", kept, tallies, scores if score else [], records, limits, *outputs
    )
    return Filtered(list(bitext.read_pairs(outputs[0])), read_tsv(outputs[2]), read_tsv(outputs[3]))
