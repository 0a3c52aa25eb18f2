"""What the page says of the study as a whole, before any table."""

from dataclasses import dataclass, field, replace

from isomt.inference.compared import Readings
from isomt.inference.comparisons import View
from isomt.jobs.findings import warn
from isomt.report import imported_summary
from isomt.report.baselines import quality_in_brief, unbeaten_baselines
from isomt.report.cautions import Caution, cautions
from isomt.report.results import Results
from isomt.report.summary import Summary, data_in_brief, describe_data
from isomt.storage.left_out import LeftOut


@dataclass(frozen=True)
class Opening:
    headline: str
    in_brief: dict[str, str]  # the first screen's sentences, by their headings
    unbeaten: str = ""  # the models that do no better than a baseline
    data: list[str] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)


def opening_of(summary: Summary, whole: View, readings: Readings) -> Opening:
    """Its cautions become findings too."""
    try:
        results = Results(whole, readings)
    except LeftOut as reason:
        return Opening(summary.headline, {"Found": str(reason)})
    if unbeaten := unbeaten_baselines(results.scores):
        warn("BLEU", unbeaten)
    held = []
    for caution in cautions(results):
        warn(caution.headline, caution.detail)
        held.append(replace(caution, evidence=replace(caution.evidence, labels=whole.labels)))
    headline, found, sureness = summary.headline, summary.found, summary.sureness
    imported = list(imported_summary.summarise_imported(results.scores))
    if imported and not found:
        headline = "How many dimensions these models use"
        found, sureness = imported_summary.imported_in_brief(results.scores)
    in_brief = {
        "Found": found,
        "How sure": sureness,
        "Quality": quality_in_brief(results.scores),
        "Data": data_in_brief(results),
    }
    said = {heading: words for heading, words in in_brief.items() if words}
    data = list(describe_data(results, whole.labels))
    return Opening(headline, said, unbeaten, data, imported, held)
