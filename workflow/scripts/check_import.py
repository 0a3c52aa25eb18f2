from isomt.job import run
from isomt.translation.plausibility import check_import

if __name__ == "__main__":
    run(check_import)
