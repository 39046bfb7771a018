kummer_generate_units(generator.curves.eddsa.unit curves/eddsa curves/prime)
kummer_add_family(eddsa combs.c domain.c fraction.c verify.c ${GENERATED})
