kummer_generate_units(generator.curves.eddsa.unit curves/eddsa curves/prime)
kummer_add_family(eddsa combine.c domain.c fraction.c once.c points.c signatures.c table.c
                  ${GENERATED})
