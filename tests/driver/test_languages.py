"""Any language under any of its codes, and a config's values as people type them."""

import pytest
import yaml
from mtdata.index.flores import _FLORES200_LANGS

from isomt.errors import IsomtError
from isomt.study.config.loading import load_study
from isomt.study.plan.plan import Plan
from isomt.text.languages import canonical_language, describe, name_of_variety
from isomt.text.scripts import script_names
from isomt.text.varieties import Variety

STUDY = """
name: any
groups: {pair: [en-TARGET]}
corpora:
  news:
    filter: FILTER
    each_pair:
      train: [{files: ["train.{source}", "train.{target}"]}]
      dev: [{files: ["dev.{source}", "dev.{target}"]}]
filters:
  first-steps: {language_id: null, encoder: null}
recipes:
  small: {max_epochs: 1, RECIPE}
experiments:
  first: {corpus: news, recipe: small}
"""


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(target, files=None, rules="first-steps", recipe=""):
        for ending in ("en", *([target] if files is None else files)):
            for split in ("train", "dev"):
                (tmp_path / f"{split}.{ending}").touch()
        text = STUDY.replace("TARGET", target).replace("FILTER", rules).replace("RECIPE", recipe)
        (tmp_path / "study.yaml").write_text(text)
        return load_study([tmp_path / "study.yaml"])

    return load


def test_each_language_of_flores_200(study):
    composite = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hira"}
    for code in set(_FLORES200_LANGS) - {"eng_Latn"}:
        loaded, script = study(code), code[-4:]
        _, language = loaded.languages_of(*loaded.groups["pair"])
        assert composite.get(script, script) in language.scripts, code
        assert Variety.of(code).serves(language) and len(Plan(loaded).models) == 1
        try:
            study(code, rules="appendix-a")
        except IsomtError as refusal:
            assert all("switch the step off" in line for line in str(refusal).splitlines()[1:])


def test_any_script_has_letters_or_is_refused_by_name():
    for script in script_names():
        try:
            assert describe(canonical_language(f"de-{script}")).scripts
        except IsomtError as refusal:
            assert f"'{script}'" in str(refusal)
    found = [describe(tag).scripts for tag in ("ur_Aran", "de_Latf", "ja", "ko", "zh_Hanb")]
    assert found == [
        ["Arab"],
        ["Latn"],
        ["Hani", "Hira", "Kana"],
        ["Hang", "Hani"],
        ["Hani", "Bopo"],
    ]


@pytest.mark.parametrize(
    ("stated", "wanted", "serves"),
    [
        *((*tags, True) for tags in [("ur", "ur-Aran"), ("ur-Aran", "ur"), ("ko", "kor_Hang")]),
        *((*tags, True) for tags in [("iw", "he"), ("tl", "fil"), ("en-UK", "en-GB")]),
        *((*tags, False) for tags in [("zh-Hant", "zh"), ("nn", "no"), ("sr-Latn", "sr")]),
    ],
)
def test_which_spellings_are_one_language(stated, wanted, serves):
    assert Variety.of(stated).serves(describe(canonical_language(wanted))) == serves


@pytest.mark.parametrize("target", ["nb", "no", "fil", "tgl", "iw"])
def test_the_papers_filter_models_know_a_language_by_any_code(study, target):
    assert study(target, rules="appendix-a").filter_of("news").language_id


@pytest.mark.parametrize(
    ("typed", "files", "read"),
    [
        ("pt-BR", ["pt", "pt-BR"], "pt-BR"),
        ("pt-BR", ["pt", "pt_BR"], "pt_BR"),
        ("pt_BR", ["pt", "pt-br"], "pt-br"),
        ("zh-CN", ["zh"], "zh"),
        ("deu", ["de", "deu"], "deu"),
        ("zh-TW", ["zh", "zh_TW"], "zh_TW"),
    ],
)
def test_each_pair_reads_the_file_that_is_spelt_as_typed(study, typed, files, read):
    (sources,) = study(typed, files).corpora["news"].pairs.values()
    assert sources.train[0].files[1].at == f"train.{read}"


def test_each_pair_never_mixes_two_varieties(study, tmp_path):
    (tmp_path / "train.pt-BR").touch()
    with pytest.raises(IsomtError, match=r"dev\.pt-BR"):
        study("pt-BR", ["pt"])


def test_an_address_keeps_the_variety(tmp_path):
    config = yaml.safe_load(STUDY.replace("FILTER", "null").replace(", RECIPE", ""))
    config["groups"] = {"pair": ["en-pt_BR", "EN-RU"]}
    part = {"jsonl": "https://example.org/{source}-{target}.jsonl"}
    config["corpora"]["news"]["each_pair"] = {"train": part, "dev": part}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(config))
    pairs = load_study([tmp_path / "study.yaml"]).corpora["news"].pairs.values()
    assert [pair.dev[0].jsonl.safe_name for pair in pairs] == ["en-pt_BR.jsonl", "en-ru.jsonl"]


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("zh_TW", "Traditional Chinese (Taiwan)"),
        ("zho_Hant", "Traditional Chinese"),
        ("pt-BR", "Brazilian Portuguese"),
        ("sr-Latn", "Serbian (Latin)"),
        ("ar_SA", "Arabic (Saudi Arabia)"),
        ("deu_Latn", "German"),
        ("de-DE", "German"),
    ],
)
def test_a_prompt_names_the_variety(study, typed, name):
    tag = canonical_language(typed)
    assert name_of_variety(tag, study(typed).spellings.get(tag)) == name


def test_values_as_people_type_them(study):
    typed = "lr: 1.000, options: {encoder_normalize_before: no, adam_betas: [0.9, 0.98]}"
    recipe = study("de", recipe=typed).recipes["small"]
    assert recipe.options == {"encoder_normalize_before": False, "adam_betas": "(0.9, 0.98)"}
    assert (
        recipe.lr == 1
        and study("de", recipe="max_updates: 4e3").recipes["small"].max_updates == 4000
    )
    for typed in (
        "warmup_updates: 4.000",
        "snapshots: [4.000]",
        "max_updates: '4.000'",
        "vocabulary: {bi: 4.000}",
    ):
        with pytest.raises(IsomtError, match=r"recipes\.small\..*: 4000, not 4\.000"):
            study("de", recipe=typed)
