import pytest
import yaml

from isomt.errors import IsomtError
from isomt.study.config.loading import load_study
from isomt.study.plan.plan import Plan
from isomt.text.languages import bleu_tokenizer, canonical_pair, describe

CONFIG = """
name: mine
groups: {g: [en-ru, en-zh]}
corpora:
  text:
    pairs:
      en-ru: {train: [{tsv: train.tsv}], dev: [{tsv: dev.tsv}]}
      en-zh: {train: [{tsv: train.tsv}], dev: [{tsv: dev.tsv}]}
recipes: {small: {max_epochs: 1}}
experiments: {one: {corpus: text, recipe: small}}
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("train.tsv", "dev.tsv", "мой файл.tsv"):
        (tmp_path / name).touch()

    def load(*changes, encoding="utf-8"):
        text = CONFIG
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (tmp_path / "study.yaml").write_bytes(text.encode(encoding))
        return Plan(load_study([tmp_path / "study.yaml"])).study

    return load


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_epochs", "max_epoch", "recipes.small.max_epoch: unknown key .* 'max_epochs'"),
        ("corpus: text", "corpus: txt", "experiments.one.corpus: unknown corpus 'txt'.* 'text'"),
        ("recipe: small", "recipe: smal", "experiments.one.recipe: .* 'small'"),
        ("[en-ru,", "[en-russian,", "groups.g.0: unknown language 'russian'.* 'ru'"),
        ("train.tsv", "trian.tsv", "pairs.en-ru.train.0: unknown file 'trian.tsv'.* 'train.tsv'"),
        ("dev.tsv", "corpus.xz", "there is no file 'corpus.xz'; paths are relative to"),
        ("name: mine", "name: mine\ndevice: gpu", "device: .* did you mean 'cuda'"),
        ("name: mine", "name: a;b", "name: the name 'a;b' is not allowed"),
        ("name: mine", "name: a\nname: b", "line 3: the key 'name' is given twice"),
        ("name: mine", "\tname: mine", "line 2: .* Indent with spaces"),
        ("dev.tsv", "'$HOME.tsv'", "holds '\\$'"),
        ("max_epochs: 1", "lr: 1", "recipes.small: training would never end"),
        ("max_epochs: 1", "max_epochs: 1, select_by: blue", "select_by: unknown value .* 'bleu'"),
        ("max_epochs: 1", "max_epochs: 1, options: {max-tokens: 9}", "use batch_tokens"),
        ("[en-ru,", "[en-de,", "corpora.text.pairs.en-de.dev: experiments.one needs"),
        ("[en-ru, en-zh]", "[en-ru, EN-RU]", "'en-ru' is listed twice"),
        ("recipe: small", "recipe: small, temperature: 5", "set balance: false"),
        (
            "{tsv: dev.tsv}",
            "{mtdata: Statmt-a-1-eng-deu}",
            "en-ru.dev.0.mtdata: .* is not a dataset of this pair",
        ),
        (
            "name: mine",
            "name: a\ntables: {t: {split: test, experiments: [one]}}",
            "tables.t: one is not",
        ),
        (
            "recipe: small",
            "recipe: small, controls: [taged]",
            "controls.0: unknown control .* 'tagged'",
        ),
        ("name: mine", "name: a\nfigures: {f: {kind: gap}}", "figures.f.kind: unknown .* 'gaps'"),
        ("{tsv: dev.tsv}", "{ted: dev, columns: [1, 2]}", "columns does not go with ted"),
        ("{tsv: dev.tsv}", "{tsv: dev.tsv, csv: dev.tsv}", "found tsv and csv"),
        ("name: mine", "name: a\nfigures: {f: {kind: controls}}", "figures.f: no experiment"),
    ],
)
def test_a_fault_is_named_by_its_key(load, old, new, message):
    with pytest.raises(IsomtError, match=message):
        load(old, new)


def test_a_language_that_a_filter_model_lacks_is_refused(load):
    with pytest.raises(IsomtError, match=r"encoder: .* not know the language 'gu'.*encoder: null"):
        load("zh", "gu", "    pairs:", "    filter: appendix-a\n    pairs:")


def test_an_imported_model_with_two_targets_needs_a_tag(load):
    files = "checkpoint: dev.tsv, sentencepiece: dev.tsv, dictionary: dev.tsv"
    imported = ("recipe: small}}", f"models: [m]}}}}\nimported: {{m: {{fairseq: {{{files}}}}}}}")
    with pytest.raises(IsomtError, match=r"imported\.m\.fairseq: nothing tells it which of en-ru"):
        load(*imported)
    assert load(*imported, files, f"{files}, decoder_tag: true").imported["m"].fairseq.decoder_tag


def test_values_that_yaml_retypes(load):
    study = load(
        *("max_epochs: 1", "max_epochs: 1, lr: 5e-4", "en-zh", "EN-NO"),
        *("name: mine", "name: 2022\nlanguages: {no: {scripts: [latin]}}"),
    )
    assert (study.name, study.recipes["small"].lr) == ("2022", 0.0005)
    assert (study.groups["g"][1], study.languages["no"].scripts) == ("en-no", ["Latn"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_paths_and_files_as_people_write_them(load, encoding):
    study = load("train.tsv", "мой файл.tsv", "\n", "\r\n", encoding=encoding)
    assert study.corpora["text"].pairs["en-ru"].train[0].tsv.at == "мой файл.tsv"


def test_the_resolved_config_loads_as_the_same_study(load, tmp_path):
    study = load()
    (tmp_path / "again.yaml").write_text(yaml.safe_dump(study.model_dump(mode="json")))
    assert load_study([tmp_path / "again.yaml"]) == study


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("EN-RU", "en-ru"),
        ("en-zh-CN", "en-zh"),
        ("zh-Hans-en", "zh-en"),
        ("en-de-DE", "en-de"),
        ("eng-rus", "en-ru"),
        ("en-zh-TW", "en-zh_TW"),
        ("en-sr_latn", "en-sr_Latn"),
    ],
)
def test_pair_spellings(typed, meant):
    assert canonical_pair(typed) == meant


@pytest.mark.parametrize(
    ("tag", "scripts", "tokenizer"),
    [
        ("ru", ["Cyrl"], "13a"),
        ("zh_TW", ["Hani"], "zh"),
        ("ja", ["Hani", "Hira", "Kana"], "ja-mecab"),
        ("ko", ["Hang", "Hani"], "ko-mecab"),
        ("th", ["Thai"], "char"),
        ("km", ["Khmr"], "char"),
        ("hi", ["Deva"], "13a"),
        ("sr_Latn", ["Latn"], "13a"),
    ],
)
def test_scripts_and_tokenizers(tag, scripts, tokenizer):
    assert (describe(tag).scripts, bleu_tokenizer(describe(tag))) == (scripts, tokenizer)
