# Builds one env outside a study. `launch/function_in_env.py` runs this.

from isomt.launch.patches import apply_to_any_workflow

apply_to_any_workflow(workflow)


rule build_env:
    conda:
        config["env"]
    shell:
        "true"
