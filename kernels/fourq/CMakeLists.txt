kummer_generate(MODULE fourq.constants OUTPUT fourq_comb_shape.h fourq_constants.c
                DEPENDS fourq/constants.py fourq/curve.py fourq/endomorphisms.py fourq/lattice.py)
set(sources encoding.c exchange.c multiply.c portable.c scalar.c schnorrq.c ${GENERATED})

if(KUMMER_X86)
  kummer_generate(MODULE fourq.mulx OUTPUT fourq_mulx.asm DEPENDS fourq/mulx.py fourq/words.py)
  list(APPEND sources mulx.c ${GENERATED})
  set_source_files_properties(${GENERATED} PROPERTIES OBJECT_DEPENDS
    "${CMAKE_CURRENT_SOURCE_DIR}/mulx.inc;${CMAKE_CURRENT_SOURCE_DIR}/step.inc")
endif()
kummer_add_family(fourq ${sources})
