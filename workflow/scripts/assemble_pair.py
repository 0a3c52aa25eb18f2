from isomt.corpus.assembly import assemble_pair
from isomt.job import run

if __name__ == "__main__":
    run(assemble_pair)
