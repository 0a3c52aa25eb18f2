"""From an analysis's declaration to the parts of its rule."""

from dataclasses import dataclass
from typing import Any

from isomt.analyses import Analysis, Place
from isomt.launch.session import Session
from isomt.specs import Json
from isomt.study.plan.evaluations import Evaluation


@dataclass(frozen=True)
class AnalysisRule:
    analysis: Analysis
    session: Session

    @property
    def runs_a_model(self) -> bool:
        return self.analysis.place is Place.MODEL

    @property
    def takes_a_device(self) -> bool:
        return self.analysis.place in (Place.MODEL, Place.COMET)

    def _evaluation(self, wildcards: Any) -> Evaluation:
        plan = self.session.plan
        return Evaluation(plan.study, plan.models[wildcards.model], wildcards.dev, wildcards.split)

    def inputs(self, wildcards: Any) -> list[str]:
        return self._evaluation(wildcards).inputs(self.analysis, wildcards.get("direction"))

    def _arguments(self, wildcards: Any) -> Json:
        return self._evaluation(wildcards).arguments(self.analysis, wildcards.get("direction"))

    @property
    def outputs(self) -> dict[str, str]:
        return {name: self.session.plan.layout.of_analysis(name) for name in self.analysis.writes}

    @property
    def log(self) -> str:
        pair = ".{direction}" * any("{direction}" in path for path in self.outputs.values())
        folder = f"{self.session.plan.layout.logs}/analyse/{{model}}/{{dev}}.{{split}}"
        return f"{folder}/{self.analysis.name}{pair}.log"

    def _env(self, wildcards: Any) -> str:
        if self.runs_a_model:
            return self._evaluation(wildcards).model.env
        return "comet" if self.analysis.place is Place.COMET else "report"

    def env_file(self, wildcards: Any) -> str:
        return self.session.env(self._env(wildcards))

    @property
    def resources(self) -> Json:
        request, analysis = self.session.resources, self.analysis
        on_a_cpu = request.cpu if analysis.place is Place.CPU else request.local
        ask: Any = request.gpu if self.takes_a_device else on_a_cpu
        return dict(ask(analysis.memory_gb, analysis.minutes))

    @property
    def params(self) -> Json:
        module = self.analysis.compute.__module__.removeprefix("isomt.")
        return self.session.calls.params(
            f"{module}:{self.analysis.name}",
            self._env,
            self.analysis.version,
            is_shared=self.runs_a_model,
            is_brief=True,
            all_arguments=self._arguments,
        )
