#ifndef QUERY_H
#define QUERY_H

#include <stddef.h>

/* Puts the decoded value of `key` into `out`. Returns its length, or -1 if there is none or it does not fit. */
int query_get(const char *query, const char *key, char *out, size_t size);

#endif
