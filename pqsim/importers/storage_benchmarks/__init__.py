"""What a storage benchmark measured: CALIBRATE_IO, Orion or fio. `measured_array` writes it into a draft."""
