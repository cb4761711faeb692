title: How many servers are worth having for one large sort?
extends: [smp-1996]                # or your own scenario's file

sweep:
  dop: 1..16
