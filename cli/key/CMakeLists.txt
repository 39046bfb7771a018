target_sources(kummer PRIVATE files.c main.c read_bare.c read_encoded.c write.c)
