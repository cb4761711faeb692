"""Round costs for tests to work their expected values from, so that fitting the defaults again changes none of them."""

ROUND_COSTS = {
    "row": 200,
    "filter": 50,
    "decompress": 100,
    "compress": 1000,
    "aggregate": 0,
    "compare": 46,
    "hash_build": 150,
    "hash_probe": 100,
    "hash_miss": 0,
    "join_row": 0,
    "send_row": 50,
    "copy_byte": 0.5,
    "message": 4000,
    "remote_message": 20000,
    "fetch_row": 100,
    "change_row": 5000,
    "load_row": 2000,
    "hash_row": 0,
    "hash_entry": 0,
    "sort_entry": 0,
}
ROUND_COSTS_YAML = f"costs: {ROUND_COSTS}\n"
"""To add to the text of a scenario."""
