title: Which stripe size suits a parallel scan?
extends: [smp-1996]

statements:
  itemised_bills:                  # a plain scan, so that only the data disks matter
    plan: [{scan: calls}, aggregate]

sweep:
  database.tablespaces.users.stripe_size: [16k, 32k, 64k, 128k, 256k, 1M, 4M]
