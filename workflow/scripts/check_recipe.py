from isomt.job import run
from isomt.translation.arguments import check_recipe

if __name__ == "__main__":
    run(check_recipe)
