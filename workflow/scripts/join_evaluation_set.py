from isomt.corpus.evaluation_sets import join_evaluation_set
from isomt.job import run

if __name__ == "__main__":
    run(join_evaluation_set)
