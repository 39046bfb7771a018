/* Reading and answering OSSL_PARAM lists. For a standard type, the errors are OpenSSL's own. */
#ifndef KP_PARAMS_H
#define KP_PARAMS_H

#include <openssl/params.h>

#include "bytes.h"

/* Points `value` at an octet string parameter. Its `bytes` is NULL only if there is none. */
bool kp_read_bytes(const kp_type *type, const OSSL_PARAM params[], const char *name,
                   kummer_span *value);
/* Copies such a parameter, if there is one. */
bool kp_keep_bytes(const kp_type *type, const OSSL_PARAM params[], const char *name,
                   kp_bytes *owned);
/* Whether a parameter is there, but has no bytes. */
bool kp_is_empty(const OSSL_PARAM params[], const char *name);

/* Whether a parameter is a string that says `text`, in either case. */
bool kp_says(const OSSL_PARAM *param, const char *text);
/* Whether a string parameter is absent, or says `expected`. */
bool kp_expect_text(const kp_type *type, const OSSL_PARAM params[], const char *name,
                    const char *expected, int stock_reason);
/* Whether a parameter is absent, or a string. If `copy` is not NULL, the string replaces it. */
bool kp_read_text(const kp_type *type, const OSSL_PARAM params[], const char *name, char **copy);

/* From 3.6, OpenSSL's own algorithms refuse a list that has one of the `known` names twice. */
bool kp_none_repeated(const kp_type *type, const OSSL_PARAM params[], const OSSL_PARAM known[]);

/* These answer a request for `name`, if there is one. A value with NULL bytes is left unsaid. */
bool kp_answer_bytes(const kp_type *type, OSSL_PARAM params[], const char *name, kummer_span value);
bool kp_answer_int(OSSL_PARAM params[], const char *name, int value);

#endif
