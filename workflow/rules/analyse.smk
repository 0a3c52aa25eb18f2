# A rule for each analysis of isomt/analyses/.

from isomt.analyses import Place
from isomt.analyses.known import analyses
from isomt.launch.analysis_rules import AnalysisRule

for declared in (AnalysisRule(analysis, session) for analysis in analyses().values()):

    rule:
        name:
            declared.analysis.name
        input:
            declared.inputs,
        output:
            **{
                name: directory(path) if declared.analysis.writes[name].is_folder else path
                for name, path in declared.outputs.items()
            },
        log:
            declared.log,
        priority: declared.analysis.priority
        group:
            session.evaluation_group if declared.runs_a_model else None
        localrule: declared.analysis.place is Place.DRIVER
        conda:
            declared.env_file
        threads: 1
        resources:
            **declared.resources,
        params:
            **declared.params,
        shell:
            command("resources.device") if declared.takes_a_device else command()
