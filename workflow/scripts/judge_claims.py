from isomt.job import run
from isomt.report.verdicts import judge_claims

if __name__ == "__main__":
    run(judge_claims)
