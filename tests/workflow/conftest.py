"""The studies that tests share. Each is run once, whichever of pytest's workers asks first."""

import os
import shutil

import pytest

from isomt.storage.locks import locked
from isomt.study.variants import CONTROLS
from support.examples import add_examples
from support.project import Project, keep_hub_models

LONG_MODEL = "one/ru-zh/main/bi.en-ru/seed1"
VARIANTS = {
    "decoder-tag": {"of": "multi", "recipe": {"tag": "decoder"}},
    "own-layer": {"of": "multi", "recipe": {"language_layers": [2]}},
    "spread": {"of": "multi", "recipe": {"isotropy_weight": 1.0}},
    "gated": {"of": "multi", "recipe": {"user_dir": "my_models", "arch": "gated_transformer"}},
    "fewer": {"of": "multi", "max_pairs": 200},
    "decoder-only": {"recipe": {"arch": "transformer_lm"}},
}


def pytest_collection_modifyitems(items):
    """The longest first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: item.get_closest_marker("slow") is None)


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def shared(name, build):
        with locked(base / f"{name}.lock"):
            if not (base / f"{name}.built").exists():
                assert not (base / name).exists(), f"building '{name}' failed in an earlier test"
                build(base / name)
                (base / f"{name}.built").touch()
        return Project(base / name)

    return shared


@pytest.fixture(scope="session")
def finished(shared):
    """The tiny study, run to its end. Tests that change anything take `project`."""
    return shared("мой проект 1", lambda folder: Project.create(folder).run())


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "moved")


def _as_imported(project, system, **settings):
    folder = project.folder / f"ours-{system}"
    shutil.copytree(project.results / f"data/one/ru-zh/vocabularies/{system}", folder)
    shutil.copy(project.results / f"models/one/ru-zh/main/{system}/seed1/checkpoint.pt", folder)
    names = {
        "checkpoint": "checkpoint.pt",
        "sentencepiece": "sentencepiece.model",
        "dictionary": "dict.txt",
    }
    files = {key: f"{folder.name}/{name}" for key, name in names.items()}
    return {"fairseq": files | settings, "max_loss": 9}


@pytest.fixture(scope="session")
def grown(finished, shared):
    """The tiny study with all that a config can add to it, and with the docs' examples."""

    def grow(folder):
        project = finished.copy_to(folder)
        keep_hub_models(folder, "grown")
        add_examples(project)
        multi = _as_imported(project, "multi", encoder_tag="target", tag_format="<2{language}>")
        bi = _as_imported(project, "bi.en-ru") | {"pairs": ["en-ru"], "partner": "mine"}
        german = {"tsv": "my text/dev de.tsv"}
        (folder / "my text/dev.docs").write_text("".join(f"{row // 2}\n" for row in range(24)))
        project.configure(
            groups={"ru-zh": ["en-ru", "en-zh"], "de": ["en-de"]},
            imported={
                "mine": multi,
                "russian": bi,
                "t5": {"huggingface": "google-t5/t5-small"},
                "gpt": {
                    "huggingface": "distilbert/distilgpt2",
                    "prompt": "English: {source}\nGerman:",
                },
            },
            experiments__one__groups=["ru-zh"],
            experiments__one__controls=[*CONTROLS, "untagged"],
            experiments__one__variants=VARIANTS,
            experiments__one__sweep={"recipe.tag": ["source", "both"]},
            experiments__one__trajectory=True,
            experiments__one__quality=["length_ratio"],
            experiments__one__analyses=["tokens", "similarity", "intervention"],
            **{"corpora__text__pairs__en-de__dev": [german | {"documents": "my text/dev.docs"}]},
            experiments__again={
                "corpus": "text",
                "models": ["mine", "russian"],
                "groups": ["ru-zh"],
                "analyses": ["intervention"],
                "beam": 2,
            },
            experiments__hub={
                "corpus": "text",
                "models": ["t5", "gpt"],
                "groups": ["de"],
                "beam": 1,
            },
        )
        project.run()

    return shared("grown", grow)


@pytest.fixture(scope="session")
def lengthen():
    """Gives one model a recipe that is long enough to interrupt; returns its name and record."""

    def lengthen(project):
        validation = {"every_updates": 250, "max_sentences": 8, "beam": 1}
        changes = {"max_epochs": 25, "update_tokens": 1200, "validation": validation}
        project.configure(**{f"recipes__small__{key}": value for key, value in changes.items()})
        return LONG_MODEL, project.records(LONG_MODEL)[0]

    return lengthen


@pytest.fixture(scope="session")
def unbroken(finished, lengthen, shared):
    def train(folder):
        project = finished.copy_to(folder)
        project.run(lengthen(project)[1])

    return shared("unbroken", train).outcome(LONG_MODEL)
