kummer_generate_units(generator.curves.binary.unit curves/binary)
kummer_add_family(binary ${GENERATED})
