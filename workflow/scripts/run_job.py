"""Every rule runs this. Its place beside the package lets any env import isomt, uninstalled."""

from isomt.jobs.running import main

if __name__ == "__main__":
    main()
