"""No record of the plan and no message has an address's password or token."""

import json
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from isomt.cli import main
from isomt.commands.inspect import Options, inspect_models
from isomt.errors import IsomtError
from isomt.launch.history import History
from isomt.launch.session import Session
from isomt.specs import canonical
from isomt.storage.digests import digest
from isomt.study.changes import changed_keys
from isomt.study.config.loading import parse_study
from isomt.study.config.site import Site
from isomt.study.plan.lineage import lineage
from isomt.study.plan.overview import overview_of
from isomt.study.plan.plan import Plan

SECRET = "s3cr3t"
HOST = "127.0.0.1:9"  # nothing here connects to it
WITH_SECRETS = [
    f"https://ann:{SECRET}@{HOST}/a.tsv",
    f"https://{SECRET}@{HOST}/a.tsv",
    f"https://ann:p@s'{SECRET} x@{HOST}/a.tsv",
    f"https://{HOST}/a.tsv?download=true&token={SECRET}",
    f"https://{HOST}/a.tsv?X-Amz-Expires=60&X-Amz-Signature={SECRET}%2F",
    f"https://{HOST}/a.tsv?k={SECRET}",
    f"https://{HOST}/a.tsv?{SECRET}",
    f"https://{HOST}/a.tsv#{SECRET}",
    f"https://{HOST}/a.tsv;jsessionid={SECRET}",
    f"https://{HOST}/a.tsv?file=https://ann:{SECRET}@{HOST}/b",
]
WITHOUT = [
    f"https://{HOST}/@lab/a;b.tsv",
    f"https://{HOST}/a.tsv?download=true",
    f"https://{HOST}/download.php?f=Europarl/v8/de-en.tsv&id=12",
]


def config(train, model=f"https://{HOST}/lid.bin"):
    pairs = {
        f"en-{target}": {"train": [train], "dev": [{"tsv": f"https://{HOST}/dev.{target}"}]}
        for target in ("ru", "de")
    }
    return {
        "name": "tiny",
        "groups": {"both": list(pairs)},
        "filters": {"mine": {"language_id": {"model": model}, "encoder": None}},
        "corpora": {"text": {"pairs": pairs, "filter": "mine"}},
        "recipes": {"small": {"max_epochs": 1}},
        "experiments": {"one": {"corpus": "text", "recipe": "small"}},
    }


def plan_of(address):
    return Plan(parse_study(config({"tsv": address}, model=address)))


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".snakemake/isomt").mkdir(parents=True)


@pytest.mark.parametrize("address", WITH_SECRETS)
def test_no_record_has_the_secret(address):
    plan = plan_of(address)
    History(plan.study).note_start(["all"])
    records = [
        *map(lineage, plan.trained),
        overview_of(plan),
        *plan.views.tables.values(),
        *(part.named for part in plan.parts),
        plan.downloads.paths,
        [path.read_text() for path in Path("results").rglob("*.json")],
    ]
    written = json.dumps(canonical(records))
    assert SECRET not in written and f"{HOST}/a.tsv" in written
    assert address in [file.at for file in plan.downloads.files.values()]


@pytest.mark.parametrize("address", WITHOUT)
def test_an_address_without_a_secret_keeps_its_names_and_records(address):
    plan = plan_of(address)
    part = plan.parts[0]
    assert part.name.endswith(digest({"tsv": {"at": address}})[:8])
    assert part.inputs[0].startswith(f"cache/downloads/{digest([address, None])[:12]}/")
    assert part.source.kind.label == address
    assert lineage(plan.trained[0])["data"]["pairs"]["en-ru"]["train"] == [{"tsv": {"at": address}}]


def test_a_password_shapes_no_name_but_a_token_may_choose_the_file():
    def names(address):
        plan = plan_of(address)
        return plan.parts[0].name, plan.parts[0].inputs, lineage(plan.trained[0])

    for template in (f"https://ann:%s@{HOST}/a.tsv", f"https://{HOST}/a.tsv?password=%s"):
        assert names(template % "old") == names(template % "new")
    first, second = (names(f"https://{HOST}/a.tsv?id={key}") for key in ("1AbCdEf", "2GhIjKl"))
    assert first[0] != second[0] and first[1] != second[1]
    assert "data.pairs.en-ru.train" in changed_keys(first[2], second[2])
    assert first[2]["recipe"] == second[2]["recipe"]


LONG = f"https://ann:{SECRET}{'x' * 60}@{HOST}/a.tsv"
FAULTY = [
    {"tsv": f"ftp://ann:{SECRET}@{HOST}/a.tsv"},
    {"tsv": f"ann:{SECRET}@{HOST}/a.tsv"},
    {"tsv": f"{HOST}/a.tsv?token={SECRET}"},
    {"tsv": f"https://ann:{SECRET}/x@{HOST}/a.tsv"},
    {"tsv": f"https://ann:[{SECRET}]@{HOST}/a.tsv"},
    {"tsv": [LONG]},
    {"files": LONG},
    {"files": [WITH_SECRETS[2]] * 2},
    {"mtdata": LONG},
    {"ted": LONG},
    {LONG: None},
    {"archive": f"https://{HOST}/a.zip", "tsv": LONG},
]


@pytest.mark.parametrize("source", FAULTY)
def test_no_fault_of_a_config_shows_the_secret(source):
    with pytest.raises(IsomtError, match=r"corpora\.text\.pairs\.en-ru\.train\.0") as fault:
        parse_study(config(source))
    assert SECRET not in str(fault.value)


def test_no_command_shows_the_secret_of_an_address_that_it_takes_for_a_file(monkeypatch, capfd):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("sys.argv", ["isomt", "pairs", LONG, "--langs", "en", "ru"])
    with pytest.raises(SystemExit):
        main()
    errors = capfd.readouterr().err
    assert "No such file" in errors and SECRET not in errors


def test_inspect_runs_with_the_secret_and_leaves_a_config_without_it(monkeypatch):
    given = []

    def run(command):
        given.append(yaml.safe_load(Path(command[-1]).read_text()))
        return SimpleNamespace(returncode=1)

    monkeypatch.setattr("isomt.commands.inspect.prepared_command", list)
    monkeypatch.setattr("isomt.commands.inspect.subprocess.run", run)
    with pytest.raises(SystemExit):
        inspect_models(["lab/model", f"en={LONG}", f"de=https://{HOST}/de"], Options(device="cpu"))
    assert given[0]["corpora"]["text"]["pairs"]["en-de"]["dev"][0]["files"][0] == LONG
    (kept,) = filter(Path.is_file, Path().rglob("*"))
    assert kept == Path("results/inspect/study.yaml") and SECRET not in kept.read_text()


def test_the_settings_for_cluster_jobs_are_private_if_they_have_a_secret(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    Session._freeze_settings(SimpleNamespace(plan=plan_of(LONG), site=Site()))
    (frozen,) = Path(".snakemake/isomt").glob("settings-*.json")
    assert stat.S_IMODE(frozen.stat().st_mode) == 0o600
