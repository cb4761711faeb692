"""How every study gets its results: one executor, over a store and either this machine's cores or a Dask cluster."""
