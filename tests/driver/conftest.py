import pytest

from isomt.cli import app
from isomt.errors import exit_on_error


@pytest.fixture
def isomt_on(tmp_path, capfd, monkeypatch):
    """Runs a command on files with this content; gives its status, stdout and stderr."""

    def run(command, files, *flags):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("signal.signal", lambda *_: None)
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.raises(SystemExit) as ended, exit_on_error():
            app([command, *files, *flags])
        return ended.value.code, *capfd.readouterr()

    return run


@pytest.fixture
def pairs(isomt_on):
    """What `isomt pairs` prints for these files, or else its error."""

    def run(files, *flags, langs=("en", "ru")):
        files = files if isinstance(files, dict) else {"a.tsv": files}
        status, output, run.said = isomt_on("pairs", files, "--langs", *langs, *flags)
        return output if status == 0 else f"{output}{run.said}"

    return run
