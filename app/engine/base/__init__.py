"""What every other package uses: arrays, errors, limits, parameters, registries, number formats and files."""
