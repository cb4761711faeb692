title: Which layout of the same twelve disks scans fastest?
extends: [smp-1996]

statements:
  itemised_bills:                  # a plain scan, so that only the data disks matter
    plan: [{scan: calls}, aggregate]

sweep:
  database.tablespaces.users.striping: [none, oracle, os, both]
