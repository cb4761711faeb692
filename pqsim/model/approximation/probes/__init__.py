"""Short runs of true requests on a scratch machine, which measure a mix of loads."""
