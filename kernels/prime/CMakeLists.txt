kummer_generate_units(generator.curves.prime.unit curves/prime)
kummer_add_family(prime ${GENERATED})
