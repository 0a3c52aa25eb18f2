from isomt.job import run
from isomt.provenance import join_tables

if __name__ == "__main__":
    run(join_tables)
