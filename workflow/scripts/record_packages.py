from isomt.job import run
from isomt.provenance import record_packages

if __name__ == "__main__":
    run(record_packages)
