# Builds one env outside a study, and links to it. `launch/model_envs.py` runs this.

from isomt.launch.patches import apply_to_any_workflow

apply_to_any_workflow(workflow)


rule link_env:
    params:
        link=config["link"],
    conda:
        config["env"]
    shell:
        'ln -sfn "$CONDA_PREFIX" {params.link:q}'
