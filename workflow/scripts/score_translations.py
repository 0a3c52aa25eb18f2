from isomt.job import run
from isomt.translation.quality import score_translations

if __name__ == "__main__":
    run(score_translations)
