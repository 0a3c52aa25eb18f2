from isomt.corpus.evaluation_sets import audit_overlap
from isomt.job import run

if __name__ == "__main__":
    run(audit_overlap)
