/*
 * The table of algorithms: the rows of generator/table.py, and those of a file of curves. No kernel
 * includes this, so none is compiled again when that file changes.
 *
 * KUMMER_NEW_GROUPS(X), KUMMER_STANDARD_GROUPS(X), KUMMER_SIGNATURES(X): X(symbol, name, oid)
 * KUMMER_STANDARD_SIGNATURES(X), and _IN_CAPITALS(X) for OpenSSL's spelling: the same
 * KUMMER_HYBRIDS(X): X(symbol, name, tls_id, kem_name, group_symbol, security_bits)
 */
#ifndef KUMMER_TABLE_H
#define KUMMER_TABLE_H

#include "file_table.h"
#include "kummer_internal.h"
#include "table.h"

#define KUMMER_NEW_GROUPS(X) KUMMER_BUILT_IN_GROUPS(X) KUMMER_FILE_GROUPS(X)
#define KUMMER_GROUPS(X) KUMMER_NEW_GROUPS(X) KUMMER_STANDARD_GROUPS(X)
#define KUMMER_ALGORITHMS(X) KUMMER_GROUPS(X) KUMMER_SIGNATURES(X) KUMMER_STANDARD_SIGNATURES(X)

#define KUMMER_DECLARE(symbol, name, oid) extern const kummer_algorithm kummer_##symbol;
KUMMER_ALGORITHMS(KUMMER_DECLARE)
#undef KUMMER_DECLARE

#endif
