"""Which cells a claim is judged on: the real plan of an unusual study, with made-up scores."""

from pathlib import Path

import pytest

from isomt.report.page.verdicts import widest_scope
from isomt.storage.columns import POOLED
from isomt.storage.files import read_json, write_json
from isomt.study.config.loading import parse_study
from isomt.study.plan.overview import overview_of
from isomt.study.plan.plan import Plan
from support.scores import judged_claims, save_scores

TEXT = [{"tsv": "text.tsv"}]
FULL = {"corpus": "own", "recipe": "short", "also_evaluate_on": ["other"]}
SCALES = {"full": FULL, "capped": FULL | {"max_pairs": 100}}
AVAILABLE = {"en-ru": 1000, "en-de": 1000, "en-uk": 50, "en-zh": 50}


@pytest.fixture(autouse=True)
def in_a_folder_with_text(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.tsv").write_text("a\tb\n")


def size_of(model, pair):
    return min(AVAILABLE.get(pair, 50), model.settings.max_pairs or 1000)


@pytest.fixture
def judged(tmp_path):
    def judged(score, **keys):
        """The study's overview and claims.tsv, where `score` gives each evaluation's."""
        corpora = {
            "own": {"each_pair": dict.fromkeys(("train", "dev", "test"), TEXT)},
            "other": {"each_pair": {"dev": TEXT}},
        }
        study = {"name": "s", "corpora": corpora, "recipes": {"short": {"max_updates": 9}}}
        plan = Plan(parse_study(study | {"groups": {"large": ["en-ru", "en-de"]}} | keys))
        for evaluation in plan.evaluations:
            model, labels = evaluation.model, evaluation.labels
            for pair in model.pairs:
                record = labels | {"pair": pair, "pairs": size_of(model, pair)}
                write_json(Path(model.data_file(plan.layout.training_record, pair=pair)), record)
            tables = {
                "quality": [{"pair": pair, "metric": "bleu", "value": 20} for pair in model.pairs],
                "geometry": [
                    {"pair": pair, "side": side, "metric": "isoscore", "value": score(evaluation)}
                    for pair in [*model.pairs, *[POOLED] * (model.system == "multi")]
                    for side in ("encoder", "decoder")
                ],
            }
            for name, rows in tables.items():
                save_scores(Path(evaluation.outputs(name)[0]), labels, rows, model.id)
        written = {
            name: [path for path in map(Path, paths) if path.exists()]
            for name, paths in plan.targets.claim_readings.items()
        }
        overview = overview_of(plan)
        return overview, judged_claims(tmp_path, overview, written)

    return judged


def effects(claims, name):
    rows = claims[claims["claim"] == name]
    return {row.scope: (round(float(row.effect), 6), int(row.cells)) for row in rows.itertuples()}


def test_a_group_with_one_target_has_neither_two_scripts_nor_shared_sources(judged):
    gaps = {"ru-uk": 0.05, "ru-zh": 0.15, "to-en": -0.2}
    _, claims = judged(
        lambda run: 0.3 + gaps[run.model.group] * (run.model.system == "bi"),
        groups={
            "ru-uk": ["en-ru", "en-uk"],
            "ru-zh": ["en-ru", "en-zh"],
            "to-en": ["ru-en", "zh-en"],
        },
        experiments={"one": {"corpus": "own", "recipe": "short", "multiparallel": True}},
    )
    assert effects(claims, "related_gap")["table_one"] == (0.1, 1)
    assert effects(claims, "multiparallel_encoder")["table_one"] == (-0.1, 4)


def lower_with_more_text(run):
    has_grown = any(size_of(run.model, pair) > 100 for pair in run.model.pairs)
    return 0.3 + has_grown * (-0.1 if run.dev == "own" else 0.2)


def test_models_that_the_cap_does_not_reach_stay_out_of_claims_about_scale(judged):
    _, claims = judged(
        lower_with_more_text,
        groups={"mixed": ["en-ru", "en-uk"], "small": ["en-uk", "en-zh"]},
        experiments={name: scale | {"balance": False} for name, scale in SCALES.items()},
    )
    assert effects(claims, "scale_decoder") == {"full vs capped": (0.1, 3)}
    for claim in ("interference_at_scale", "transfer_when_small"):
        assert effects(claims, claim) == {"full vs capped": (0, 2)}


def test_a_table_of_another_set_moves_neither_the_scales_nor_the_summary(judged, tmp_path):
    tables = {"robustness": {"dev": "other", "experiments": ["full"]}}
    overview, _ = judged(lambda run: 0.3, experiments={"full": FULL}, tables=tables)
    assert widest_scope(overview, read_json(tmp_path / "verdicts.json")) == "table_full"
    tables = {"robustness": {"dev": "other"}}
    _, claims = judged(lower_with_more_text, experiments=SCALES, tables=tables)
    assert effects(claims, "scale_decoder") == {"full vs capped": (0.1, 4)}


def test_a_table_named_after_its_experiment_keeps_its_own_verdicts(judged):
    _, claims = judged(
        lambda run: 0.3 + (run.model.system == "bi") * (0.1 if run.split == "dev" else -0.1),
        experiments={"one": {"corpus": "own", "recipe": "short"}},
        tables={"table_one": {"split": "test"}},
    )
    found = effects(claims, "decoder_isoscore")
    assert found == {"table_one": (-0.1, 2), "one on own.dev": (0.1, 2)}
