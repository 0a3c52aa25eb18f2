"""All that a config implies, known before anything runs."""

import json
from pathlib import Path
from typing import Any

from isomt.specs import canonical
from isomt.study.config import Study
from isomt.study.corpus_plan import CorpusPlan
from isomt.study.data_plan import DataPlan
from isomt.study.layout import CACHE, Layout
from isomt.study.model_plan import ModelPlan
from isomt.study.output_plan import OutputPlan


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.layout = Layout(study.name)
        self.corpora = CorpusPlan(study, self.layout)
        self.data = DataPlan(study, self.layout)
        self.models = ModelPlan(study, self.layout)
        self.outputs = OutputPlan(self.corpora, self.models)
        self.targets = self.outputs.targets

    def stamps(self, paths: list[str]) -> list[tuple[str, int, int]]:
        """The size and date of those that are the user's own files, as a rule's parameter.

        Snakemake notices only a newer date, and so misses a file that `mv`, `tar` or `rsync` put
        in place with an older one, and a file that changed inside a folder.
        """
        own = (Path(it) for it in paths if not it.startswith((f"{CACHE}/", f"{self.layout.root}/")))
        files = [
            it for path in own for it in (path, *sorted(path.glob("**/[!.]*"))) if it.is_file()
        ]
        return [(str(it), it.stat().st_size, int(it.stat().st_mtime)) for it in files]

    @property
    def envs(self) -> list[str]:
        """The tool sets that this study's jobs use."""
        corpora = self.corpora
        encoders = any(corpora.encoder(corpus) for corpus, _ in corpora.filtered_pairs)
        names = {"corpus", "report", *map(self.models.env, self.models.models.values())}
        names |= {"embed"} if encoders else set()
        names |= {"download"} if corpora.all_downloads else set()
        return sorted(names)


def as_json(value: Any) -> str:
    """A spec as a rule's parameter. Snakemake reruns the job when this text changes."""
    return json.dumps(value, default=canonical, ensure_ascii=True)
