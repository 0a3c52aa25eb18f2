# Builds the workflow's own envs and links each by name, for the tests and the benchmarks.

from snakemake.deployment.conda import Conda

from isomt.launch.conda import configure_conda
from isomt.launch.patches import quote_conda
from isomt.launch.scratch import link_to_scratch
from isomt.study.loading import load_site

link_to_scratch(load_site())
configure_conda(load_site().cuda_version)
quote_conda(Conda)

NAMES = ["corpus", "download", "embed", "fairseq", "report", "transformers", "peers"]


rule all:
    input:
        expand("cache/envs/by-name/{env}.linked", env=NAMES),


rule link_env:
    input:
        lambda w: (
            "tests/peers.yaml" if w.env == "peers" else sorted(Path("envs").glob(f"{w.env}.*"))
        ),
    output:
        touch("cache/envs/by-name/{env}.linked"),
    conda:
        lambda w: "../tests/peers.yaml" if w.env == "peers" else f"../envs/{w.env}.yaml"
    shell:
        'ln -sfn "$CONDA_PREFIX" cache/envs/by-name/{wildcards.env}'
