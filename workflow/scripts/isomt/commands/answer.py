"""`isomt answer`: judge a file's questions on the scores of one or more runs."""

import sys
from pathlib import Path

from isomt.errors import IsomtError
from isomt.launch.function_in_env import start_in_env
from isomt.study.config.loading import load_questions
from isomt.study.stored_results import ARCHIVE, load


def answer_questions(file: Path, sources: list[Path], folder: Path) -> None:
    questions = load_questions(file).model_dump(exclude_none=True)
    for missing in (path for path in sources if not path.exists()):
        raise IsomtError(f"There is no file or folder {missing}.")
    if any(place.is_file() for place in (folder, *folder.parents)):
        raise IsomtError(f"--to must name a folder, and {folder} cannot be one.")
    # Kept to the end, since an archive is unpacked only as long as it is open.
    studies = {
        path: load(path) for path in sources if not path.is_file() or path.name.endswith(ARCHIVE)
    }
    scores = [studies[path].metrics_file if path in studies else path for path in sources]
    arguments = {"questions": questions, "scores": scores, "folder": folder}
    if status := start_in_env("report", "cpu", "report.answers:write_answers", arguments).wait():
        sys.exit(status)
    print((folder / "answers.md").read_text(encoding="utf-8"))
    print(f"The table and its figure are in {folder}.")
