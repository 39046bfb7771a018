kummer_generate(MODULE fourq.constants OUTPUT fourq_shapes.h fourq_constants.c
                DEPENDS fourq/across.py fourq/constants.py fourq/curve.py fourq/lattice.py
                        formulas/lane_combs.py)
set(sources encoding.c exchange.c formulas.c multiply.c points.c scalar.c schnorrq.c words.c
            ${GENERATED})

kummer_generate(MODULE fourq OUTPUT fourq_portable.c DEPENDS fourq/*.py ${KUMMER_COMPILER})
list(APPEND sources ${GENERATED})
kummer_generate_assembly(fourq MODULE fourq DEPENDS fourq/*.py ${KUMMER_COMPILER})
list(APPEND sources ${GENERATED})
if(KUMMER_X86)
  list(APPEND sources ifma.c lanes.c)
endif()
kummer_add_family(fourq ${sources})
