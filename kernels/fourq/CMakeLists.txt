kummer_generate(MODULE fourq.constants OUTPUT fourq_comb_shape.h fourq_constants.c
                DEPENDS fourq/constants.py fourq/curve.py fourq/endomorphisms.py fourq/lattice.py)
kummer_add_family(fourq encoding.c exchange.c multiply.c portable.c scalar.c schnorrq.c ${GENERATED})
