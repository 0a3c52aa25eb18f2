"""Runs of the tiny study through the SLURM profile."""

from support.cluster import BRISK

TRANSLATION = "results/tiny/translations/one/ru-zh/main/{}/seed1/text.dev/{}.txt".format


def start(project, *arguments):
    options = ["--profile", "profiles/slurm", *BRISK, "--configfile", "study.yaml"]
    with (project.folder / "log").open("w") as log:
        return project.start("snakemake", *arguments, *options, stdout=log)


def finish(project, run, status=0):
    try:
        assert run.wait(timeout=400) == status, (project.folder / "log").read_text()[-3000:]
    finally:
        run.kill()
    return (project.folder / "log").read_text()
