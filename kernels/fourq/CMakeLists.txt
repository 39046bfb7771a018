kummer_generate_units(generator.curves.fourq.unit curves/fourq)
kummer_add_family(fourq ${GENERATED})
