# Builds the workflow's own envs and links each by name, for the tests and the benchmarks.

from isomt.launch.conda import configure_conda
from isomt.launch.cuda_envs import cuda_twin
from isomt.launch.patches import apply_to_any_workflow
from isomt.launch.scratch import link_to_scratch
from isomt.study.config.loading import load_site

link_to_scratch(load_site())
configure_conda(load_site().cuda_version)
apply_to_any_workflow(workflow)

NAMES = ["corpus", "download", "embed", "fairseq", "report", "transformers", "peers"]


def env_file(name):
    if name.endswith("-cuda"):
        return cuda_twin(env_file(name.removesuffix("-cuda")), load_site().cuda_version)
    return Path("tests/peers.yaml" if name == "peers" else f"envs/{name}.yaml").resolve()


rule all:
    input:
        expand("cache/envs/by-name/{env}.linked", env=NAMES),


rule link_env:
    input:
        lambda w: sorted(env_file(w.env).parent.glob(f"{env_file(w.env).stem}.*")),
    output:
        touch("cache/envs/by-name/{env}.linked"),
    conda:
        lambda w: str(env_file(w.env))
    shell:
        'ln -sfn "$CONDA_PREFIX" cache/envs/by-name/{wildcards.env}'
