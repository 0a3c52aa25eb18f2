#!python -m pip install --no-deps laserembeddings==1.1.2 #
# laserembeddings pins torch below 2, yet its scores on torch 2 agree to 2e-7.
#
# The first line is the whole script. Snakemake runs it with this file's path added unquoted, which
# would fail in a folder with a space in its name; the last `#` turns that path into a comment.
