"""A private Slurm cluster, for the integration tests and the benchmark."""
