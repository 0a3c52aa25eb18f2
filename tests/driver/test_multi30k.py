"""The plan of the Multi30k study, and of the settings that it brings. It reads no text."""

import pytest

from isomt.errors import IsomtError
from isomt.study.config.loading import load_study
from isomt.study.plan.datasets import Dataset
from isomt.study.plan.lineage import lineage
from isomt.study.plan.overview import overview_of
from isomt.study.plan.plan import Plan
from isomt.study.plan.twins import twin_of
from isomt.translation.training.job import matched
from isomt.translation.training.settings import Patience
from support.text import ROOT


def plan_of(*overlays, **overrides):
    names = ("multi30k", *overlays)
    return Plan(load_study([ROOT / f"config/{name}.yaml" for name in names], overrides))


def test_every_file_is_pinned_and_fetched_once():
    files = plan_of().downloads.files.values()
    assert len(files) == 12 and all(file.sha256 for file in files)


def test_each_seed_draws_a_sample_that_its_systems_share():
    plan = plan_of("multi30k-halves", seeds=[1, 2])
    multi, bi, other_seed = (
        plan.models[f"multiparallel/de-cs/main/{name}"].dataset
        for name in ("multi/seed1", "bi.en-de/seed1", "multi/seed2")
    )
    assert multi == bi and set(multi.training_sets).isdisjoint(other_seed.training_sets)
    assert [data.sampling("en-de").seed for data in (multi, other_seed)] == [1, 2]
    assert other_seed.size_record("en-de").endswith("data/disjoint/de-cs.seed2/en-de/train.json")
    assert Dataset.in_folder(plan.study, other_seed.path("{data}")) == other_seed


def test_disjoint_data_is_neither_a_twin_nor_a_smaller_scale_of_the_whole():
    plan = plan_of("multi30k-halves", experiments={"disjoint": {"max_pairs": 100}})
    halved, whole = (
        plan.models[f"{name}/de-fr/main/bi.en-de/seed1"] for name in ("disjoint", "full")
    )
    assert halved.dataset.sampling("en-de").disjoint_in == ["en", "en"]
    assert twin_of(halved) is None and overview_of(plan).resampled == {}
    assert "disjoint" in lineage(halved)["data"].keys() - lineage(whole)["data"].keys()


def test_a_control_that_must_equal_multi_has_no_patience():
    plan = plan_of(experiments={"full": {"controls": ["equal_text"]}})
    control = plan.models["full/de-cs/equal_text/bi.en-de/seed1"]
    assert control.training.patience == Patience(3, "bleu") and control.match == "text"
    training = matched(control.training, "text", {"sentences_seen": {"en-de": 7}})
    assert (training.patience, training.max_sentences_seen) == (None, 7)


@pytest.mark.parametrize(
    ("overrides", "fault"),
    [
        ({"sampling_seed": "every"}, "sampling_seed: give a whole number from 0, or `each`"),
        ({"experiments": {"full": {"disjoint": True, "multiparallel": True}}}, "are opposites"),
        ({"recipes": {"small": {"options": {"patience": 3}}}}, "use patience instead"),
    ],
)
def test_faulty_settings_are_named(overrides, fault):
    with pytest.raises(IsomtError, match=fault):
        plan_of(**overrides)


def test_a_study_whose_groups_have_one_pair_trains_bilingual_models_alone():
    published = ROOT / "config/multi30k-published.yaml"
    assert list(Plan(load_study([published])).models) == ["published/de/main/bi.en-de/seed1"]
    with pytest.raises(IsomtError, match="give every group one pair"):
        plan_of(groups={"de": ["en-de"]})
