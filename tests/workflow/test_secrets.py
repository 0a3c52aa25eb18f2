"""A study whose addresses have a password and a token, run as far as its parts."""

import os

from isomt.downloads.addresses import shown
from isomt.study.config.loading import parse_study
from isomt.study.plan.plan import Plan
from support.project import TINY, Project
from support.server import serving
from support.text import as_tsv, clean_pairs

PASSWORD, TOKEN = "pa55-w0rd", "t0ken-0f-m1ne"


def written_files(project):
    for folder, _, names in os.walk(project.folder):  # which does not enter the linked envs
        yield from (project.folder / folder / name for name in names)


def files_with_a_secret(project):
    return [
        str(path.relative_to(project.folder))
        for path in written_files(project)
        for content in [os.fsencode(path) + path.read_bytes()]
        if PASSWORD.encode() in content or TOKEN.encode() in content
    ]


def put_back(address, project):
    """As version 0.2 left these files."""
    for path in written_files(project):
        if shown(address).encode() in (content := path.read_bytes()):
            before = path.stat()
            path.write_bytes(content.replace(shown(address).encode(), address.encode()))
            os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_secret_is_sent_and_is_in_no_file_but_the_config(tmp_path):
    with serving() as server:
        login = server.url.replace("//", f"//ann:{PASSWORD}@")
        good, gone = (f"{login}/{name}.tsv?download=true&token={TOKEN}" for name in ("a", "gone"))
        server.files[good.removeprefix(login)] = as_tsv(clean_pairs("train", "ru", 20)).encode()
        server.statuses = [503]
        sources = {"train": [{"tsv": good}], "dev": [{"tsv": gone}]}
        study = TINY | {"filters": {}, "corpora": {"text": {"each_pair": sources}}}
        project, plan = Project.create(tmp_path, study), Plan(parse_study(study))
        read, unread = (plan.parts[0], next(part for part in plan.parts if part.split == "dev"))
        targets = [part.path(plan.layout.part_record) for part in (read, unread)]
        console = project.call(
            "snakemake", *targets, "-pc1", "--configfile", "study.yaml", status=1
        )
    assert "answered 404" in console and "trying again" in console
    assert PASSWORD not in console and TOKEN not in console
    assert '"pairs": 20' in (tmp_path / targets[0]).read_text() and all(server.logins)
    assert files_with_a_secret(project) == ["study.yaml"]

    put_back(good, project)
    (project.results / "report.html").write_text(good.replace("&", "&amp;"))
    leaks = " ".join(files_with_a_secret(project))
    assert all(place in leaks for place in ("metadata", "provenance", "parts", "cache/downloads"))
    console = project.call("snakemake", targets[0], "-c1", "--configfile", "study.yaml")
    assert "Nothing to be done" in console and "change that secret" in console
    assert files_with_a_secret(project) == ["study.yaml"]
