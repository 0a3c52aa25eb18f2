#!/usr/bin/env bash
# Packs what benchmarks/gpu_trial.py imports, for a GPU host without conda or network.
# The manual is docs/gpu-host.md. Run it after `make test-envs`:
#
#   bash tools/pack_for_gpu.sh [FOLDER OF MULTI30K FILES]
#
# It writes .gpu/, which goes to the host, and build/gpu-rehearsal/, which stays here.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
kit=$root/.gpu
rehearsal=$root/build/gpu-rehearsal
python312=$root/cache/envs/by-name/embed/bin/python
embed_site=$root/cache/envs/by-name/embed/lib/python3.12/site-packages
fairseq_site=$root/cache/envs/by-name/fairseq/lib/python3.10/site-packages

refuse() {
    echo "Error: $1" >&2
    exit 2
}
[[ -d $embed_site && -d $fairseq_site ]] || refuse "the envs are missing. Run 'make test-envs' first."
command -v g++ >/dev/null || refuse "g++ is needed to compile fairseq's batching."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Built aside, so that a failure leaves the last kit whole, and its Multi30k can be packed again.
new=$work/kit
mkdir "$new"

if (($#)); then
    mkdir "$new/multi30k"
    for name in {train,val,test_2016_flickr}.{en,de,cs}.gz; do
        [[ -f $1/$name ]] || refuse "$1 lacks Multi30k's $name."
        install -m 644 "$1/$name" "$new/multi30k"
    done
fi

pip_into() { "$python312" -m pip install --quiet --no-compile --target "$@"; }

tar -C "$fairseq_site" --exclude='*.so' --exclude=__pycache__ --exclude=fairseq/examples -c \
    fairseq fairseq_cli hydra omegaconf antlr4 | tar -C "$new" -x
# For step 6 and its peer.
tar -C "$embed_site" --exclude=__pycache__ -c opusfilter laserembeddings sacremoses subword_nmt \
    transliterate iso639 ruamel sentence_splitter | tar -C "$new" -x
pip_into "$new" backports.zstd bitarray boltons chardet click joblib 'pydantic==2.*' 'pytest==9.*' \
    pyyaml six tqdm xopen xxhash

# conda-forge builds the batching extension for Python 3.10 alone. Its source is in PyPI's package.
pip_into "$work/tools" cython setuptools wheel
PYTHONPATH=$work/tools READTHEDOCS=1 "$python312" -m pip download --quiet --no-deps \
    --no-binary fairseq --no-build-isolation -d "$work" fairseq==0.12.2
tar -C "$work" --strip-components 3 --wildcards -xf "$work"/fairseq-*.tar.gz '*/data_utils_fast.pyx'
(
    cd "$work"
    PYTHONPATH=$work/tools "$python312" -m cython --cplus -3 data_utils_fast.pyx
    g++ -O2 -w -shared -fPIC data_utils_fast.cpp -o "$new/fairseq/data/data_utils_fast.so" \
        -I"$("$python312" -c 'import numpy; print(numpy.get_include())')" \
        -I"$("$python312" -c 'import sysconfig; print(sysconfig.get_path("include"))')"
)

cat - "$fairseq_site/fairseq/__init__.py" >"$new/fairseq/__init__.py" <<'PY'
# From Python 3.11, a dataclass refuses an unhashable default, and fairseq's configs have many.
import dataclasses as _dataclasses

_dataclass = _dataclasses.dataclass


def _hashable_in_fairseq(cls=None, **options):
    def wrap(cls):
        cls = _dataclass(cls, **options)
        if cls.__hash__ is None and cls.__module__.startswith("fairseq"):
            cls.__hash__ = object.__hash__
        return cls

    return wrap if cls is None else wrap(cls)


_dataclasses.dataclass = _hashable_in_fairseq
PY
rm -rf "$kit" "$rehearsal"
mv "$new" "$kit"

# A Python with only what the host must have, so that a rehearsal misses what the kit lacks.
# Only step 6 needs SciPy and pandas, which are too large to pack.
"$python312" -m venv --without-pip "$rehearsal"
host_site=$rehearsal/lib/python3.12/site-packages
pip_into "$host_site" --no-deps sacrebleu colorama lxml portalocker regex tabulate
for name in numpy sentencepiece \
    torch torchgen functorch filelock fsspec jinja2 markupsafe mpmath networkx sympy \
    scipy pandas dateutil; do
    ln -s "$embed_site/$name" "$host_site"
done
du -sh "$kit"
