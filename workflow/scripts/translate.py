from isomt.job import run
from isomt.translation.inference import translate

if __name__ == "__main__":
    run(translate)
