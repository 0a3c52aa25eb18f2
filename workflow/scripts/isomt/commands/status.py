"""`isomt status`. It takes no lock and writes nothing."""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from isomt.jobs.findings import in_brief
from isomt.launch.watching.models import ModelState, in_words
from isomt.storage.files import read_json
from isomt.study.config.loading import load_study
from isomt.study.plan.layout import layout_of
from isomt.study.plan.plan import Plan

_SILENT_FOR_TOO_LONG = 120  # seconds


def _of_the_run(plan: Plan) -> Iterator[str]:
    record = Path(plan.layout.run_state)
    if not record.exists():
        yield "No run of it has been recorded here."
        others = sorted(path.parts[1] for path in Path().glob(layout_of("*").run_state))
        if others:
            yield f"For {', '.join(others)}, name the config: isomt status CONFIG"
        return
    run = read_json(record)
    age = max(0, time.time() - run["written"])
    if run["ended"]:
        yield f"The last run ended {in_words(age)} ago: {run['summary']}."
    elif age > _SILENT_FOR_TOO_LONG:
        yield f"The run on {run['host']} fell silent {in_words(age)} ago: {run['summary']}."
        yield "If it is gone, start again: it goes on from there."
    else:
        yield f"Running on {run['host']}: {run['summary']}."
    if run["failures"]:
        yield from ("", "Failed jobs:", *run["failures"])


def study_status(configs: list[Path]) -> str:
    plan = Plan(load_study(configs))
    states = [ModelState.of(model) for model in plan.trained]
    width = max((len(model.id) for model in plan.trained), default=0)
    counts = Counter(shown.state for shown in states)
    tally = (
        ", ".join(f"{count} {state}" for state, count in counts.items()) or "none is trained here"
    )
    lines = [f"{shown.model.id:{width}}  {shown.words}" for shown in states]
    lines += [f"Models of the study {plan.study.name}: {tally}.", *_of_the_run(plan)]
    return "\n".join([*lines, in_brief(plan.findings(), plan.layout.findings)]).strip()
