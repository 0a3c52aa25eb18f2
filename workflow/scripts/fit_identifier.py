from isomt.corpus.fitting import fit_identifier
from isomt.job import run

if __name__ == "__main__":
    run(fit_identifier)
