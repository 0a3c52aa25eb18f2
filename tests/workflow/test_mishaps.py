"""A model that diverges, and stored files that have changed."""

from support.project import job_counts

HOT = "one/ru-zh/hot/multi/seed1"


def test_a_diverged_variant_is_named_everywhere_and_is_in_no_result(project):
    results = ("metrics.tsv", "claims.tsv", "comparisons.tsv")
    before = list(map(project.table, results))
    project.configure(experiments__one__variants={"hot": {"of": "multi", "recipe": {"lr": 10}}})
    output = project.run()
    assert list(map(project.table, results)) == before
    assert [row["variant"] for row in project.table("tables/table_variants.tsv")] == ["main"]
    assert project.table("audit/findings.tsv")[0]["subject"] == HOT
    status = project.call("isomt", "status", "study.yaml")
    page = (project.results / "report.html").read_text().split('class="headline"')[0]
    for shown in (output.split("Findings (")[1], status, page):
        assert f"{HOT}: it diverged by update 50" in shown
    assert "1 diverged" in status and job_counts(project.run("-n")) == {}
    project.configure(experiments__one__variants={})
    assert "diverged" not in project.call("isomt", "status", "study.yaml")
    project.run("--force", "table_sizes")
    assert not list(project.results.glob("tables/table_variants.*"))


def test_check_names_each_damaged_file(project):
    model = "one/ru-zh/main/multi/seed1"
    paths = [
        next(project.results.glob("store/similarities/*/result")),
        project.results / "data/one/ru-zh/vocabularies/multi/sentencepiece.model",
        project.results / f"features/{model}/text.dev/en-ru.npz",
        (project.results / f"models/{model}/checkpoint.pt").resolve(),
        project.folder_of("one/ru-zh/main/bi.en-ru/seed1") / "finished.json",
    ]
    for path in paths:
        content = path.read_bytes()
        path.write_bytes(
            content[:100] + bytes(len(content) // 2) + content[100 + len(content) // 2 :]
        )
    output = project.call("isomt", "check", "study.yaml", status=2)
    for path in paths:
        assert f"{path.relative_to(project.results)} is cut off or damaged" in output
