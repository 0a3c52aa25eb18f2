from isomt.corpus.fit_encoder import fit_encoder
from isomt.job import run

if __name__ == "__main__":
    run(fit_encoder)
