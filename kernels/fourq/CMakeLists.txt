kummer_generate(MODULE curves.fourq.tables OUTPUT fourq_shapes.h fourq_constants.c
                DEPENDS curves/fourq/across.py curves/fourq/tables.py curves/fourq/affine.py curves/fourq/lattice.py
                        formulas/lane_combs.py)
set(sources encoding.c exchange.c formulas.c multiply.c points.c scalar.c schnorrq.c words.c
            ${GENERATED})

kummer_generate(MODULE curves.fourq OUTPUT fourq_portable.c DEPENDS curves/fourq/*.py ${KUMMER_COMPILER})
list(APPEND sources ${GENERATED})
kummer_generate_assembly(fourq MODULE curves.fourq DEPENDS curves/fourq/*.py ${KUMMER_COMPILER})
list(APPEND sources ${GENERATED})
if(KUMMER_X86)
  list(APPEND sources ifma.c lanes.c)
endif()
kummer_add_family(fourq ${sources})
