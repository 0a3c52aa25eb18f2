import pytest

from support.project import Project

LONG_MODEL = "one/ru-zh/main/bi.en-ru/seed1"


@pytest.fixture(scope="session")
def finished(tmp_path_factory):
    """The tiny study, run to its end. Tests that change anything take `project`."""
    project = Project.create(tmp_path_factory.mktemp("study") / "мой проект 1")
    project.run()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.copy_to(tmp_path / "moved")


@pytest.fixture(scope="session")
def lengthen():
    """Gives one model a recipe that is long enough to interrupt; returns its name and record."""

    def lengthen(project):
        validation = {"every_updates": 250, "max_sentences": 8, "beam": 1}
        changes = {"max_epochs": 25, "update_tokens": 1200, "validation": validation}
        project.configure(**{f"recipes__small__{key}": it for key, it in changes.items()})
        return LONG_MODEL, project.records(LONG_MODEL)[0]

    return lengthen


@pytest.fixture(scope="session")
def unbroken(finished, lengthen, tmp_path_factory):
    project = finished.copy_to(tmp_path_factory.mktemp("unbroken") / "project")
    model, record = lengthen(project)
    project.run(record)
    return project.outcome(model)
